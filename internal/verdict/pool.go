package verdict

import (
	"math"
	"slices"
	"sort"
)

// A pool is one row's samples and, last, its response. If the model is right, the response is just one more member.
// So every member is scored alike, and each score is centred to sum to zero over the pool.

// The scores of a member, with z its distance from the pool's mean in the pool's standard deviations.
const (
	meanScore     = 0 // z
	varianceScore = 1 // z² − 1
	firstWave     = 2 // 2·cos(kπu) for k = 1 to waves, with u its rank as a share
	waves         = 8
	scores        = firstWave + waves
)

// maxResidual stands in for the residual of a row whose samples are all equal.
const maxResidual = 1e6

// row is what the questions need to know of one pool.
type row struct {
	// informative is false if the members are all equal, or the row is not in the view.
	informative bool
	// score is the response's, and chance each score's variance over the pool.
	score, chance [scores]float32
	// below and upTo are the shares of the pool that are less than the response, and no greater.
	below, upTo float32
	// farthest is the greatest |z| among the samples.
	farthest float32
	// The response is mean + residual·unit. The unit is such that z = √m·residual/√(1 + residual²), for m samples.
	mean, unit, residual float64
}

// scorer scores pools of one size.
type scorer struct {
	// wave[k] sums the waves of the k lowest ranks.
	wave [][waves]float64
	// members holds the latest pool's scores.
	members [][scores]float64
	sorted  []float64
	// order[rank] is a member's place in the pool, and taken counts the ties that have a rank so far.
	order, taken []int
}

func newScorer(size int) *scorer {
	s := &scorer{wave: make([][waves]float64, size+1), members: make([][scores]float64, size)}
	s.order, s.taken = make([]int, size), make([]int, size)
	for rank := range size {
		u := (float64(rank) + 0.5) / float64(size)
		for k := range waves {
			s.wave[rank+1][k] = s.wave[rank][k]
			if k+1 < size { // so few ranks hold no shorter wave
				s.wave[rank+1][k] += 2 * math.Cos(float64(k+1)*math.Pi*u)
			}
		}
	}
	return s
}

// score fills in the members' scores, and returns the row.
func (s *scorer) score(pool []float64) row {
	if len(pool) == 0 {
		return row{}
	}
	size, y := float64(len(pool)), pool[len(pool)-1]
	s.sort(pool)
	mean, squares := centre(pool)
	if s.sorted[0] == s.sorted[len(pool)-1] || squares == 0 {
		return row{mean: y, upTo: 1}
	}
	r := residualOf(pool)
	sd := math.Sqrt(squares / size)
	var chance [scores]float64
	for first, end := 0, 0; first < len(pool); first = end {
		value := s.sorted[first]
		for end < len(pool) && s.sorted[end] == value {
			end++
		}
		// Equal members share their ranks.
		ties := float64(end - first)
		z := (value - mean) / sd
		member := [scores]float64{meanScore: z, varianceScore: z*z - 1}
		for k := range waves {
			member[firstWave+k] = (s.wave[end][k] - s.wave[first][k]) / ties
		}
		for f, score := range member {
			chance[f] += ties * score * score
		}
		for _, place := range s.order[first:end] {
			s.members[place] = member
		}
		if value == y {
			r.score = narrow(member, 1)
			r.below, r.upTo = float32(float64(first)/size), float32(float64(end)/size)
		}
		if value != y || ties > 1 {
			r.farthest = max(r.farthest, float32(math.Abs(z)))
		}
	}
	r.chance = narrow(chance, 1/size)
	return r
}

// sort orders the pool's values, and notes where each came from.
func (s *scorer) sort(pool []float64) {
	s.sorted = append(s.sorted[:0], pool...)
	slices.Sort(s.sorted)
	clear(s.taken)
	for place, value := range pool {
		first := sort.SearchFloat64s(s.sorted, value)
		s.order[first+s.taken[first]] = place
		s.taken[first]++
	}
}

// residualOf sets the response against the samples alone.
func residualOf(pool []float64) row {
	m := len(pool) - 1
	mean, squares := centre(pool[:m])
	miss := pool[m] - mean
	unit := math.Sqrt(squares * float64(m+1) / float64(m))
	unit = max(unit, math.Abs(miss)/maxResidual, math.SmallestNonzeroFloat64)
	return row{informative: true, mean: mean, unit: unit, residual: miss / unit}
}

// centre returns the mean of some values, and the sum of their squared distances from it.
func centre(values []float64) (mean, squares float64) {
	for _, value := range values {
		mean += value - values[0]
	}
	mean = values[0] + mean/float64(len(values))
	for _, value := range values {
		squares += (value - mean) * (value - mean)
	}
	return mean, squares
}

func narrow(values [scores]float64, factor float64) (narrowed [scores]float32) {
	for f, value := range values {
		narrowed[f] = float32(factor * value)
	}
	return narrowed
}
