// Package report puts a verdict, its restart curves and its remedies into words, pictures and files.
package report

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"github.com/varpath/varpath/internal/remedy"
	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/internal/verdict"
	"github.com/varpath/varpath/lib/inspect"
)

// Report is all that was found of one model.
type Report struct {
	Origin
	inspect.Inspection
	remedy.Advice
	// about describes the sampler. It is zero for samples from a file.
	about sampler.About
	// mended says that a saved remedy was applied, and so that no other was sought.
	mended bool
}

// Origin says what a report was made from.
type Origin struct {
	// Title names the model, and Version the program.
	Title    string    `json:"title"`
	Version  string    `json:"varpath_version"`
	Settings []Setting `json:"settings"`
	Sources  []Source  `json:"sources"`
	// Units are those of the scores and the curves, such as "the data's units".
	Units string `json:"units"`
	// Fitted says that the model comes from "varpath fit", so that there is no PyTorch loop to change.
	Fitted bool `json:"-"`
}

// Setting is one flag, or another fact about the run.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Source is a file that was read. Standard input has no hash.
type Source struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256,omitempty"`
}

// SourceOf hashes a file, if it is one that can be read again.
func SourceOf(path string) (Source, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return Source{Path: path}, nil //nolint:nilerr // It was a pipe, or standard input.
	}
	file, err := os.Open(path)
	if err != nil {
		return Source{}, err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return Source{Path: path, SHA256: fmt.Sprintf("%x", hash.Sum(nil))}, err
}

// inspected keeps a verdict whose restarts failed.
func inspected(ctx context.Context, s sampler.Sampler, rows inspect.HeldOut, seed uint64) (inspect.Inspection, error) {
	found, err := inspect.Inspect(ctx, s, rows, seed)
	if err == nil || found.Verdict.Word == "" || ctx.Err() != nil {
		return found, err
	}
	found.Verdict.Notes = append(found.Verdict.Notes, fmt.Sprintf("There is no error by step: %v.", err))
	return found, nil
}

// OfSampler inspects a sampler, compares some others with it, and looks for remedies.
func OfSampler(ctx context.Context, s sampler.Sampler, others []sampler.Sampler, rows inspect.HeldOut, seed uint64) (r Report, err error) {
	if r.Inspection, err = inspected(ctx, s, rows, seed); err != nil {
		return Report{}, err
	}
	r.about = s.About()
	r.Advice, err = remedy.ForSampler(ctx, s, others, rows, r.Inspection, seed)
	return r, err
}

// OfMendedSampler inspects a sampler with a saved remedy.
func OfMendedSampler(ctx context.Context, s sampler.Sampler, saved remedy.Saved, rows inspect.HeldOut, seed uint64) (Report, error) {
	r := Report{about: s.About(), mended: true}
	mended, err := saved.Apply(s, len(rows.X[0]))
	if err != nil {
		return Report{}, err
	}
	if r.Inspection, err = inspected(ctx, mended, rows, seed); err != nil {
		return Report{}, err
	}
	if !saved.Suits(s) {
		r.Verdict.Notes = append(r.Verdict.Notes, "The repair was fitted at other times than this sampler's, "+
			"and is interpolated between them. "+
			"Fit it again for these settings.")
	}
	r.Scores, err = verdict.Score(r.Samples)
	return r, err
}

// OfSamples judges some samples, with any restarts, and looks for a rescaling.
func OfSamples(ctx context.Context, samples inspect.Samples, times []float64, restarts [][][]float64) (r Report, err error) {
	if r.Inspection, err = inspect.FromSamples(ctx, samples, times, restarts); err != nil {
		return Report{}, err
	}
	r.Advice, err = remedy.ForSamples(ctx, r.Inspection)
	return r, err
}

// OfRescaledSamples rescales some samples in place, and judges them.
func OfRescaledSamples(ctx context.Context, samples inspect.Samples, rescaling remedy.Rescaling) (r Report, err error) {
	if err := rescaling.Fits(len(samples.Y[0]), inputsOf(samples)); err != nil {
		return Report{}, err
	}
	if err := rescaling.Apply(samples.Samples, samples.X); err != nil {
		return Report{}, err
	}
	r.Samples, r.mended = samples, true
	if r.Verdict, err = inspect.Check(ctx, samples); err != nil {
		return Report{}, err
	}
	r.Scores, err = verdict.Score(samples)
	return r, err
}

func inputsOf(samples inspect.Samples) int {
	if samples.X == nil {
		return 0
	}
	return len(samples.X[0])
}

func (r Report) dim() int         { return len(r.Samples.Y[0]) }
func (r Report) hasSampler() bool { return r.about.Dim > 0 }

func (r Report) response(j int) string {
	return verdict.ColumnName(r.Samples.Responses, "y", j, r.dim())
}

func (r Report) input(j int) string {
	return verdict.ColumnName(r.Samples.Inputs, "x", j, inputsOf(r.Samples))
}

// sd turns a standardized coordinate back into the data's units.
func (r Report) sd(j int) float64 {
	if r.Samples.Scale.SD == nil {
		return 1
	}
	return r.Samples.Scale.SD[j]
}

// focus returns the coordinate and the input that the surest faults name, or else the first. Without inputs, the input is −1.
func (r Report) focus() (coordinate, input int) {
	coordinate, input = 0, min(0, inputsOf(r.Samples)-1)
	for n := len(r.Verdict.Faults) - 1; n >= 0; n-- {
		fault := r.Verdict.Faults[n]
		if fault.Coordinate >= 0 {
			coordinate = fault.Coordinate
		}
		for j := range inputsOf(r.Samples) {
			if r.input(j) == fault.Along {
				input = j
			}
		}
	}
	return coordinate, input
}
