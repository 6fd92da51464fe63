package inspected

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/varpath/varpath/internal/denoise"
	"github.com/varpath/varpath/internal/description"
	"github.com/varpath/varpath/internal/onnx"
	"github.com/varpath/varpath/internal/remedy"
	"github.com/varpath/varpath/internal/scheduler"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/regress"
)

// network is an ONNX file or a table of scores. Neither describes itself.
type network struct {
	options   Options
	network   denoise.Network
	condition func(x []float64) ([]float64, error)
	scale     dataset.Scale
	samplers  []*denoise.Sampler

	// An ONNX model has a file, and may have a scheduler. A table has its least and greatest time.
	file      *onnx.Network
	scheduler *scheduler.Scheduler
	times     []float64

	checked bool
}

func (*network) Read(ctx context.Context, r io.Reader, format regress.Format) (*regress.Table, error) {
	return regress.Read(ctx, r, format)
}

func (*network) ReadFile(ctx context.Context, path string, format regress.Format) (*regress.Table, error) {
	return regress.ReadFile(ctx, path, format)
}

// targets returns the response's columns. A scalar's name may have a comma.
func (n *network) targets() []string {
	if n.network.Dim() == 1 && len(n.options.Targets) > 1 {
		return []string{strings.Join(n.options.Targets, ",")}
	}
	return n.options.Targets
}

// inputs returns a table's x, and the names of its columns. It takes the preferred names if the table has them all.
func (n *network) inputs(ctx context.Context, t *regress.Table, preferred []string) ([][]float64, []string, error) {
	o := n.options
	isOther := func(name string) bool {
		same := func(other string) bool { return other != "" && strings.EqualFold(name, other) }
		return slices.ContainsFunc(n.targets(), same) || same(o.Group)
	}
	isMissing := func(name string) bool { return !slices.Contains(t.Names(), name) }
	names := slices.DeleteFunc(slices.Clone(preferred), isOther)
	if o.Columns != nil {
		names = o.Columns
	} else if len(names) == 0 || slices.ContainsFunc(names, isMissing) {
		names = slices.DeleteFunc(t.Names(), isOther)
	}
	if n.file != nil && n.file.InputLength() == 0 {
		return slices.Repeat([][]float64{{0}}, t.Len()), []string{"(no input)"}, nil
	}
	x, err := t.Numbers(names...)
	if err != nil {
		return nil, nil, err
	}
	for i, row := range x {
		if _, err := n.condition(row); err != nil {
			return nil, nil, fmt.Errorf("row %d, with the columns %q: %w", i+1, names, err)
		}
	}
	if len(names) > 1 && o.Columns == nil { // neither kind of model knows its columns' names
		progress.Notify(ctx, fmt.Sprintf("The model gets the columns %q, in that order. --columns changes it.", names))
	}
	if n.file != nil {
		description.NoticeInputs(ctx, x, names, o.XScale)
	}
	return x, names, nil
}

func (n *network) HeldOut(ctx context.Context, t *regress.Table, names []string) (h HeldOut, err error) {
	h = HeldOut{Scale: n.scale, Units: "the data's units"}
	if len(n.targets()) != n.network.Dim() {
		return HeldOut{}, mistakef("--held-out needs --target to name the response's columns: the model's response has the length %d",
			n.network.Dim())
	}
	if h.Rows.Y, err = t.Numbers(n.targets()...); err != nil {
		return HeldOut{}, err
	}
	if h.Rows.X, h.Inputs, err = n.inputs(ctx, t, names); err != nil {
		return HeldOut{}, err
	}
	for _, s := range n.samplers {
		h.Samplers = append(h.Samplers, s)
	}
	return h, n.check(ctx, h.Rows)
}

// check tries the description once, on rows in the data's units. They may have no Y.
func (n *network) check(ctx context.Context, rows dataset.Set) error {
	if n.checked || n.options.TrustDescription {
		return nil
	}
	n.checked = true
	given, neighbours := n.readings()
	return description.Check(ctx, given, neighbours, rows, n.scale)
}

func (n *network) Predict(ctx context.Context, t *regress.Table, repair *remedy.Saved) (chart.Table, error) {
	x, _, err := n.inputs(ctx, t, nil)
	if err != nil {
		return chart.Table{}, err
	}
	if err := n.check(ctx, dataset.Set{X: x}); err != nil {
		return chart.Table{}, err
	}
	var names []string
	var all [][]denoise.Moments
	for _, s := range n.samplers {
		moments, err := mendedMoments(ctx, s, x, repair, n.options.Seed)
		if err != nil {
			return chart.Table{}, err
		}
		for i, m := range moments {
			moments[i].Mean = n.scale.Restore(m.Mean)
			moments[i].Var = n.scale.RestoreVar(m.Var)
		}
		sayErrors(ctx, s.About().Name, moments)
		names = append(names, s.About().Name)
		all = append(all, moments)
	}
	responses := n.targets()
	if len(responses) != n.network.Dim() {
		responses = nil
		for j := range n.network.Dim() {
			responses = append(responses, strconv.Itoa(j+1))
		}
	}
	return results(names, responses, all), nil
}

// mendedMoments returns standardized moments, after any repair of the network or rescaling of the samples.
func mendedMoments(ctx context.Context, s *denoise.Sampler, x [][]float64, repair *remedy.Saved, seed uint64) ([]denoise.Moments, error) {
	if repair == nil {
		return s.Moments(ctx, x, seed)
	}
	if repair.Rescaling == nil {
		repaired, err := s.Repaired(repair.Repair)
		if err != nil {
			return nil, fmt.Errorf("--repair: %w", err)
		}
		if !repair.Suits(s) {
			progress.Notify(ctx, fmt.Sprintf("The repair was fitted at other times than those of %s, and is interpolated between them.",
				s.About().Name))
		}
		return repaired.Moments(ctx, x, seed)
	}
	if err := repair.Rescaling.Fits(s.About().Dim, len(x[0])); err != nil {
		return nil, fmt.Errorf("--repair: %w", err)
	}
	moments, err := s.Moments(ctx, x, seed)
	for i, m := range moments {
		for j, variance := range m.Var {
			factor := repair.Rescaling[j].At(x[i], math.Sqrt(variance))
			m.Var[j] *= factor * factor
		}
	}
	return moments, err
}

// sayErrors gives the largest error of sampled moments, and that of quadrature if it is not small.
func sayErrors(ctx context.Context, name string, moments []denoise.Moments) {
	worst := 0
	for i, m := range moments {
		if m.Error > moments[worst].Error {
			worst = i
		}
	}
	switch m := moments[worst]; {
	case m.Sampled:
		progress.Notify(ctx, fmt.Sprintf("%s is sampled: the standard error of a variance is at most %.2g%%.", name, 100*m.Error))
	case m.Error > 0.01:
		progress.Notify(ctx, fmt.Sprintf("%s may be off by %.2g%% at row %d: it tears the law apart, or throws its tails far out.",
			name, 100*m.Error, worst+1))
	}
}
