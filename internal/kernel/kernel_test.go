package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// Carrying a law down and an outlook up must give the same moments, however rough the step and the outlook are.
func TestPushAndBackAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draws := func(n int, scale float64) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = scale * random.Float64()
		}
		return values
	}
	to := Nodes{NewAxis(floats.CumSum(make([]float64, 80), draws(80, 0.5))), -17, 2}
	for _, rule := range []Rule{Hermite(1), Hermite(7), Trapezoid(13)} {
		k := Kernel{To: to, Moved: draws(30, 5), SD: 0.7, Noise: rule}
		outlook, mass := Outlook{Mean: draws(80, 3), Var: draws(80, 1)}, draws(30, 1)
		floats.Scale(1/floats.Sum(mass), mass)
		meanUp, varianceUp := k.Back(outlook).Over(mass)
		meanDown, varianceDown := outlook.Over(k.Push(mass))
		if math.Abs(meanUp-meanDown)+math.Abs(varianceUp-varianceDown) > 1e-10 {
			t.Errorf("with %d points: %g and %g going up, %g and %g going down", len(rule.Z), meanUp, varianceUp, meanDown, varianceDown)
		}
	}
}

func TestRulesHaveTheNormalsMoments(t *testing.T) {
	for n := 3; n <= 2*maxHermite; n += 2 {
		rule, fourth := Hermite(n), 0.0
		for i, z := range rule.Z {
			fourth += rule.Weight[i] * math.Pow(z, 4)
		}
		if mean, variance := Moments(rule.Z, rule.Weight); math.Abs(mean)+math.Abs(variance-1)+math.Abs(fourth-3) > 1e-11 {
			t.Errorf("%d points have the moments %g, %g and %g", n, mean, variance, fourth)
		}
	}
}
