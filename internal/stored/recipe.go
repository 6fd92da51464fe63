package stored

// Recipe is a scorenet.Recipe. It has two ways to hold the objective: as Objective, or, if that is zero, as the short form
// Preconditioned, TimeLaw and Gamma.
type Recipe struct {
	Width, Depth      int
	Frequencies       int
	Dropout           float64
	DropoutAt         string
	Preconditioned    bool
	Delta, Horizon    float64
	TimeLaw           string `json:",omitempty"`
	Gamma             float64
	Objective         Objective `json:",omitzero"`
	Times             int
	Steps, Batch      int
	LearningRate      float64
	Warmup            int
	WeightDecay, Clip float64
	EMA               float64
	KeepBest          bool
	Seed              uint64
	Thinning          int `json:",omitempty"`
}

// Objective is a scorenet.Objective.
type Objective struct {
	Head, Times string
	Weight      Weight
}

// Weight is a scorenet.Weight.
type Weight struct{ Signal, Noise float64 }

const papersHead = "-noise"

// preconditioned is the objective that the field Preconditioned stands for.
var preconditioned = Objective{Head: "edm", Times: "angle"}

// Meant returns the objective, in whichever form the recipe holds it.
func (r Recipe) Meant() Objective {
	switch {
	case r.Objective != Objective{}:
		return r.Objective
	case r.Preconditioned:
		return preconditioned
	}
	// The weight ϑ^(2γ) on the score's error is ϑ^(2γ−2) on the noise's.
	return Objective{Head: papersHead, Times: r.TimeLaw, Weight: Weight{Noise: r.Gamma - 1}}
}

// Keyed returns the form that goes into a new key, which is the short one wherever that exists.
// The recipe must hold its objective as Objective.
func (r Recipe) Keyed() Recipe {
	switch o := r.Objective; {
	case o == preconditioned:
		r.Objective = Objective{}
		r.Preconditioned = true
	case o.Head == papersHead && o.Weight.Signal == 0:
		r.Objective = Objective{}
		r.TimeLaw = o.Times
		r.Gamma = o.Weight.Noise + 1
	}
	return r
}

// Forms returns the forms under which a store may hold a recipe's network, beginning with [Recipe.Keyed].
//
// A field that another one overrides has no effect on training, but it is still a part of a stored key. So the list has
// every value that a named recipe or reading gives such a field.
func (r Recipe) Forms() []Recipe {
	forms := []Recipe{r.Keyed()}
	for _, gamma := range []float64{0, 0.7617, 0.8174, 1} {
		for _, law := range []string{"", "log t", "ϑ", "log ϑ", "angle", "flow time", "VP time", "log-normal"} {
			form := r
			form.Gamma = gamma
			form.TimeLaw = law
			forms = append(forms, form)

			form.Preconditioned = true
			forms = append(forms, form)

			if r.Objective == preconditioned {
				form.Objective = Objective{}
				forms = append(forms, form)
			}
		}
	}
	return forms
}
