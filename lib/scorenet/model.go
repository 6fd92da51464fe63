package scorenet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/ml/context"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/internal/variables"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
)

// Model is a network of your own, written with GoMLX's context and layers. It returns the objective's head, shaped like y.
//
// All three arguments are float32, with one row for each example: the OU time t, and the standardized y and x.
// Rows must not affect each other. So layer normalization, dropout and regularizers work, and batch normalization is refused.
type Model = func(ctx *context.Context, t, y, x *graph.Node) *graph.Node

// Custom is a Model with its weights. Get one from [TrainModel], [NewCustom] or [FromContext].
type Custom struct {
	// Label goes to the model's score.
	Label ou.Label
	// Recipe's Width, Depth, Frequencies and Dropout describe the paper's network, and are zero here.
	Recipe         Recipe
	XScale, YScale dataset.Scale
	// Weights holds the trainable variables end to end, in the order in which the model makes them.
	Weights engine.Weights
	// Losses and ValidationLoss are as in a [Network].
	Losses         []float64
	ValidationLoss float64

	model     Model
	variables variables.List
}

// MaxWeights is the most weights that a Model may have.
const MaxWeights = 1 << 24

// NewCustom returns a model for some data, with the starting weights that the recipe's Seed gives it.
func NewCustom(data dataset.Splits, model Model, recipe Recipe) (*Custom, error) {
	start := context.New()
	if err := start.SetRNGStateFromSeed(seed.New(recipe.Seed, seed.Weights, 0, 0).Int64()); err != nil {
		return nil, err
	}
	return newCustom(start, data, model, recipe)
}

// FromContext returns a model with the variables that you trained yourself, as with GoMLX's own trainer.
// Give the context in the scope in which the model saw it. The head says what the model was trained to return.
func FromContext(trained *context.Context, data dataset.Splits, model Model, head process.Head) (*Custom, error) {
	if trained == nil || trained.Scope() == "" || trained.NumVariables() == 0 {
		return nil, errors.New("the context has no variables: train the model in it first")
	}
	recipe := Standard()
	recipe.Objective = Objective{Head: head}
	if _, _, err := head.Target(1, 1); err != nil {
		return nil, err
	}
	return newCustom(trained.Reuse(), data, model, recipe)
}

func newCustom(ctx *context.Context, data dataset.Splits, model Model, recipe Recipe) (*Custom, error) {
	if model == nil {
		return nil, errors.New("the model is nil")
	}
	if err := cmp.Or(recipe.validateTraining(), data.Validate()); err != nil {
		return nil, err
	}
	recipe.Width, recipe.Depth, recipe.Frequencies, recipe.Dropout, recipe.DropoutAt = 0, 0, 0, 0, ""
	c := &Custom{Recipe: recipe, XScale: data.XScale, YScale: data.YScale, model: model}
	c.Label = ou.Label{Task: data.Name, Name: fmt.Sprintf("own model with the %s head", recipe.Objective.Head)}
	if err := engine.Guard(func() error { return c.findVariables(ctx) }); err != nil {
		return nil, fmt.Errorf("the model: %w", err)
	}
	return c, nil
}

// findVariables builds the model once to see which variables it makes, and gives them their starting values.
// That happens in pure Go, so they are the same on every backend.
func (c *Custom) findVariables(ctx *context.Context) error {
	reader, err := engine.Reader()
	if err != nil {
		return err
	}
	g := graph.NewGraph(reader, "variables")
	defer g.Finalize()
	column := func(name string, width int) *graph.Node {
		return graph.Parameter(g, name, shapes.Make(dtypes.Float32, 7, width))
	}
	c.call(ctx, column("t", 1), column("y", len(c.YScale.Mean)), column("x", len(c.XScale.Mean)))
	size := 0
	for v := range ctx.IterVariables() {
		if !v.InUseByGraph(g) {
			continue
		}
		if size += v.Shape().Size(); size > MaxWeights {
			return fmt.Errorf("it has more than %d weights", MaxWeights)
		} else if v.ChangedInGraph(g) {
			return fmt.Errorf("it changes %s outside training, so its score would be random or depend on earlier calls", v.ScopeAndName())
		} else if v.Trainable && v.DType() != dtypes.Float32 {
			return fmt.Errorf("its variable %s is %s, and trained ones must be float32", v.ScopeAndName(), v.DType())
		}
	}
	if err := ctx.InitializeVariables(reader, nil); err != nil {
		return err
	}
	c.variables, c.Weights, err = variables.Read(ctx, func(v *context.Variable) bool { return v.InUseByGraph(g) })
	if err == nil && len(c.Weights) == 0 {
		return errors.New("it has no variable to train")
	}
	return err
}

func (c *Custom) call(ctx *context.Context, t, y, x *graph.Node) *graph.Node {
	output := c.model(ctx, t, y, x)
	if output == nil {
		panic("it returned nil")
	} else if !slices.Equal(output.Shape().Dimensions, y.Shape().Dimensions) {
		panic(fmt.Sprintf("it returned %s for a y of %s: the last layer must be as wide as y", output.Shape(), y.Shape()))
	}
	return graph.ConvertDType(output, y.DType())
}

// Validate reports weights or scales that do not fit the model.
func (c *Custom) Validate() error {
	if c == nil || c.model == nil {
		return errors.New("there is no model: get one from TrainModel, NewCustom or FromContext")
	}
	return cmp.Or(c.Recipe.validateTraining(), c.XScale.Validate(len(c.XScale.Mean)), c.YScale.Validate(len(c.YScale.Mean)),
		c.Weights.Validate(c.variables.Layout()))
}

// Score returns the model as a score field.
func (c *Custom) Score() ou.Score {
	if err := c.Validate(); err != nil {
		return broken(err)
	}
	return process.OU.Score(c.Recipe.Objective.Head, ou.Score{
		Label: c.Label,
		Dim:   len(c.YScale.Mean), Condition: standardizer(c.XScale), Weights: c.variables.Weights(c.Weights),
		Graph: func(q ou.Query) *graph.Node {
			single := func(n *graph.Node) *graph.Node { return graph.ConvertDType(n, dtypes.Float32) }
			t := graph.BroadcastToDims(single(q.T), q.Y.Shape().Dim(0), 1)
			output := c.call(c.variables.Bind(t.Graph(), q.Weights), t, single(q.Y), single(q.PerRow(q.X)))
			return graph.ConvertDType(output, q.Y.DType())
		},
	})
}
