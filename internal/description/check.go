package description

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/progress"
)

const (
	// A contradiction is plain above either of the first two, if a neighbour's is smaller by the factor beside it.
	plainSize, plainFactor       = 0.05, 10
	plainShare, plainShareFactor = 0.01, 20
	// Less is enough if the rows prefer that neighbour too.
	supportedSize, supportedShare, supportedFactor = 0.002, 0.005, 3
	// soundShare is the largest share of a reading that fits. Its loss on the rows may be lossAllowed times what it expects.
	soundShare, lossAllowed = 0.05, 1.3
	// grossSize gets a notice even if no neighbour does better.
	grossSize = 0.25
	// decisive is how many standard errors make a difference on the rows count.
	decisive = 4
	// maxRows is the most held-out rows that a neighbour is tried on.
	maxRows = 300
)

// Misfit is the error of a description that another one explains far better.
type Misfit struct {
	// Evidence says what was seen, and Options what would fit.
	Evidence string
	Options  []string
}

func (m Misfit) Error() string {
	return fmt.Sprintf("the description does not fit the model: %s. It fits with %s. "+
		"If you are sure of yours, add --trust-description", m.Evidence, strings.Join(m.Options, ", or with "))
}

// Check returns a [Misfit] if a neighbour explains the network far better than the given reading does, or if the scale of y is
// plainly wrong. The rows are in the data's units, and may have no Y. Neighbours come in the order of their number of changes.
func Check(ctx context.Context, given Reading, neighbours []Reading, rows dataset.Set, scale dataset.Scale) error {
	s := search{given: candidate{Reading: given}, rows: dataset.Set{X: spread(rows.X, maxRows)}}
	for _, y := range spread(rows.Y, maxRows) {
		s.rows.Y = append(s.rows.Y, scale.Standardize(y))
	}
	s.given.contradiction = given.examine(progress.With(ctx, nil), rows.X, math.Inf(1))
	if s.given.isLarge() || rows.Y != nil && (s.given.size >= supportedSize || s.given.share >= supportedShare) {
		s.run(ctx, neighbours)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case len(s.fits) > 0:
		return s.misfit()
	case s.given.contradiction == endless: // the user's own sampler will say why it cannot run
		return nil
	case s.given.size > grossSize:
		progress.Notify(ctx, "As it is described, the model is a poor denoiser of its own samples, and no near description does better. "+
			"Check its process, head and time, and the range of times that it was trained on.")
	}
	return checkUnits(ctx, given, rows, scale, s.given.share < soundShare)
}

func (s *search) run(ctx context.Context, neighbours []Reading) {
	quiet := progress.With(ctx, nil)
	if s.rows.Y != nil {
		s.given.losses = s.given.Reading.losses(quiet, s.rows, rowSpread(s.rows))
	}
	report := func(done int) {
		progress.Report(ctx, progress.Event{Task: "trying other descriptions", Done: done, Total: len(neighbours)})
	}
	for n, neighbour := range neighbours {
		if ctx.Err() != nil || len(neighbour.Changes) > 1 && !s.needsTwoChanges() {
			break
		}
		report(n)
		s.try(quiet, neighbour)
	}
	report(len(neighbours))
}

func (c contradiction) isLarge() bool { return c.size >= plainSize || c.share >= plainShare }

// dwarfs says that a contradiction is so much larger than another that it needs no rows to count.
func (c contradiction) dwarfs(other contradiction) bool {
	byShare := c.share >= plainShare && other.share < c.share/plainShareFactor
	return other.size < c.size/plainFactor && (c.size >= plainSize || byShare)
}

// candidate is a reading with its measures.
type candidate struct {
	Reading
	contradiction
	losses []float64
}

// search collects the neighbours that fit.
type search struct {
	given candidate
	rows  dataset.Set
	fits  []candidate
}

