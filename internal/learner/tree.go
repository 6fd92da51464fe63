package learner

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
)

// A tree lists its nodes depth first, so a split's left child is the next node.
type tree []node

type node struct {
	// input is the column that a split looks at, or leaf.
	input int32
	right int32
	// value is a leaf's prediction, or the greatest input that a split sends left.
	value float32
}

const leaf = -1

func (t tree) predict(x []float64) float64 {
	i := int32(0)
	for t[i].input != leaf {
		if float32(x[t[i].input]) <= t[i].value {
			i++
		} else {
			i = t[i].right
		}
	}
	return float64(t[i].value)
}

// grower grows extremely randomized trees: a split is the best of one random cut in each of some random columns.
// That is quicker than the best cut, and the average of many such trees is smoother.
type grower struct {
	columns  [][]float32
	order    []int // of the columns; its head is shuffled for each split
	maxDepth int
	minLeaf  int
	// shrink is a count of imaginary zeros in each leaf.
	shrink float64
	// cuts, if it is set, is the number of cuts that a column gets, and columnShare the share of the columns that a split tries.
	cuts        int
	columnShare float64
	random      *rand.Rand
}

// From manyRows on, a table can pay for finer cuts in boosting, and for a more random forest.
const manyRows = 3_000

// maxCandidates bounds the columns that one split tries, and so the cost of a wide table.
const maxCandidates = 48

func columnsOf(x [][]float64) [][]float32 {
	columns := make([][]float32, len(x[0]))
	for j := range columns {
		columns[j] = make([]float32, len(x))
		for i, row := range x {
			columns[j][i] = float32(row[j])
		}
	}
	return columns
}

// grow fits a tree to the target at some rows, which it reorders.
func (g *grower) grow(rows []int, target []float64) tree {
	if g.order == nil {
		g.order = g.random.Perm(len(g.columns))
	}
	return g.extend(nil, rows, target, 0)
}

func (g *grower) extend(t tree, rows []int, target []float64, depth int) tree {
	sum, varies := 0.0, false
	for _, i := range rows {
		sum, varies = sum+target[i], varies || target[i] != target[rows[0]]
	}
	split := node{input: leaf}
	if varies && depth < g.maxDepth && len(rows) >= 2*g.minLeaf {
		split = g.bestSplit(rows, target, sum)
	}
	if split.input == leaf {
		return append(t, node{input: leaf, value: float32(sum / (float64(len(rows)) + g.shrink))})
	}
	left, column := 0, g.columns[split.input]
	for k, i := range rows {
		if column[i] <= split.value {
			rows[k], rows[left] = rows[left], i
			left++
		}
	}
	at := len(t)
	t = g.extend(append(t, split), rows[:left], target, depth+1)
	t[at].right = int32(len(t))
	return g.extend(t, rows[left:], target, depth+1)
}

// bestSplit returns the candidate that lowers the squared error most, or a leaf if none can split the rows.
func (g *grower) bestSplit(rows []int, target []float64, sum float64) node {
	best, bestGain := node{input: leaf}, -1.0
	wanted := min(maxCandidates, int(math.Ceil(cmp.Or(g.columnShare, 0.6666)*float64(len(g.order)))))
	for k := 0; k < min(len(g.order), 4*maxCandidates) && wanted > 0; k++ {
		pick := k + g.random.IntN(len(g.order)-k)
		g.order[k], g.order[pick] = g.order[pick], g.order[k]
		column := g.columns[g.order[k]]
		low, high := column[rows[0]], column[rows[0]]
		for _, i := range rows {
			if v := column[i]; v < low {
				low = v
			} else if v > high {
				high = v
			}
		}
		if low == high {
			continue
		}
		tried := false
		for range max(1, g.cuts) {
			cut := low + float32(g.random.Float32()*(high-low))
			if gain, fits := g.gain(column, cut, rows, target, sum); fits {
				if tried = true; gain > bestGain {
					best, bestGain = node{input: int32(g.order[k]), value: cut}, gain
				}
			}
		}
		if tried {
			wanted--
		}
	}
	return best
}

// gain rises as a cut lowers the squared error. A cut fits if it leaves enough rows on each side.
func (g *grower) gain(column []float32, cut float32, rows []int, target []float64, sum float64) (gain float64, fits bool) {
	left, leftSum := 0, 0.0
	for _, i := range rows {
		goesLeft := 0 // as a number, since a branch here could not be predicted
		if column[i] <= cut {
			goesLeft = 1
		}
		left, leftSum = left+goesLeft, leftSum+float64(goesLeft)*target[i]
	}
	right, rightSum := len(rows)-left, sum-leftSum
	return leftSum*leftSum/(float64(left)+g.shrink) + rightSum*rightSum/(float64(right)+g.shrink), min(left, right) >= g.minLeaf
}

// subsample moves count rows, chosen at random, to the front and returns them.
func subsample(rows []int, count int, random *rand.Rand) []int {
	for k := range min(count, len(rows)) {
		pick := k + random.IntN(len(rows)-k)
		rows[k], rows[pick] = rows[pick], rows[k]
	}
	return rows[:min(count, len(rows))]
}

// nodeBytes is a stored node: its input as an int16, then its value as a float32, both little-endian.
const nodeBytes = 6

// MarshalText implements encoding.TextMarshaler.
func (t tree) MarshalText() ([]byte, error) {
	data := make([]byte, 0, nodeBytes*len(t))
	for _, n := range t {
		data = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint16(data, uint16(n.input)), math.Float32bits(n.value))
	}
	return base64.StdEncoding.AppendEncode(nil, data), nil
}

var errTree = errors.New("a tree is malformed")

// UnmarshalText implements encoding.TextUnmarshaler. The order of the nodes gives the right children back.
func (t *tree) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil || len(data)%nodeBytes != 0 {
		return errTree
	}
	nodes := make(tree, len(data)/nodeBytes)
	var waiting []int // splits whose right child is still to come
	for i := range nodes {
		stored := data[i*nodeBytes:]
		nodes[i] = node{input: int32(int16(binary.LittleEndian.Uint16(stored))),
			value: math.Float32frombits(binary.LittleEndian.Uint32(stored[2:]))}
		switch {
		case nodes[i].input != leaf:
			waiting = append(waiting, i)
		case len(waiting) > 0:
			nodes[waiting[len(waiting)-1]].right, waiting = int32(i+1), waiting[:len(waiting)-1]
		case i == len(nodes)-1:
			*t = nodes
			return nil
		default:
			return errTree
		}
	}
	return errTree
}

func validateTrees(trees []tree, inputs int) error {
	for _, t := range trees {
		if len(t) == 0 {
			return errTree
		}
		for _, n := range t {
			if n.input < leaf || int(n.input) >= inputs || !(math.Abs(float64(n.value)) <= math.MaxFloat32) {
				return errTree
			}
		}
	}
	return nil
}
