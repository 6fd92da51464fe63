package study

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/varpath/varpath/internal/key"
	"github.com/varpath/varpath/internal/origin"
	"github.com/varpath/varpath/internal/store"
	"github.com/varpath/varpath/lib/progress"
)

// engineVersion is part of every result's key. Raise it when package chain gives other numbers.
const engineVersion = 2

// Remember returns what compute returns, from the lab's store if it has been computed before.
//
// The name and the parts must cover every value that compute uses. Parts are plain data, networks, splits,
// tasks, solvers and chain problems, or slices and structs of them. In a notebook the key also covers the
// code of the declaration around compute, and of the declarations that it names.
// A result with an unexported field cannot be stored whole, so it is computed each time, with a notice.
func Remember[T any](ctx context.Context, lab *Lab, name string, parts []any, compute func() (T, error)) (none T, _ error) {
	if lab == nil || compute == nil {
		return none, errors.New("remembering needs a lab and a function")
	}
	lab.note(ctx, parts)
	return remember(ctx, lab, lab.store, name, []any{parts, key.Source(compute)}, compute)
}

var errPartial = errors.New("the result cannot be stored whole")

func remember[T any](ctx context.Context, lab *Lab, s store.Store, name string, parts []any, compute func() (T, error)) (none T, _ error) {
	if lab == nil {
		return none, errNoLab
	}
	entry, err := key.Result(name, engineVersion, slices.Concat(lab.within, parts))
	if errors.Is(err, key.ErrOpaque) {
		progress.Notify(ctx, fmt.Sprintf("The result %q is computed each time, because %v.", name, key.ErrOpaque))
		return compute()
	} else if err != nil {
		return none, err
	}
	value, err := store.Remember(ctx, s, entry, func() (T, error) {
		value, err := compute()
		if lost := store.Lost(value); err == nil && lost != "" {
			progress.Notify(ctx, fmt.Sprintf("The result %q is computed each time, because the store cannot keep %s.", name, lost))
			err = errPartial
		}
		return value, err
	})
	if errors.Is(err, errPartial) {
		err = nil
	}
	return value, err
}

// note tells the footer which solvers walk which grids, and gives a notice if the budget's Steps made a grid that breaks the step rule.
func (lab *Lab) note(ctx context.Context, settings any) {
	if lab == nil {
		return
	}
	solvers, grids := key.Chains(settings)
	for _, grid := range grids {
		lab.notify(ctx, lab.Budget.brokenRule(grid))
		for _, s := range solvers {
			origin.From(ctx).Chain(s.Name, grid)
		}
	}
}

// notify gives a notice once.
func (lab *Lab) notify(ctx context.Context, notice string) {
	if notice == "" || lab.noticed == nil {
		return
	}
	if _, given := lab.noticed.LoadOrStore(notice, true); !given {
		progress.Notify(ctx, notice)
	}
}

// local is the store for what is too large, or too short-lived, to export.
func (lab *Lab) local() (s store.Store) {
	if lab != nil {
		s.Dir, s.Shipped = lab.store.Dir, lab.store.Shipped
	}
	return s
}
