package kernel

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
)

// Rule stands for a standard normal number: it takes each value Z with the chance Weight.
type Rule struct{ Z, Weight []float64 }

// maxHermite is the most points in a Gauss–Hermite rule.
const maxHermite = 63

var hermiteRules = sync.OnceValue(func() (rules [maxHermite + 1]Rule) {
	rules[1] = Rule{[]float64{0}, []float64{1}}
	for n := 2; n <= maxHermite; n++ {
		rule := Rule{make([]float64, n), make([]float64, n)}
		quad.Hermite{}.FixedLocations(rule.Z, rule.Weight, math.Inf(-1), math.Inf(1))
		floats.Scale(math.Sqrt2, rule.Z) // gonum's weight function is exp(−z²)
		floats.Scale(1/floats.Sum(rule.Weight), rule.Weight)
		rules[n] = rule
	}
	return rules
})

// Hermite returns the Gauss–Hermite rule with n points, or with 63 if n is more. It is exact for polynomials of degree 2n − 1.
func Hermite(n int) Rule { return hermiteRules()[min(n, maxHermite)] }

// Trapezoid returns the rule with n evenly spaced points from −6 to 6. It suits functions with kinks.
func Trapezoid(n int) Rule {
	rule := Rule{floats.Span(make([]float64, n), -6, 6), make([]float64, n)}
	for j, z := range rule.Z {
		rule.Weight[j] = math.Exp(-z * z / 2)
	}
	floats.Scale(1/floats.Sum(rule.Weight), rule.Weight)
	return rule
}
