// Package report does in a cell what "varpath inspect" does: it judges a sampler, and looks for the simplest remedy.
package report

import (
	"context"
	"errors"
	"fmt"
	"strings"

	machinery "github.com/varpath/varpath/internal/report"
	"github.com/varpath/varpath/internal/version"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/inspect"
)

// Report is a sampler's verdict and curves, and what might mend it. It prints as a few sentences.
type Report struct {
	inspect.Inspection
	// Tried has a row for the sampler, and for each change to it that was judged.
	Tried chart.Table
	full  *machinery.Report
}

// Make inspects a sampler. If it is faulty, it tries the sampler's variants, more steps, two rescalings of the samples and
// the repair of the score, each on rows that it was not fitted on.
func Make(ctx context.Context, s inspect.Sampler, rows inspect.HeldOut, seed uint64) (Report, error) {
	full, err := machinery.OfSampler(ctx, s, nil, rows, seed)
	if err != nil {
		return Report{}, err
	}
	full.Origin = machinery.Origin{Title: s.About().Name, Version: version.String(), Units: "the data's units",
		Settings: []machinery.Setting{{Name: "Steps", Value: fmt.Sprint(s.About().Steps)}, {Name: "Seed", Value: fmt.Sprint(seed)}}}
	return Report{Inspection: full.Inspection, Tried: full.Table(), full: &full}, nil
}

// String gives the verdict, the steps at fault and the advice, a sentence or two on each line.
func (r Report) String() string {
	if r.full == nil {
		return r.Verdict.String()
	}
	return strings.Join(r.full.Summary(""), "\n")
}

// Save writes report.html and its other files into a folder.
func (r Report) Save(folder string) error {
	if r.full == nil {
		return errors.New("the report is empty: get one from Make")
	}
	return r.full.Save(folder)
}
