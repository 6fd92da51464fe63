package backend

import (
	"fmt"
	"os"
	"path/filepath"
)

// CacheDir returns the directory for what varpath can fetch or compute again, such as the XLA
// plugin: $VARPATH_CACHE, or else "varpath" in the user's cache directory. It may not exist yet.
func CacheDir() (string, error) {
	if dir := os.Getenv("VARPATH_CACHE"); dir != "" {
		// Cells and tests run in different directories, and each would get a cache of its own.
		if !filepath.IsAbs(dir) {
			return "", fmt.Errorf("VARPATH_CACHE must be an absolute path, not %q", dir)
		}
		return dir, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache directory (set VARPATH_CACHE): %w", err)
	}
	return filepath.Join(dir, "varpath"), nil
}
