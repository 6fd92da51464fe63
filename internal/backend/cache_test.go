package backend

import (
	"os/exec"
	"strings"
	"testing"
)

func TestTheSetUpScriptsUseTheSameCache(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "VARPATH_CACHE"} {
		t.Setenv(name, "")
	}
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "VARPATH_CACHE"} {
		t.Setenv(name, "/some "+name)
		dir, err := CacheDir()
		scripts, _ := exec.Command("bash", "-c", `source ../../kernel-setup/common.sh; printf %s "$cache"`).Output()
		if err != nil || dir != string(scripts) {
			t.Errorf("with %s set, Go uses %q (%v) and the scripts %q", name, dir, err, scripts)
		}
	}
}

func TestARelativeCacheIsRefused(t *testing.T) {
	t.Setenv("VARPATH_CACHE", "here")
	if _, err := CacheDir(); err == nil || !strings.Contains(err.Error(), "VARPATH_CACHE") {
		t.Errorf("got %v", err)
	}
}
