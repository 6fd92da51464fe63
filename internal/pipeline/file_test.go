package pipeline

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"testing"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/dataset"
)

// smallestModel is the fixture with one target, few trees and tiny networks, so that a fuzzer's changes land on its structure.
func smallestModel(f *testing.F) []byte {
	file, err := os.ReadFile("../../lib/regress/testdata/v1.model")
	if err != nil {
		f.Fatal(err)
	}
	m, err := Decode(bytes.NewReader(file))
	if err != nil {
		f.Fatal(err)
	}
	m.Schema.Fields[m.Schema.Targets[1]].Kind = "dropped"
	m.Schema.Targets, m.Targets, m.Joint = m.Schema.Targets[:1], m.Targets[:1], nil
	g, inputs := &m.Targets[0], len(m.Inputs)
	g.Means.Boost.Trees = g.Means.Boost.Trees[:2]
	g.Means.Forest.Trees, g.Blend.Errors.Trees = g.Means.Boost.Trees, g.Means.Boost.Trees
	g.Means.Networks.Width, g.Means.Networks.Depth, g.Means.Networks.Waves = 1, 1, []int{0}
	g.Means.Networks.Weights = make(engine.Weights, 5*(inputs+6))
	g.Diffusion.Recipe.Width, g.Diffusion.Recipe.Depth, g.Diffusion.Losses = 1, 1, nil
	g.Diffusion.Weights = make(engine.Weights, 2*g.Diffusion.Recipe.Frequencies+inputs+13)
	text, err := json.Marshal(m)
	if err := errors.Join(err, m.validate()); err != nil {
		f.Fatal(err)
	}
	return text
}

// The checksum would stop every change, so the fuzzer's bytes are tried both as a file and as its contents.
func FuzzDecode(f *testing.F) {
	f.Add(smallestModel(f))
	f.Add([]byte(magic + "1\n"))
	f.Add([]byte(`{"schema":{}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		model, err := Decode(bytes.NewReader(data))
		if err != nil && (json.Unmarshal(data, &model) != nil || model.validate() != nil) {
			return
		}
		x := model.standardize(&table.Data{X: [][]float64{dataset.Identity(len(model.Inputs)).SD}}).X[0]
		for _, g := range model.Targets {
			predicted := [...]float64{g.Means.Forest.Predict(x).Mean, g.Means.Boost.Predict(x), 0, g.Means.Ridge.Predict(x)}
			guess := g.Blend.guessAt(x, basePrediction{means: predicted})
			law := Law{axis: &g.Axis, size: 1, guess: guess, z: []float32{0}, w: []float32{0}}
			if law.usable() && (math.IsNaN(law.Mean()+law.SD()) || math.IsNaN(law.CDF(1))) {
				t.Errorf("a model that loads gives the mean %g, SD %g and CDF %g", law.Mean(), law.SD(), law.CDF(1))
			}
			g.Diffusion.Score()
		}
	})
}
