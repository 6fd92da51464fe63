// Package stored holds the forms in which keys and files hold networks.
//
// A key is a hash of these fields' names, order and values, and a store entry is their gob encoding. Users' stores hold both,
// so never rename, reorder or remove a field here. The library's own types can then change freely. A new field is safe.
package stored

import "github.com/varpath/varpath/internal/engine"

// Scale is a dataset.Scale.
type Scale struct{ Mean, SD []float64 }

// Network is a trained score network. A model of the user's own leaves Recipe and the scales empty.
type Network struct {
	Recipe         Recipe
	XScale, YScale Scale
	Weights        engine.Weights
	Losses         []float64
	ValidationLoss float64
}

// BaselineRecipe is a baseline.Recipe.
type BaselineRecipe struct {
	Width, Depth int
	Dropout      float64
	Steps, Batch int
	LearningRate float64
	Cosine       bool
	Seed         uint64
}

// Baseline is a trained baseline.
type Baseline struct {
	Recipe         BaselineRecipe
	XScale, YScale Scale
	Weights        engine.Weights
}
