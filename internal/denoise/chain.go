package denoise

// Chain is a batch of points on their way from noise to data. It is all that a step sees.
type Chain struct {
	// Y holds the points, each of Dim numbers. A step replaces the slice.
	Y   []float64
	Dim int
	// Past is what the steps have remembered, the latest first. It is empty where a chain starts or restarts.
	Past []Memory

	denoise func(at Level, y []float64) []float64
	perturb func(sd float64)
}

// Memory is what a multistep sampler keeps of one step.
type Memory struct {
	Level       Level
	Y, Denoised []float64
}

// Denoise calls the network, and returns ŷ₀ for each point of y, which is laid out like Y.
// If the network fails, the chain stops after this step.
func (c *Chain) Denoise(at Level, y []float64) []float64 { return c.denoise(at, y) }

// AddNoise adds fresh Gaussian noise to Y.
func (c *Chain) AddNoise(sd float64) {
	if sd > 0 {
		c.perturb(sd)
	}
}

// Remember puts a memory at the front of Past, and keeps at most the given number.
func (c *Chain) Remember(memory Memory, most int) {
	past := append([]Memory{memory}, c.Past...)
	c.Past = past[:min(len(past), most)]
}

// Sum returns a·x + b·y.
func Sum(a float64, x []float64, b float64, y []float64) []float64 {
	sum := make([]float64, len(x))
	y = y[:len(x)]
	for i := range sum {
		sum[i] = a*x[i] + b*y[i]
	}
	return sum
}

// Noise returns the ẑ that goes with a denoised value: (y − α·ŷ₀)/σ.
func Noise(at Level, y, denoised []float64) []float64 {
	return Sum(1/at.Sigma, y, -at.Alpha/at.Sigma, denoised)
}
