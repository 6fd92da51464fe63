package scoretable

import (
	"context"
	"maps"
	"slices"

	"github.com/varpath/varpath/internal/device"
)

// Sheet is a table over the plane of x and y, one layer for each time. It is made of strips at the nodes of a [Lattice].
// The inputs between two nodes share their strips, which are also quicker to look up than curves.
// Over a root where the score is not straight in x, an input has a strip of its own. So, as in a Table, a value
// depends on the score alone. The audit is at the input itself, and so covers the interpolation in x too.
type Sheet struct {
	device  *device.Device
	lattice Lattice
	layers  map[float64]*layer
	latest  moment
	// curves is memory for fitting.
	curves []Curve
	audit
}

// layer is a sheet at one time.
type layer struct {
	moment
	strips map[patch]*strip
	// straight is indexed by the middle one of three nodes.
	straight map[patch]bool
	rows     []row
}

// patch is one root at one of the device's inputs.
type patch struct{ owner, root int }

// row is an input's blends from the root first on. Those that are wanted and not yet filled are zero.
type row struct {
	first  int
	blends []blend
}

// NewSheet returns an empty sheet for some of the inputs of a device, which also has the lattice's nodes.
func NewSheet(d *device.Device, inputs []int, lattice Lattice, settings Settings) *Sheet {
	return &Sheet{device: d, lattice: lattice, layers: map[float64]*layer{}, audit: newAudit(inputs, settings)}
}

// Failed says that the sheet has given up on its input i.
func (s *Sheet) Failed(i int) bool { return s.failed[i] }

// Bound gives up on input i if its range of y has diverged.
func (s *Sheet) Bound(i int, low, high float64) {
	s.failed[i] = s.failed[i] || !(max(-low, high) <= coreLimit)
}

// Want asks the next Fill for input i's score over a range of y.
func (s *Sheet) Want(t float64, i int, low, high float64) {
	s.Bound(i, low, high)
	if s.failed[i] {
		return
	}
	if s.layers[t] == nil {
		s.latest = s.latest.next(t)
		s.layers[t] = &layer{s.latest, map[patch]*strip{}, map[patch]bool{}, make([]row, len(s.inputs))}
	}
	r, first, end := &s.layers[t].rows[i], stripRoot(low), stripRoot(high)+1
	if r.blends == nil {
		r.first = first
	}
	if first < r.first {
		r.blends = append(make([]blend, r.first-first), r.blends...)
		r.first = first
	}
	r.blends = append(r.blends, make([]blend, max(0, end-r.first-len(r.blends)))...)
}

// Fill tabulates what is wanted.
func (s *Sheet) Fill(ctx context.Context) error {
	for _, l := range s.layers {
		if err := s.share(ctx, l); err != nil {
			return err
		}
		var own []patch
		s.eachEmpty(l, func(i, root int, b *blend) {
			own = l.add(own, patch{s.inputs[i], root})
			b.from = l.strips[patch{s.inputs[i], root}]
			b.to = b.from
		})
		if err := s.tabulate(ctx, l, own); err != nil {
			return err
		}
		for _, p := range own {
			if l.strips[p].bent {
				s.failed[slices.Index(s.inputs, p.owner)] = true
			}
		}
	}
	return nil
}

// share fills the blends that the lattice can serve.
func (s *Sheet) share(ctx context.Context, l *layer) error {
	var fresh []patch
	s.eachEmpty(l, func(i, root int, _ *blend) {
		for _, node := range s.lattice.places[s.inputs[i]].nodes {
			fresh = l.add(fresh, patch{node, root})
		}
	})
	if err := s.tabulate(ctx, l, fresh); err != nil {
		return err
	}
	s.eachEmpty(l, func(i, root int, b *blend) {
		p := s.lattice.places[s.inputs[i]]
		strips := [3]*strip{l.strips[patch{p.nodes[0], root}], l.strips[patch{p.nodes[1], root}], l.strips[patch{p.nodes[2], root}]}
		fits, known := l.straight[patch{p.nodes[1], root}]
		if !known {
			fits = straight(strips, l.t, s.Tolerance*s.slack(root))
			l.straight[patch{p.nodes[1], root}] = fits
		}
		if half := min(int(p.among), 1); fits {
			*b = blend{strips[half], strips[half+1], p.among - float64(half)}
		}
	})
	return nil
}

func (s *Sheet) eachEmpty(l *layer, do func(i, root int, b *blend)) {
	for i, r := range l.rows {
		for n := range r.blends {
			if r.blends[n].from == nil && !s.failed[i] {
				do(i, r.first+n, &r.blends[n])
			}
		}
	}
}

// add gives a patch an empty strip if it has none, and then appends it to a list.
func (l *layer) add(fresh []patch, p patch) []patch {
	if l.strips[p] != nil {
		return fresh
	}
	l.strips[p] = new(strip)
	return append(fresh, p)
}

func (s *Sheet) tabulate(ctx context.Context, l *layer, patches []patch) error {
	s.curves = append(s.curves, make([]Curve, max(0, len(patches)-len(s.curves)))...)
	cells, owners, curves := make([]growing, len(patches)), make([]int, len(patches)), s.curves
	for n, p := range patches {
		cells[n] = growing{cell{low: stripEdge(p.root), high: stripEdge(p.root + 1)}, n, s.Tolerance * s.slack(p.root)}
		owners[n], curves[n].pieces = p.owner, curves[n].pieces[:0]
	}
	if err := fit(ctx, s.device, l.t, cells, owners, curves); err != nil {
		return err
	}
	for n, p := range patches {
		l.strips[p].fill(curves[n].pieces, p.root, l.t, s.Tolerance*s.slack(p.root))
	}
	return nil
}

// Read sets a band to all that has been filled at one time for input i.
func (s *Sheet) Read(b *Band, t float64, i int) {
	b.set(s.layers[t].rows[i].first, s.layers[t].rows[i].blends)
}

// AuditAfter audits and drops the layers that a chain at time t has left behind.
func (s *Sheet) AuditAfter(ctx context.Context, t float64) error {
	for _, time := range slices.Sorted(maps.Keys(s.layers)) {
		if time <= t {
			continue
		}
		l, c := s.layers[time], checks{}
		delete(s.layers, time)
		var roots []int
		for i, r := range l.rows {
			for root := r.first; root < r.first+len(r.blends) && !s.failed[i]; root++ {
				s.addChecks(&c, l.moment, i, stripEdge(root), stripEdge(root+1))
				for len(roots) < len(c.Y) {
					roots = append(roots, root)
				}
			}
		}
		values, err := scoreAt(ctx, s.device, time, c.Points)
		if err != nil {
			return err
		}
		for n, value := range values {
			r := l.rows[c.places[n]]
			b := r.blends[roots[n]-r.first]
			cell, rest := position(roots[n], c.Y[n])
			miss := b.node(cell) + rest*(b.node(cell+1)-b.node(cell)) - value
			s.judge(c.places[n], time, value, miss/s.slack(roots[n]), l.gap, len(r.blends))
		}
	}
	return nil
}
