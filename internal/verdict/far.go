package verdict

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/seed"
)

// The other questions measure each row in its own pool's spread. So they miss a variance that sits in samples so rare that most
// pools have none, as the probability-flow ODE's does. One more question sums the squared distances as they are.
// Such a sum is too skewed to be standardized, so it has swaps of its own, and farLevel of the 5%.
const (
	farLevel = 0.01
	// A sample is far beyond farDeviations of its pool, which takes at least fewestToBeFar samples.
	farDeviations, fewestToBeFar = 4, 20
)

// total is one coordinate's variance, summed over the rows.
type total struct {
	// ratio is the samples' sum over the responses'. farShare is the share of the samples' sum that is in the far ones.
	ratio, farShare float64
}

// squares returns the squared distances of all of a row's samples from their mean with the response, and last the response's.
// The error that was found in the mean is taken out.
func (t *trial) squares(dst []float64, v *view, row int) []float64 {
	dst = t.pick(dst[:0], row, v.coordinate, t.order[:t.samples()])
	dst = append(dst, t.Y[row][v.coordinate]-v.bias[row])
	mean, _ := centre(dst)
	for n, value := range dst {
		dst[n] = square(value - mean)
	}
	return dst
}

func (t *trial) totalOf(v *view) total {
	var squares []float64
	m := t.samples()
	responses, samples, far := 0.0, 0.0, 0.0
	for i := range t.Y {
		squares = t.squares(squares, v, i)
		variance := floats.Sum(squares) / float64(m+1)
		responses += squares[m]
		for _, value := range squares[:m] {
			samples += value
			if value > farDeviations*farDeviations*variance {
				far += value
			}
		}
	}
	if samples == 0 || responses == 0 {
		return total{ratio: 1}
	}
	return total{ratio: samples / float64(m) / responses, farShare: far / samples}
}

// inFarSamples says that the summed variance is past its tolerance, and that far samples hold enough of it to be the cause.
func (s total) inFarSamples() bool {
	return s.ratio > VarianceTolerance && s.farShare > 1-1/VarianceTolerance
}

// blameFarSamples names a variance that is too large through far samples, if the rows would surely have held some.
func (t *trial) blameFarSamples(v *view) {
	if v.swamped {
		return
	}
	v.total = t.totalOf(v)
	if !v.total.inFarSamples() {
		return
	}
	swapped, observed := t.swapTotals(v)
	noGreater, _ := slices.BinarySearch(swapped, math.Nextafter(observed, math.Inf(1)))
	if float64(noGreater+1)/float64(len(swapped)+1) > farLevel/float64(t.dim()) {
		return
	}
	// The ratio is as uncertain as the sum of so many of the model's samples is.
	edge := int(level * float64(len(swapped)))
	f := Finding{Kind: Variance, Response: v.name, Coordinate: v.coordinate, Rows: len(t.Y), Value: v.total.ratio,
		Low: swapped[edge] / observed, High: swapped[len(swapped)-1-edge] / observed, statistic: t.threshold}
	f.Text = fmt.Sprintf("summed over the rows, the variance%s is %s times the true one, with %.0f%% of it in rare far samples",
		t.of(v), number(f.Value), 100*v.total.farShare)
	v.faults = append(v.faults, f)
}

// swapTotals returns the sum of the squares under each of many swaps, in increasing order, and the responses' own.
// The rows of a unit swap in the member of the same rank, which is the greatest dependence that they could have.
func (t *trial) swapTotals(v *view) (swapped []float64, observed float64) {
	swapped = make([]float64, 1000*min(t.dim(), 10)-1)
	var squares []float64
	for i := range t.Y {
		squares = t.squares(squares, v, i)
		observed += squares[len(squares)-1]
		slices.Sort(squares)
		random := seed.New(0, seed.Shuffle, 3, t.unit[i])
		for b := range swapped {
			swapped[b] += squares[random.IntN(len(squares))]
		}
	}
	slices.Sort(swapped)
	return swapped, observed
}
