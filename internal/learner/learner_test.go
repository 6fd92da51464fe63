package learner

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const noiseSD = 0.3

func sample(n int, seed uint64, mean func(x []float64) float64) Data {
	random, d := rand.New(rand.NewPCG(seed, 0)), Data{Effort: 0.2}
	for range n {
		x := []float64{random.NormFloat64(), random.NormFloat64(), float64(random.IntN(2))}
		d.X, d.Y = append(d.X, x), append(d.Y, mean(x)+noiseSD*random.NormFloat64())
	}
	return d
}

func rmse(a, b []float64) float64 { return floats.Distance(a, b, 2) / math.Sqrt(float64(len(a))) }

// A held-out error below the noise would mean that a learner had seen the rows that it claims to hold out.
func TestLearnersNearTheNoiseAndNeverBeatIt(t *testing.T) {
	mean := func(x []float64) float64 { return math.Tanh(2*x[0]) + x[2] - 0.5 }
	train, test := sample(600, 1, mean), sample(1000, 2, mean)
	check := func(name string, err error, heldOut []float64, predict func(i int) float64) {
		if err != nil {
			t.Fatal(err)
		}
		fresh := make([]float64, len(test.Y))
		for i := range fresh {
			fresh[i] = predict(i)
		}
		for _, e := range []float64{rmse(heldOut, train.Y), rmse(fresh, test.Y)} {
			if !(e > 0.92*noiseSD && e < 1.25*noiseSD) {
				t.Errorf("%s has the RMSE %.3f, where the noise is %g", name, e, noiseSD)
			}
		}
	}
	forest, votes, err := FitForest(t.Context(), train, 1)
	var heldOut []float64
	for _, vote := range votes {
		heldOut = append(heldOut, vote.Mean)
	}
	check("the forest", err, heldOut, func(i int) float64 { return forest.Predict(test.X[i]).Mean })
	boost, heldOut, err := FitBoost(t.Context(), train, "")
	check("boosting", err, heldOut, func(i int) float64 { return boost.Predict(test.X[i]) })
	networks, heldOut, err := FitNetworks(t.Context(), train, noiseSD, "")
	if err != nil {
		t.Fatal(err)
	}
	means, err := networks.Predict(t.Context(), test.X)
	check("the networks", err, heldOut, func(i int) float64 { return means[i] })
}

func TestRidgeMatchesRefittingWithoutEachRow(t *testing.T) {
	d := sample(40, 1, func(x []float64) float64 { return 50*x[0] - 20*x[2] + 7 })
	ridge, heldOut, err := FitRidge(d)
	if err != nil || math.Abs(ridge.Predict([]float64{1, 5, 1})-37) > 0.7 {
		t.Fatalf("the fit is %+v, %v", ridge, err)
	}
	// With so strong a signal the penalty is next to nothing, and plain least squares is the reference.
	for out := range d.Y {
		var x, y []float64
		for i := range d.Y {
			if i != out {
				x, y = append(append(x, d.X[i]...), 1), append(y, d.Y[i])
			}
		}
		var fit mat.VecDense
		if err := fit.SolveVec(mat.NewDense(len(y), 4, x), mat.NewVecDense(len(y), y)); err != nil {
			t.Fatal(err)
		}
		if want := floats.Dot(fit.RawVector().Data, append(slices.Clone(d.X[out]), 1)); math.Abs(heldOut[out]-want) > 0.1 {
			t.Errorf("row %d is held out as %.3f, and refitting gives %.3f", out, heldOut[out], want)
		}
	}
}

func TestATreeComesBackFromItsText(t *testing.T) {
	forest, _, err := FitForest(t.Context(), sample(50, 1, floats.Sum), 1)
	if err != nil {
		t.Fatal(err)
	}
	var back tree
	text, _ := forest.Trees[0].MarshalText()
	if err := back.UnmarshalText(text); err != nil || !slices.Equal(back, forest.Trees[0]) {
		t.Errorf("the tree changed: %v", err)
	}
	for _, broken := range [][]byte{nil, text[:len(text)-8], slices.Concat(text, text)} {
		if back.UnmarshalText(broken) == nil {
			t.Errorf("%d of a tree's %d bytes were accepted", len(broken), len(text))
		}
	}
}
