package explorer

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
)

// Network is a network of package scorenet, for one input and one response.
type Network struct {
	Width, Depth, Frequencies int
	Head                      process.Head
	// Weights are little-endian float32, in the order of scorenet's layout.
	Weights []byte
}

// Lanes must divide a network's width: that many of its sums are made side by side.
const Lanes = 32

// layer is an affine map. Its weights have a row for each input.
type layer struct{ weight, bias []float32 }

// forward is scorenet's forward pass in plain Go. The tests hold it to the graph for every shipped network.
type forward struct {
	Network
	tEncoder, xEncoder           layer
	tBlock, xBlock, productBlock []float32
	firstBias                    []float32
	trunk                        []layer
	output                       layer
	// The y block is piecewise linear in y: pieces[i] holds its slopes and then its intercepts, between knots[i−1] and knots[i].
	knots  []float32
	pieces [][]float32

	// Working memory.
	hidden, next []float32
	on           []term
}

func newForward(n Network) (*forward, error) {
	if _, _, err := n.Head.Target(1, 1); err != nil {
		return nil, err
	}
	w := n.Width
	size := (2*n.Frequencies+7)*w + 4*w*w + (n.Depth-1)*(w+1)*w + 1
	if w < 1 || w%Lanes != 0 || n.Depth < 1 || n.Frequencies < 1 || len(n.Weights) != 4*size {
		return nil, errors.New("its weights do not fit its sizes, or its width is no multiple of 32")
	}
	rest := make([]float32, size)
	for i := range rest {
		rest[i] = math.Float32frombits(binary.LittleEndian.Uint32(n.Weights[4*i:]))
	}
	take := func(count int) []float32 {
		part := rest[:count]
		rest = rest[count:]
		return part
	}

	f := &forward{Network: n, hidden: make([]float32, w), next: make([]float32, w), on: make([]term, w)}
	f.Weights = nil
	f.tEncoder = layer{take(2 * n.Frequencies * w), take(w)}
	f.xEncoder = layer{take(w), take(w)}
	yEncoder := layer{take(w), take(w)}
	f.tBlock = take(w * w)
	f.xBlock = take(w * w)
	yBlock := take(w * w)
	f.productBlock = take(w * w)
	f.firstBias = take(w)
	for range n.Depth - 1 {
		f.trunk = append(f.trunk, layer{take(w * w), take(w)})
	}
	f.output = layer{take(w), take(1)}
	f.cutIntoPieces(yEncoder, yBlock)
	return f, nil
}

// cutIntoPieces sweeps y upwards. Each unit of the encoder switches once, and adds or removes its line.
func (f *forward) cutIntoPieces(encoder layer, block []float32) {
	slopes := make([]float32, f.Width)
	intercepts := make([]float32, f.Width)
	add := func(unit int, sign float32) {
		for j, weight := range block[unit*f.Width:][:f.Width] {
			slopes[j] += sign * encoder.weight[unit] * weight
			intercepts[j] += sign * encoder.bias[unit] * weight
		}
	}
	var switching []int
	for unit, slope := range encoder.weight {
		if slope < 0 || slope == 0 && encoder.bias[unit] > 0 {
			add(unit, 1) // it is on far to the left
		}
		if slope != 0 {
			switching = append(switching, unit)
		}
	}
	knot := func(unit int) float32 { return -encoder.bias[unit] / encoder.weight[unit] }
	slices.SortFunc(switching, func(a, b int) int { return cmp.Compare(knot(a), knot(b)) })
	for _, unit := range switching {
		f.knots = append(f.knots, knot(unit))
		f.pieces = append(f.pieces, slices.Concat(slopes, intercepts))
		add(unit, float32(math.Copysign(1, float64(encoder.weight[unit]))))
	}
	f.pieces = append(f.pieces, slices.Concat(slopes, intercepts))
}

// at returns the score as a function of y, at a standardized input and a time.
func (f *forward) at(x, t float64) func(y float64) float64 {
	a, noise := ou.Decay(t), ou.NoiseSD(t)
	var features []term
	for i := range f.Frequencies {
		sin, cos := math.Sincos(math.Ldexp(math.Log(noise), i))
		features = append(features, termOf(float32(sin), i, f.Width))
		features = append(features, termOf(float32(cos), f.Frequencies+i, f.Width))
	}
	ht := make([]float32, f.Width)
	addRows(ht, f.tEncoder.bias, f.tEncoder.weight, features)
	hx := make([]float32, f.Width)
	product := make([]float32, f.Width)
	for j := range hx {
		hx[j] = float32(x)*f.xEncoder.weight[j] + f.xEncoder.bias[j]
		if ht[j] > 0 && hx[j] > 0 {
			product[j] = ht[j] * hx[j]
		}
	}
	shared := make([]float32, f.Width)
	f.apply(shared, ht, f.tBlock, f.firstBias)
	f.apply(shared, hx, f.xBlock, shared)
	f.apply(shared, product, f.productBlock, shared)

	// y = a·Y₀ + ϑ·Z and output = p·Y₀ + q·Z are two equations for Z, and the score is −Z/ϑ.
	p, q, _ := f.Head.Target(a, noise) // newForward has seen the head
	return func(y float64) float64 {
		z := (a*f.head(shared, float32(y)) - p*y) / (a*q - noise*p)
		return -z / noise
	}
}

// head returns the network's output, given the part of its first layer that does not depend on y.
func (f *forward) head(shared []float32, y float32) float64 {
	place, _ := slices.BinarySearch(f.knots, y)
	h, next := f.hidden, f.next
	addRows(h, shared, f.pieces[place], []term{termOf(y, 0, f.Width), termOf(1, 1, f.Width)})
	for _, l := range f.trunk {
		f.apply(next, h, l.weight, l.bias)
		h, next = next, h
	}
	output := f.output.bias[0]
	for j, value := range h {
		if value > 0 {
			output += value * f.output.weight[j]
		}
	}
	return float64(output)
}
