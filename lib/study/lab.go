// Package study runs the experiments and remembers their results.
//
// A [Lab] has the library's slow operations in a stored form: a result is kept under a key that follows
// what was computed, so rerunning a notebook cell is quick and an edited cell never shows a stale result.
// A [Budget] says how much work to do, a [Reading] how to fill the gaps in the paper, and an [Experiment] what to measure.
package study

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/varpath/varpath/internal/backend"
	"github.com/varpath/varpath/internal/misuse"
	"github.com/varpath/varpath/internal/store"
)

// Lab is a budget and a store.
type Lab struct {
	Budget Budget
	store  store.Store
	// noticed holds the notices that the lab has given.
	noticed *sync.Map
	// within names the experiment, with its version, whose Measure is using the lab.
	within []any
	// localNetworks keeps networks out of an export.
	localNetworks bool
	// record sends the results of experiments to the store of records.
	record bool
}

// Options say where a lab keeps its results. An empty field is taken from the environment variable
// that it names, and failing that has a default.
type Options struct {
	// Budget (VARPATH_BUDGET) is "smoke", "standard" or "paper". The default is "standard".
	Budget string
	// Reading (VARPATH_READING) is the name of one of [Readings]. The default is "log-noise".
	Reading string
	// Store (VARPATH_STORE) receives new results. The default is "store" in varpath's cache folder.
	Store string
	// Pretrained (VARPATH_PRETRAINED) holds the shipped results. The default is notebooks/pretrained
	// in the working directory or one above it. The value "off" ignores them, so networks are retrained.
	Pretrained string
	// Export (VARPATH_EXPORT) receives a copy of every network and summary that is read or computed. There is no default.
	Export string
}

// Open returns the lab that the environment describes.
func Open() (*Lab, error) { return Options{}.Open() }

// Open returns a lab with these options. It touches nothing on disk until there is a result to keep.
func (o Options) Open() (*Lab, error) {
	budget, err := BudgetNamed(cmp.Or(o.Budget, os.Getenv("VARPATH_BUDGET"), "standard"))
	if err != nil {
		return nil, err
	}
	reading, err := ReadingNamed(cmp.Or(o.Reading, os.Getenv("VARPATH_READING"), LogNoise.Name))
	if err != nil {
		return nil, err
	}
	lab := &Lab{Budget: budget.Under(reading), noticed: new(sync.Map), store: store.Store{
		Dir:     cmp.Or(o.Store, os.Getenv("VARPATH_STORE")),
		Shipped: cmp.Or(o.Pretrained, os.Getenv("VARPATH_PRETRAINED")),
		Export:  cmp.Or(o.Export, os.Getenv("VARPATH_EXPORT")),
	}}
	if lab.store.Dir == "" {
		cache, err := backend.CacheDir()
		if err != nil {
			return nil, err
		}
		lab.store.Dir = filepath.Join(cache, "store")
	}
	if lab.store.Shipped == "off" {
		lab.store.Shipped = ""
	} else if root := Checkout(); lab.store.Shipped == "" && root != "" {
		lab.store.Shipped = filepath.Join(root, "notebooks", "pretrained")
	}
	return lab, nil
}

// Checkout returns the root of the varpath checkout that holds the working directory, or "".
func Checkout() string {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "notebooks", "pretrained")); err == nil {
			return dir
		}
	}
	return ""
}

// Under returns a lab on the same store, with its budget under a reading.
func (lab *Lab) Under(r Reading) *Lab {
	other := *lab.must()
	other.Budget = other.Budget.Under(r)
	return &other
}

// Prediction returns the lab that tests the reading [SNR], with three runs of each task at the paper's budget.
// It is a record, so it takes from this lab's budget only whether that is the smoke budget.
func (lab *Lab) Prediction() *Lab {
	other := *lab.must()
	other.record = true
	other.Budget = Paper().Under(SNR)
	other.Budget.Runs = 3
	if lab.Budget.Name == Smoke().Name {
		other.Budget = Smoke().Under(SNR)
	}
	return &other
}

var errNoLab = errors.New("there is no lab: get one from study.Open")

func (lab *Lab) must() *Lab {
	misuse.If(lab == nil, "%v", errNoLab)
	return lab
}
