package process

import (
	"math"

	"github.com/varpath/varpath/lib/ou"
)

// The processes. Each has the range of times over which its users sample.
var (
	// OU is the paper's.
	OU = Process{Name: "OU", End: 500, From: ou.DefaultHorizon, To: ou.DefaultDelta}.with(linearRate(1, 1))
	// VP preserves the variance, with the rates of DDPM.
	VP = LinearVP(0.1, 20)
	// SubVP is VP with its σ squared.
	SubVP = LinearSubVP(0.1, 20)
	// Cosine preserves the variance too, with α a cosine of the time (Nichol and Dhariwal, ICML 2021).
	Cosine = Process{Name: "cosine", End: 1, From: 0.9946, To: 1e-3}.with(cosine(0.008))
	// VE lets the variance explode, and its time is σ itself, as in EDM (Karras et al. 2022, arXiv:2206.00364).
	VE = Process{Name: "VE", End: 1e12, From: 80, To: 0.002, Exploding: true}.with(formulas{
		alpha:       func(float64) float64 { return 1 },
		sigma:       func(s float64) float64 { return s },
		derivatives: func(float64) (float64, float64) { return 0, 1 },
		timeAt:      func(ratio float64) float64 { return ratio },
	})
	// Flow is the rectified flow, a straight line from the data at s = 0 to the noise at s = 1.
	Flow = Process{Name: "flow", End: 1, From: 0.995, To: 0.005}.with(straightLine)
	// CFM is Flow as most flow matching writes it: a network's time runs from the noise at 0 to the data at 1,
	// and its velocity is Y₀ − Z.
	CFM = Process{Name: "CFM", End: 1, From: Flow.From, To: Flow.To, Reversed: true}.with(straightLine)
)

// All returns the six processes with different paths. CFM has Flow's.
func All() []Process { return []Process{OU, VP, Cosine, SubVP, VE, Flow} }

// LinearVP preserves the variance, with a rate β that rises linearly from low at s = 0 to high at s = 1
// (Song et al. 2020, arXiv:2011.13456). For a schedule of N discrete steps, they are N times its first and last β.
func LinearVP(low, high float64) Process {
	return Process{Name: "VP", End: 5, From: 1, To: 1e-3}.with(linearRate(low, high))
}

// LinearSubVP is [LinearVP] with its σ squared, from the same paper.
func LinearSubVP(low, high float64) Process {
	return Process{Name: "sub-VP", End: 5, From: 1, To: 1e-3}.with(squaredSigma(linearRate(low, high)))
}

// ExponentialVE is VE as the same paper has it: σ grows exponentially, from low at s = 0 to high at s = 1.
func ExponentialVE(low, high float64) Process {
	rate := math.Log(high / low)
	sigma := func(s float64) float64 { return low * math.Exp(rate*s) }
	return Process{Name: "VE-exp", End: 2, From: 1, To: 1e-5, Spacing: Uniform, Exploding: true}.with(formulas{
		alpha:       func(float64) float64 { return 1 },
		sigma:       sigma,
		derivatives: func(s float64) (float64, float64) { return 0, rate * sigma(s) },
		timeAt:      func(ratio float64) float64 { return math.Log(ratio/low) / rate },
	})
}

var straightLine = formulas{
	alpha:       func(s float64) float64 { return 1 - s },
	sigma:       func(s float64) float64 { return s },
	derivatives: func(float64) (float64, float64) { return -1, 1 },
	timeAt:      func(ratio float64) float64 { return ratio / (1 + ratio) },
}

// linearRate is the OU process on a clock that runs at the rate β(s) = low + (high − low)·s.
func linearRate(low, high float64) formulas {
	rise := high - low
	ouTime := func(s float64) float64 { return low*s + rise/2*s*s }
	alpha := func(s float64) float64 { return ou.Decay(ouTime(s)) }
	sigma := func(s float64) float64 { return ou.NoiseSD(ouTime(s)) }
	return formulas{
		alpha: alpha,
		sigma: sigma,
		derivatives: func(s float64) (dAlpha, dSigma float64) {
			beta := low + rise*s
			dAlpha = -beta / 2 * alpha(s)
			return dAlpha, -alpha(s) * dAlpha / sigma(s) // because α² + σ² = 1
		},
		timeAt: func(ratio float64) float64 {
			t := math.Log1p(ratio * ratio)
			return 2 * t / (low + math.Sqrt(low*low+2*rise*t))
		},
	}
}

// squaredSigma replaces σ by σ² in a process that preserves the variance.
func squaredSigma(vp formulas) formulas {
	return formulas{
		alpha: vp.alpha,
		sigma: func(s float64) float64 { return vp.sigma(s) * vp.sigma(s) },
		derivatives: func(s float64) (float64, float64) {
			dAlpha, dSigma := vp.derivatives(s)
			return dAlpha, 2 * vp.sigma(s) * dSigma
		},
		timeAt: func(ratio float64) float64 {
			alpha := 2 / (ratio + math.Hypot(ratio, 2)) // solves 1 − α² = ratio·α
			return vp.timeAt(math.Sqrt(ratio / alpha))
		},
	}
}

// cosine has α = cos(first + speed·s)/cos(first). The offset keeps the first angle above 0.
func cosine(offset float64) formulas {
	speed := math.Pi / 2 / (1 + offset)
	first := offset * speed
	alpha := func(s float64) float64 { return math.Cos(first+speed*s) / math.Cos(first) }
	// This is √(1 − α²), in a form that keeps its digits near s = 0.
	sigma := func(s float64) float64 {
		return math.Sqrt(math.Sin(speed*s)*math.Sin(2*first+speed*s)) / math.Cos(first)
	}
	return formulas{
		alpha: alpha,
		sigma: sigma,
		derivatives: func(s float64) (dAlpha, dSigma float64) {
			dAlpha = -speed * math.Sin(first+speed*s) / math.Cos(first)
			return dAlpha, -alpha(s) * dAlpha / sigma(s)
		},
		timeAt: func(ratio float64) float64 {
			tangent := math.Hypot(ratio, math.Sin(first)) / math.Cos(first)
			return (math.Atan(tangent) - first) / speed
		},
	}
}
