package key

import (
	"fmt"
	"math"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/ml/context"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/scorenet"
)

// Architecture stands for a user's model before training: its graph in training and in use, and what its variables start from.
// Users' stores hold these keys, so they must not change.
func Architecture(model scorenet.Model, start *scorenet.Custom) (parts []any, err error) {
	reader, err := engine.Reader()
	if err != nil {
		return nil, err
	}
	column := func(width int) shapes.Shape { return shapes.Make(dtypes.Float32, 7, width) }
	arguments := []shapes.Shape{column(1), column(len(start.YScale.Mean)), column(len(start.XScale.Mean))}
	err = engine.Guard(func() error {
		for _, training := range []bool{false, true} {
			ctx := context.New()
			if err := ctx.SetRNGStateFromSeed(1); err != nil {
				return err
			}
			description, known := engine.Describe(reader, arguments, func(args []*graph.Node) []*graph.Node {
				ctx.SetTraining(args[0].Graph(), training)
				return withCustomGradient(model(ctx, args[0], args[1], args[2]), ctx.BuildTrainableVariablesGradientsGraph)
			})
			if !known {
				return ErrOpaque
			}
			if err := ctx.InitializeVariables(reader, nil); err != nil {
				return err
			}
			parts = append(parts, description, startFingerprint(ctx))
		}
		return nil
	})
	return parts, err
}

// startFingerprint is each variable's role, and two sums over its values, to digits that no platform's rounding reaches.
func startFingerprint(ctx *context.Context) (fingerprints []any) {
	for v := range ctx.IterVariables() {
		if v.DType() != dtypes.Float32 {
			fingerprints = append(fingerprints, v.MustValue().Value())
			continue
		}
		random, size, projection := seed.New(0, seed.Fingerprint, 0, 0), 0.0, 0.0
		v.MustValue().MustConstFlatData(func(flat any) {
			for _, value := range flat.([]float32) {
				size, projection = size+math.Abs(float64(value)), projection+float64(value)*random.Float64()
			}
		})
		fingerprints = append(fingerprints, fmt.Sprintf("%t %.5g %.5g", v.Trainable, size, projection))
	}
	return fingerprints
}

// withCustomGradient adds an output's gradients to it if any node has a rule of its own, which the values then do not decide.
func withCustomGradient(output *graph.Node, gradients func(sum *graph.Node) []*graph.Node) []*graph.Node {
	for _, node := range output.Graph().Nodes() {
		if node.CustomGradient() != nil {
			return append(gradients(graph.ReduceAllSum(graph.Square(output))), output)
		}
	}
	return []*graph.Node{output}
}
