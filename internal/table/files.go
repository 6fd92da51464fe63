package table

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Files replaces each folder among the paths by the tables in it.
func Files(paths []string) (files []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		before := len(files)
		for _, entry := range entries {
			switch strings.ToLower(filepath.Ext(entry.Name())) {
			case ".txt", ".data", ".csv", ".tsv", ".xlsx":
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s holds no .txt, .data, .csv, .tsv or .xlsx file", path)
		}
	}
	return files, nil
}