func (s *search) try(ctx context.Context, neighbour Reading) {
	c := candidate{Reading: neighbour}
	lead := 0.0
	if s.given.losses != nil {
		if c.losses = neighbour.losses(ctx, s.rows, rowSpread(s.rows)); c.losses == nil {
			return
		}
		lead = c.leadOver(s.given)
	}
	// Among the many neighbours with two changes, one may suit the rows by chance, so those must do without them.
	supported := lead > decisive && len(c.Changes) == 1
	if lead < -decisive || !supported && !s.given.isLarge() {
		return
	}
	c.contradiction = neighbour.examine(ctx, s.rows.X, min(s.given.size/supportedFactor, plainSize))
	// A network's flaws at the ends of its range can be large, so the neighbour must be the better in the middle too.
	better := c.share < soundShare && (supportedFactor*c.share < s.given.share || s.given.start > plainSize)
	if !better || len(c.Changes) > 1 && neighbour.ignoresTime(ctx, s.rows.X[0]) {
		return
	}
	plain := s.given.dwarfs(c.contradiction)
	// Rows that no description fits may prefer a wrong one, so they count only for a neighbour that foresees its loss on them.
	if plain || supported && stat.Mean(c.losses, nil) < lossAllowed*neighbour.ownLoss(ctx, s.rows) {
		s.fits = append(s.fits, c)
	}
}

// leadOver returns by how many standard errors the rows prefer a candidate to another. Each row's vote is bounded,
// so that a few huge losses do not drown the rest.
func (c candidate) leadOver(other candidate) float64 {
	votes := make([]float64, len(c.losses))
	for i := range votes {
		votes[i] = (other.losses[i] - c.losses[i]) / (other.losses[i] + c.losses[i])
	}
	mean, sd := stat.MeanStdDev(votes, nil)
	if !(sd > 0) || (mean > 0) != (stat.Mean(c.losses, nil) < stat.Mean(other.losses, nil)) {
		return 0
	}
	return mean / stat.StdErr(sd, float64(len(votes)))
}

// needsTwoChanges says that something is wrong, and that no neighbour so far has left nothing to explain.
func (s *search) needsTwoChanges() bool {
	if len(s.fits) == 0 {
		return s.given.size >= plainSize || s.given.share >= soundShare
	}
	return !slices.ContainsFunc(s.fits, func(c candidate) bool { return len(c.Changes) == 1 && c.size < supportedSize })
}

// beats says that a candidate is clearly the better: on the rows if they can tell, and otherwise by its contradiction.
func (c candidate) beats(other candidate) bool {
	if c.losses != nil {
		if lead := c.leadOver(other); math.Abs(lead) > decisive {
			return lead > 0
		}
	}
	return supportedFactor*max(c.size, supportedSize/2) < other.size
}

// misfit names the fits that no other beats. Of those it keeps the ones with the fewest changes, and at most three.
func (s *search) misfit() Misfit {
	best := slices.DeleteFunc(slices.Clone(s.fits), func(c candidate) bool {
		return slices.ContainsFunc(s.fits, func(other candidate) bool { return other.beats(c) })
	})
	if len(best) == 0 { // they beat each other in a circle
		best = s.fits
	}
	fewest := len(best[0].Changes)
	best = slices.DeleteFunc(best, func(c candidate) bool { return len(c.Changes) > fewest })
	slices.SortStableFunc(best, func(a, b candidate) int { return cmp.Compare(a.size, b.size) })

	m := Misfit{Evidence: "as described, it fails to denoise its own samples"}
	if first := best[0]; first.losses != nil && first.leadOver(s.given) > decisive {
		m.Evidence += fmt.Sprintf(", and its denoising loss on the held-out rows is %.3g where it could be %.3g",
			stat.Mean(s.given.losses, nil), stat.Mean(first.losses, nil))
	}
	for _, c := range best[:min(3, len(best))] {
		m.Options = append(m.Options, strings.Join(c.Changes, " and "))
	}
	return m
}
