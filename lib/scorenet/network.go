package scorenet

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/misuse"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
)

// Network is a trained score network, with the settings that made it.
type Network struct {
	// Label goes to the network's score. It is not stored.
	Label ou.Label `json:"-"`

	Recipe Recipe        `json:"Recipe"`
	XScale dataset.Scale `json:"XScale"`
	YScale dataset.Scale `json:"YScale"`
	// Weights are the moving average at the end of training.
	Weights engine.Weights `json:"Weights"`
	// Losses holds the mean training loss over each of up to 100 equal stretches of the run.
	Losses []float64 `json:"Losses"`
	// ValidationLoss is Loss on the validation split, or 0 if there was none.
	ValidationLoss float64 `json:"ValidationLoss"`
}

func (n *Network) layout() engine.Layout {
	return n.Recipe.layout(len(n.XScale.Mean), len(n.YScale.Mean))
}

// Validate reports a network whose parts do not fit together, such as one read from a damaged file.
func (n *Network) Validate() error {
	if n == nil {
		return errors.New("there is no network")
	}
	if err := cmp.Or(n.Recipe.Validate(), n.XScale.Validate(len(n.XScale.Mean)), n.YScale.Validate(len(n.YScale.Mean))); err != nil {
		return err
	}
	return n.Weights.Validate(n.layout())
}

// Score returns the network as a score field. With the paper's head that is s = ε̂/ϑ.
func (n *Network) Score() ou.Score { return n.scoreOver(0) }

func (n *Network) scoreOver(masks int) ou.Score {
	if err := n.Validate(); err != nil {
		return broken(err)
	}
	layout := n.layout()
	matrices := layout.Split(n.Weights)
	score := ou.Score{Label: n.Label, Dim: len(n.YScale.Mean), Condition: standardizer(n.XScale),
		Graph: func(q ou.Query) *graph.Node { return n.output(q, masks) }}
	for i, shape := range layout {
		score.Weights = append(score.Weights, ou.Weight{Dims: []int{shape.Rows, shape.Cols}, Values: matrices[i]})
	}
	if score.Dim == 1 {
		score.Weights = append(score.Weights, responsePieces(matrices[yEncoder], matrices[yEncoderBias], matrices[yBlock])...)
	}
	return process.OU.Score(n.Recipe.Objective.Head, score)
}

// ScoreOverMasks is Score with dropout left on as in training, and averaged over some fixed masks.
// It costs that many times as much, and panics unless there are from 1 to 1,024.
func (n *Network) ScoreOverMasks(masks int) ou.Score {
	misuse.If(masks < 1 || masks > 1024, "the number of masks, %d, must be from 1 to 1024", masks)
	score := n.scoreOver(masks)
	score.Label.Name += fmt.Sprintf(", averaged over %d dropout masks", masks)
	return score
}

// broken is a score that gives an error at any input.
func broken(err error) ou.Score {
	return ou.Score{Dim: 1, Condition: func([]float64) ([]float64, error) { return nil, err },
		Graph: func(q ou.Query) *graph.Node { return q.Y }}
}

func standardizer(scale dataset.Scale) func(x []float64) ([]float64, error) {
	return func(x []float64) ([]float64, error) {
		if err := dataset.CheckRow(x, len(scale.Mean)); err != nil {
			return nil, err
		}
		return scale.Standardize(x), nil
	}
}

// output is what the head returns. The three blocks that depend on (t, x) are computed once per input, and the rest once per row.
func (n *Network) output(q ou.Query, masks int) *graph.Node {
	l, precision := layers{n.Recipe, q.Weights}, q.Weights[0].DType()
	a := graph.Exp(graph.MulScalar(q.T, -0.5))
	noise := graph.Sqrt(graph.OneMinus(graph.Square(a)))

	ht := l.encodeTime(graph.ConvertDType(graph.Reshape(graph.Log(noise), 1, 1), precision))
	hx := l.encode(xEncoder, graph.ConvertDType(q.X, precision))
	perInput := graph.Add(graph.Add(l.block(tBlock, ht), l.inputBlock(hx)), l.block(productBlock, graph.Mul(ht, hx)))

	y := graph.ConvertDType(q.Y, precision)
	var perRow *graph.Node
	if pieces := q.Weights[len(n.layout()):]; len(pieces) > 0 {
		perRow = lookUpPiece(pieces, y)
	} else {
		perRow = l.block(yBlock, l.encode(yEncoder, y))
	}

	return graph.ConvertDType(l.meanTrunk(graph.Add(q.PerRow(perInput), perRow), masks), q.Y.DType())
}
