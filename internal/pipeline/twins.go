package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math"

	"github.com/varpath/varpath/internal/table"
)

// Twins are rows with equal inputs. They may be one record entered twice, and then each gives the other's target away.
// Or they may be equal by chance, and then how often each target comes is the data.

// fingerprint stands for a row of values.
func fingerprint[T any](row []T) string {
	sum := sha256.Sum256(fmt.Append(nil, row))
	return base64.RawStdEncoding.EncodeToString(sum[:9])
}

// twinKey goes by the cells and not by their encoding, in which rare categories are alike.
func twinKey(data *table.Data, i int) string {
	var cells []string
	for _, column := range data.Columns {
		cells = append(cells, column.Key(i)+"\n")
	}
	return fingerprint(cells)
}

// groupTwins decides which rows are held out together.
func (t *training) groupTwins(ctx context.Context, encoded *table.Data, s Settings) error {
	var inputs, targets, whole []string
	for i := range encoded.X {
		inputs = append(inputs, twinKey(encoded, i))
		targets = append(targets, fingerprint(encoded.Y[i]))
		whole = append(whole, inputs[i]+targets[i])
	}
	byInputs, differentInputs := number(inputs)
	byRow, differentRows := number(whole)
	_, differentTargets := number(targets)
	n := len(inputs)
	if differentRows == n || differentRows < minGroups {
		return nil
	}
	// Twins that agree propose it, unless the inputs have so few values that holding one out would starve the learners.
	if 10*(n-differentRows) >= 9*(n-differentInputs) && differentInputs >= max(MinRows, n/20) {
		var err error
		if t.twinsTogether, err = t.twinsPredict(ctx, inputs, s); err != nil || t.twinsTogether {
			t.group, t.rows.names = byInputs, inputs
			return err
		}
	}
	// A target with many values is not repeated by chance.
	if 2*differentTargets >= differentRows && differentTargets >= 30 {
		t.group = byRow
	}
	return nil
}

// twinsPredict says that a row is predicted better with its twins among the training rows than without them.
func (t *training) twinsPredict(ctx context.Context, inputs []string, s Settings) (bool, error) {
	for _, y := range t.y {
		p, err := probeOf(*t, y, s)
		if err != nil {
			return false, err
		}
		p.minLeaf = 1 // so that a tree can copy
		var rows, twins []int
		for _, group := range members(pick(inputs, p.rows.index)) {
			for _, i := range group {
				if len(group) > 1 && len(rows) < probeRows {
					twins = append(twins, len(rows))
				}
				rows = append(rows, i)
			}
		}
		rows = rows[:min(len(rows), probeRows)]
		byInputs, _ := number(pick(inputs, pick(p.rows.index, rows)))
		with, err := p.errorsAt(ctx, rows, nil, noColumn)
		if err != nil {
			return false, err
		}
		without, err := p.errorsAt(ctx, rows, byInputs, noColumn)
		if err != nil || beats(pick(with, twins), pick(without, twins)) {
			return true, err
		}
	}
	return false, nil
}

// copies gives a training row's twin that row's target with some chance, and its usual law otherwise.
type copies struct {
	Chance  float64            `json:"chance"`
	Targets map[string]float64 `json:"targets"`
}

// fitCopies finds the chance under which one twin best predicts another. It returns nil if the held-out guesses do as well alone.
func fitCopies(data training, y []float64, heldOut heldOutTarget) *copies {
	c := copies{Targets: map[string]float64{}}
	var agreements []float64 // each the guess's own chance of the value that two twins share
	disagreements := 0.0
	for _, twins := range members(data.group) {
		first, last := twins[0], twins[len(twins)-1]
		c.Targets[data.rows.names[first]] = y[first]
		switch at := heldOut.places[last]; {
		case data.rows.index[first] == data.rows.index[last]: // one row, or the copies that its weight made
		case y[first] != y[last]:
			disagreements++
		case at.isCell():
			agreements = append(agreements, math.Exp(heldOut.guesses[last].logLikelihood(at)))
		default:
			agreements = append(agreements, 0)
		}
	}
	// A copy must gain this much log likelihood. One imagined disagreement keeps the chance below 1.
	bestGain := 5.0
	for odds := 0.05; odds < 1e4; odds *= 1.2 {
		chance := odds / (1 + odds)
		gain := (disagreements + 1) * math.Log(1-chance)
		for _, anyway := range agreements {
			gain += math.Log(1 - chance + chance/max(anyway, 1e-3))
		}
		if gain > bestGain {
			c.Chance, bestGain = chance, gain
		}
	}
	if c.Chance == 0 {
		return nil
	}
	return &c
}

// withCopy mixes a value into the law. Unless the value has a cell, it is spread over a twentieth of the guess's scale.
func (l Law) withCopy(y, chance float64) Law {
	at := l.axis.place(y / l.size)
	if !at.isCell() {
		at.Low -= l.guess.scale / 40
		at.High += l.guess.scale / 40
	}
	low, high := l.guess.normalScore(at.Low), l.guess.normalScore(at.High)
	low, high = max(low, min(high-1, -maxScore)), min(high, max(low+1, maxScore))
	var ramp []float64
	for _, share := range []float64{0, 0.002, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 0.998, 1} {
		ramp = append(ramp, low+share*(high-low))
	}
	return l.reshaped(ramp, func(z, below float64) float64 {
		return (1-chance)*below + chance*clamp((z-low)/max(high-low, 1e-9), 0, 1)
	})
}
