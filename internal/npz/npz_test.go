package npz_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/npz"
)

// forms was written by NumPy: see testdata/forms.py.
func forms(t *testing.T) *npz.File {
	f, err := npz.Open("testdata/forms.npz")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

func TestEveryFormGivesTheSameNumbers(t *testing.T) {
	want := floats.Span(make([]float64, 24), 0, 23)
	for _, name := range strings.Fields("float64 float32 float16 big_endian int64 int32 uint8 fortran") {
		a, err := forms(t).Array(name)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := a.Numbers(t.Context()); err != nil || !slices.Equal(got, want) || !slices.Equal(a.Shape, []int{2, 3, 4}) {
			t.Errorf("%s: got %v of the shape %v, %v", name, got, a.Shape, err)
		}
	}
}

func TestLabelsStayApart(t *testing.T) {
	for name, want := range map[string][]string{
		"text": {"Zoë", "a"}, "bytes": {"ab", "c"}, "identifiers": {"1152921504606846976", "1152921504606846977"},
	} {
		a, err := forms(t).Array(name)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := a.Labels(t.Context()); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestWhatIsNoNumberIsRefusedByName(t *testing.T) {
	for name, cause := range map[string]string{
		"missing": "missing[0, 1, 2] is NaN", "objects": "Python objects", "complex": "real numbers", "text": "real numbers",
		"records": "named fields", "absent": `no array "absent"`,
	} {
		a, err := forms(t).Array(name)
		if err == nil {
			_, err = a.Numbers(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want an error with %q", name, err, cause)
		}
	}
}

func TestADamagedFileGivesAnErrorOrTheRightNumbers(t *testing.T) {
	whole, err := os.ReadFile("testdata/forms.npz")
	if err != nil {
		t.Fatal(err)
	}
	path, refused := filepath.Join(t.TempDir(), "damaged.npz"), 0
	for place := range 250 { // the first array
		damaged := slices.Clone(whole)
		damaged[place] ^= 0x10
		if err := os.WriteFile(path, damaged, 0o644); err != nil {
			t.Fatal(err)
		}
		f, err := npz.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		var got []float64
		a, err := f.Array("float64")
		if err == nil {
			got, err = a.Numbers(t.Context())
		}
		if f.Close(); err != nil {
			refused++
		} else if len(got) != 24 || floats.Sum(got) != 276 {
			t.Errorf("with byte %d changed, it gives %v", place, got)
		}
	}
	if refused < 100 {
		t.Errorf("only %d changes were noticed", refused)
	}
}
