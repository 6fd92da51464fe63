// Package study runs the experiments and remembers their results.
//
// A [Lab] has the library's slow operations in a stored form: a result is kept under a key that follows
// what was computed, so rerunning a notebook cell is quick and an edited cell never shows a stale result.
package study

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/varpath/varpath/lib/backend"
	"github.com/varpath/varpath/lib/internal/store"
)

// Lab is a budget and a store.
type Lab struct {
	Budget Budget
	store  store.Store
}

// Options say where a lab keeps its results. An empty field is taken from the environment variable
// that it names, and failing that has a default.
type Options struct {
	// Budget (VARPATH_BUDGET) is "smoke", "standard" or "paper". The default is "standard".
	Budget string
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
	lab := &Lab{Budget: budget, store: store.Store{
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

// resultVersion is part of every derived result's key. Raise it when an engine's numbers change.
const resultVersion = 1

// Remember returns what compute returns, from the lab's store if it has been computed before.
// The name and the parts must cover all that the result depends on. Parts are plain data, networks,
// splits, tasks, solvers and chain problems, or slices and structs of them. Functions inside them count
// by what they give on probe inputs.
// Only exported fields of the result are kept.
func Remember[T any](ctx context.Context, lab *Lab, name string, parts []any, compute func() (T, error)) (T, error) {
	return remember(ctx, lab.store, name, parts, compute)
}

func remember[T any](ctx context.Context, s store.Store, name string, parts []any, compute func() (T, error)) (T, error) {
	key, err := resultKey(name, parts)
	if err != nil {
		var none T
		return none, err
	}
	return store.Remember(ctx, s, key, compute)
}

// local is the store for what is too large, or too short-lived, to export.
func (lab *Lab) local() store.Store {
	s := lab.store
	s.Export = ""
	return s
}
