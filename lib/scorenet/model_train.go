package scorenet

import (
	"context"
	"fmt"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	mlcontext "github.com/gomlx/gomlx/pkg/ml/context"
	"github.com/gomlx/gomlx/pkg/ml/train"

	"github.com/varpath/varpath/lib/dataset"
)

// TrainModel is [Train] for a network of your own. It stores nothing: study.Lab.TrainModel is the stored, resumable form.
func TrainModel(ctx context.Context, data dataset.Splits, model Model, recipe Recipe) (*Custom, error) {
	c, err := NewCustom(data, model, recipe)
	if err != nil {
		return nil, err
	}
	if c.Weights, c.Losses, c.ValidationLoss, err = c.learner().fit(ctx, data, c.Weights); err != nil {
		return nil, err
	}
	return c, nil
}

// Loss is [Network.Loss].
func (c *Custom) Loss(ctx context.Context, set dataset.Set) (float64, error) {
	if err := c.Validate(); err != nil {
		return 0, err
	}
	return c.learner().lossOn(ctx, c.Weights, set)
}

func (c *Custom) learner() learner {
	return learner{c.Recipe, c.XScale, c.YScale, c.variables.Layout(), func(weights, batch []*graph.Node, training bool) *graph.Node {
		g := batch[0].Graph()
		ctx := c.variables.Bind(g, weights)
		if ctx.SetTraining(g, training); training {
			seedRandomness(ctx, batch[dropoutSeeds])
		}
		bound := map[*mlcontext.Variable]*graph.Node{}
		for v := range ctx.IterVariables() {
			bound[v] = v.ValueGraph(g)
		}
		loss := squaredError(batch, c.call(ctx, batch[times], batch[noisyResponses], repeatFor(batch[noisyResponses], batch[inputs])))
		for v := range ctx.IterVariables() {
			if v.InUseByGraph(g) && bound[v] != v.ValueGraph(g) && v.Name() != mlcontext.RNGStateVariableName {
				panic(fmt.Sprintf("the model changes or makes the variable %q while it trains, as batch normalization does: "+
					"use layer normalization, and name scopes from the context that the model is given", v.Name()))
			}
		}
		if penalty, found := ctx.InAbsPath(train.TrainerAbsoluteScope).GetGraphParam(g, train.TrainerLossGraphParamKey); found && training {
			loss = graph.Add(loss, penalty.(*graph.Node))
		}
		return loss
	}}
}

// seedRandomness starts GoMLX's generator from the batch's own seeds, so that a resumed run draws the same masks.
func seedRandomness(ctx *mlcontext.Context, seeds *graph.Node) {
	if err := ctx.SetRNGStateFromSeed(0); err != nil {
		panic(err)
	}
	first := graph.ConvertDType(graph.Reshape(graph.Slice(seeds, graph.AxisElem(0))), dtypes.Uint64)
	state := graph.Mul(first, graph.Const(seeds.Graph(), []uint64{0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb}))
	ctx.GetVariableByScopeAndName(mlcontext.RootScope, mlcontext.RNGStateVariableName).SetValueGraph(state)
}
