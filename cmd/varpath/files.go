package main

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/varpath/varpath/internal/overwrite"
	"github.com/varpath/varpath/internal/table"
)

// No command may write over a file that it uses. Each declares its flags with reads, writes and writesInto, and checkFiles
// runs before any of them starts. Arguments always count as inputs, "-" as standard input, and standard output as an output.

// These are the keys of the flags' annotations.
const readsFile, writesFile, writesFolder = "reads", "writes", "writes into"

// reads declares flags whose values are files that the command reads.
func reads(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(cmd.Flags().SetAnnotation(flag, readsFile, nil))
	}
}

// writes declares flags whose values are files that the command writes.
func writes(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(cmd.Flags().SetAnnotation(flag, writesFile, nil))
	}
}

// writesInto declares a flag whose value is a folder, and the files that the command writes there. A name may be a pattern
// such as "*.model". A store needs no names, since its files are named by the hashes of their settings.
func writesInto(cmd *cobra.Command, flag string, names ...string) {
	cobra.CheckErr(cmd.Flags().SetAnnotation(flag, writesFolder, names))
}

func checkFiles(cmd *cobra.Command, args []string) error {
	var inputs, outputs []overwrite.File
	read := func(label, path string) {
		if path == "-" {
			inputs = append(inputs, overwrite.Stream("standard input", cmd.InOrStdin()))
			return
		}
		inputs = append(inputs, overwrite.AtPath(label, path))
		// A folder stands for its tables. What is wrong with a path is for the command to say.
		tables, _ := table.Files([]string{path})
		for _, file := range tables {
			inputs = append(inputs, overwrite.AtPath("the input "+file, file))
		}
	}
	for _, path := range args {
		read("the input "+path, path)
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		for _, path := range pathsOf(flag) {
			label := "--" + flag.Name + " " + path
			if _, declared := flag.Annotations[readsFile]; declared {
				read(label, path)
			}
			if _, declared := flag.Annotations[writesFile]; declared {
				outputs = append(outputs, overwrite.AtPath(label, path))
			}
			for _, name := range namesIn(path, flag.Annotations[writesFolder]) {
				outputs = append(outputs, overwrite.AtPath(name+" in "+label, filepath.Join(path, name)))
			}
		}
	})
	if err := overwrite.Check(inputs, append(outputs, overwrite.Stream("standard output", cmd.OutOrStdout()))); err != nil {
		return usageError{err}
	}
	for _, output := range outputs {
		if err := output.Writable(); err != nil {
			return usageError{err}
		}
	}
	return nil
}

func pathsOf(flag *pflag.Flag) []string {
	if list, isList := flag.Value.(pflag.SliceValue); isList {
		return list.GetSlice()
	}
	if flag.Value.String() == "" {
		return nil
	}
	return []string{flag.Value.String()}
}

// namesIn replaces each pattern by the names in a folder that match it. One that matches nothing stands for itself.
func namesIn(folder string, patterns []string) (names []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(folder), pattern)
		if len(matches) == 0 {
			matches = []string{pattern}
		}
		names = append(names, matches...)
	}
	return names
}
