package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/varpath/varpath/lib/progress"
)

var testKey = Key{Kind: "result", Label: "answer", Hash: "0123"}

// ask remembers 42, and says whether that was computed and what the user was told.
func ask(t *testing.T, s Store) (computed bool, notices string) {
	t.Helper()
	ctx := progress.With(t.Context(), func(e progress.Event) { notices += e.Notice })
	value, err := Remember(ctx, s, testKey, func() (int, error) { computed = true; return 42, nil })
	if value != 42 || err != nil {
		t.Fatalf("got %d, %v", value, err)
	}
	return computed, notices
}

func write(t *testing.T, file string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, data, 0o644)); err != nil {
		t.Fatal(err)
	}
}

func TestDamagedEntryIsReportedAndRecomputed(t *testing.T) {
	whole, _ := encode(testKey, 42)
	flipped := slices.Clone(whole)
	flipped[len(whole)-sha256.Size-1] ^= 2
	for _, damaged := range [][]byte{nil, whole[:len(whole)/2], whole[:len(whole)-1], flipped} {
		s := Store{Dir: t.TempDir()}
		write(t, path(s.Dir, testKey), damaged)
		if computed, notices := ask(t, s); !computed || !strings.Contains(notices, "damaged") {
			t.Errorf("computed %t, with the notices %q", computed, notices)
		}
		if computed, notices := ask(t, s); computed || notices != "" {
			t.Errorf("the entry was not mended: computed %t, with the notices %q", computed, notices)
		}
	}
}

func TestNewerEntryIsLeftAlone(t *testing.T) {
	whole, _ := encode(testKey, 7)
	body := bytes.Replace(whole[:len(whole)-sha256.Size], []byte(`"varpath_store":1`), []byte(`"varpath_store":9`), 1)
	sum := sha256.Sum256(body)
	newer, s := append(body, sum[:]...), Store{Dir: t.TempDir()}
	write(t, path(s.Dir, testKey), newer)
	_, notices := ask(t, s)
	if after, _ := os.ReadFile(path(s.Dir, testKey)); !strings.Contains(notices, "newer varpath") || !bytes.Equal(after, newer) {
		t.Errorf("the notices are %q, and the entry is now %q", notices, after)
	}
}

func TestStoreThatCannotBeWrittenStillGivesTheResult(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	write(t, file, nil)
	if _, notices := ask(t, Store{Dir: filepath.Join(file, "store")}); !strings.Contains(notices, "could not be stored") {
		t.Errorf("the notices are %q", notices)
	}
}

func TestShippedEntryIsUsedAndExported(t *testing.T) {
	shipped, exported := t.TempDir(), t.TempDir()
	ask(t, Store{Dir: shipped})
	first, _ := ask(t, Store{Dir: t.TempDir(), Shipped: shipped, Export: exported})
	if second, _ := ask(t, Store{Dir: exported}); first || second {
		t.Errorf("computed with the entry shipped: %t, and exported: %t", first, second)
	}
}

func TestSecondAskerWaitsForTheFirst(t *testing.T) {
	s, waiting := Store{Dir: t.TempDir()}, make(chan struct{})
	ctx := progress.With(t.Context(), func(progress.Event) { close(waiting) })
	var computations atomic.Int32
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			value, err := Remember(ctx, s, testKey, func() (int, error) { <-waiting; computations.Add(1); return 42, nil })
			if value != 42 || err != nil {
				t.Errorf("got %d, %v", value, err)
			}
		})
	}
	if group.Wait(); computations.Load() != 1 {
		t.Errorf("computed %d times", computations.Load())
	}
}

func TestFailureIsNotStored(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	_, err := Remember(t.Context(), s, testKey, func() (int, error) { return 1, context.Canceled })
	if computed, _ := ask(t, s); !errors.Is(err, context.Canceled) || !computed {
		t.Errorf("got %v, and computed again: %t", err, computed)
	}
}

func TestCheckpointStaysUntilTheResultIsStored(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	// Each attempt goes one step further than the last checkpoint.
	attempt := func() int {
		step, err := Resume(t.Context(), s, testKey, func(slot Slot[int]) (int, error) {
			step, _ := slot.Load()
			slot.Save(step + 1)
			return step + 1, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		return step
	}
	obstacle := filepath.Join(s.Dir, testKey.Kind)
	write(t, obstacle, nil)
	unstored := attempt()
	if err := os.Remove(obstacle); err != nil {
		t.Fatal(err)
	}
	resumed, stored := attempt(), attempt()
	if left, _ := os.ReadDir(filepath.Join(s.Dir, "checkpoint")); unstored != 1 || resumed != 2 || stored != 2 || len(left) != 0 {
		t.Errorf("the attempts gave %d, %d and %d, and left %d checkpoints", unstored, resumed, stored, len(left))
	}
}

func TestKeys(t *testing.T) {
	hash := func(parts ...any) string {
		key, err := NewKey("kind", "label", parts...)
		if err != nil {
			t.Fatal(err)
		}
		return key.Hash
	}
	type old struct{ Rate float64 }
	type grown struct {
		Rate  float64
		Added bool
	}
	if base := hash(old{0.1}); base != hash(grown{Rate: 0.1}) || base != hash(old{math.Nextafter(0.1, 1)}) {
		t.Error("an unused new setting, or a last digit, changed the key")
	}
	if hash(old{0.1}) == hash(old{0.1000001}) || hash("ab", "c") == hash("a", "bc") || hash([]int{1}, []int{}) == hash([]int{}, []int{1}) {
		t.Error("different settings share a key")
	}
	if _, err := NewKey("kind", "label", math.Sin); err == nil {
		t.Error("a function was accepted as a setting")
	}
}
