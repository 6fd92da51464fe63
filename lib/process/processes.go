package process

import (
	"math"

	"github.com/varpath/varpath/lib/ou"
)

// The processes. Each has the range of times over which its users sample.
var (
	// OU is the paper's.
	OU = Process{Name: "OU", Alpha: ou.Decay, Sigma: ou.NoiseSD, End: 500, From: ou.DefaultHorizon, To: ou.DefaultDelta}
	// VP preserves the variance, with a rate β that rises linearly from 0.1 at s = 0 to 20 at s = 1, as in DDPM.
	VP = Process{Name: "VP", End: 5, From: 1, To: 1e-3,
		Alpha: func(s float64) float64 { return ou.Decay(linearRate(s)) },
		Sigma: func(s float64) float64 { return ou.NoiseSD(linearRate(s)) }}
	// SubVP is VP with its σ squared.
	SubVP = Process{Name: "sub-VP", End: 5, From: 1, To: 1e-3, Alpha: VP.Alpha,
		Sigma: func(s float64) float64 { return ou.NoiseVar(linearRate(s)) }}
	// Cosine preserves the variance too, on Nichol and Dhariwal's schedule with its offset of 0.008.
	Cosine = Process{Name: "cosine", End: 1, From: 0.9946, To: 1e-3, Alpha: cosine,
		Sigma: func(s float64) float64 { return math.Sqrt(max(0, 1-cosine(s)*cosine(s))) }}
	// VE lets the variance explode, and its time is σ itself, as in EDM.
	VE = Process{Name: "VE", End: 1e12, From: 80, To: 0.002, Exploding: true,
		Alpha: func(float64) float64 { return 1 },
		Sigma: func(s float64) float64 { return s }}
	// Flow is the rectified flow, a straight line from the data at s = 0 to the noise at s = 1.
	Flow = Process{Name: "flow", End: 1, From: 0.995, To: 0.005,
		Alpha: func(s float64) float64 { return 1 - s },
		Sigma: func(s float64) float64 { return s }}
)

// All returns those processes.
func All() []Process { return []Process{OU, VP, Cosine, SubVP, VE, Flow} }

// linearRate is the integral of β.
func linearRate(s float64) float64 { return 0.1*s + (20-0.1)/2*s*s }

func cosine(s float64) float64 {
	const offset = 0.008
	return math.Cos((s+offset)/(1+offset)*math.Pi/2) / math.Cos(offset/(1+offset)*math.Pi/2)
}
