package kernel

// Kernel is one step from some points: point j goes to Moved[j] + SD·Z, which is then shared among the nodes To.
type Kernel struct {
	To    Nodes
	Moved []float64
	SD    float64
	// Noise stands for Z.
	Noise Rule
}

// Outlook says how a chain will end: it holds E[Y₀ | y] and Var(Y₀ | y) at the nodes y of some time.
// For a linear score they are a line and a constant.
type Outlook struct{ Mean, Var []float64 }

// End is the outlook at t_0, where Y₀ is y itself.
func End(y []float64) Outlook { return Outlook{Mean: y, Var: make([]float64, len(y))} }

// Back turns the outlook after the step into the outlook before it, by the law of total variance.
// This is the backward pass of the attribution and of the restart curve alike.
func (k Kernel) Back(after Outlook) Outlook { return k.BackInto(Outlook{}, after) }

// BackInto is Back in the memory of a spent outlook.
func (k Kernel) BackInto(spent, after Outlook) Outlook {
	n := len(k.Moved)
	means := append(spent.Mean[:0], make([]float64, n)...)
	variances := append(spent.Var[:0], make([]float64, n)...)
	perScale, total, start := 1/k.To.Scale, 0.0, 0
	for r, weight := range k.Noise.Weight {
		total += weight
		share := weight / total
		offset := k.SD*k.Noise.Z[r] - k.To.Centre
		start = k.To.cell((k.Moved[0]+offset)*perScale, start)
		cell := start
		for j, moved := range k.Moved {
			z := (moved + offset) * perScale
			cell = k.To.cell(z, cell)
			mean, variance := after.at(&k.To.Axis, z, cell)
			// Welford's update, by which a narrow law loses no digits.
			distance := mean - means[j]
			means[j] += share * distance
			variances[j] += weight * (variance + (1-share)*distance*distance)
		}
	}
	return Outlook{Mean: means, Var: variances}
}

// at interpolates by a cubic. In and past the outermost cells it goes on as for a linear score.
func (o *Outlook) at(axis *Axis, z float64, cell int) (mean, variance float64) {
	if axis.outermost(cell) {
		share := (z - axis.z[cell]) / (axis.z[cell+1] - axis.z[cell])
		return o.Mean[cell] + share*(o.Mean[cell+1]-o.Mean[cell]), o.Var[cell]
	}
	w0, w1, w2, w3 := axis.cubic(z, cell)
	m, v := (*[4]float64)(o.Mean[cell-1:]), (*[4]float64)(o.Var[cell-1:])
	mean = w0*m[0] + w1*m[1] + w2*m[2] + w3*m[3]
	// It is the second moment that is interpolated, so that the variance survives where the end jumps between two modes.
	d0, d1, d2, d3 := m[0]-mean, m[1]-mean, m[2]-mean, m[3]-mean
	return mean, w0*(v[0]+d0*d0) + w1*(v[1]+d1*d1) + w2*(v[2]+d2*d2) + w3*(v[3]+d3*d3)
}

// Push turns the masses at the step's points into the masses at the nodes To.
// A cubic's weights can be negative, and so can a mass, slightly, where there is almost none.
func (k Kernel) Push(mass []float64) []float64 {
	pushed := make([]float64, len(k.To.z))
	perScale := 1 / k.To.Scale
	for r, weight := range k.Noise.Weight {
		offset, cell := k.SD*k.Noise.Z[r]-k.To.Centre, 0
		for j, moved := range k.Moved {
			z, share := (moved+offset)*perScale, weight*mass[j]
			cell = k.To.cell(z, cell)
			if k.To.outermost(cell) {
				pushed[cell] += share
				continue
			}
			w0, w1, w2, w3 := k.To.cubic(z, cell)
			around := (*[4]float64)(pushed[cell-1:])
			around[0] += w0 * share
			around[1] += w1 * share
			around[2] += w2 * share
			around[3] += w3 * share
		}
	}
	return pushed
}
