package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Distances, in points.
const (
	gap        vg.Length = 4
	tickLength vg.Length = 3
	tickRoom             = tickLength + 2.5
)

var (
	frameStyle = draw.LineStyle{Color: slate, Width: 0.6}
	gridStyle  = draw.LineStyle{Color: gridGrey, Width: 0.5}
)

// frame is a panel ready to draw. Gonum draws the data; the axes are drawn here,
// because its own place the data area differently in each panel.
type frame struct {
	plot                  *plot.Plot
	title, xLabel, yLabel block
	xTicks, yTicks        []plot.Tick
	categoryWidth         vg.Length // zero unless the panel has bars
	heat                  *Heat
}

// newFrame prepares a panel for a cell of about the given size.
func newFrame(p painter, cell vg.Point) (*frame, error) {
	plt, err := p.newPlot()
	if err != nil {
		return nil, err
	}
	f := &frame{
		plot:   plt,
		xTicks: visibleTicks(plt.X), yTicks: visibleTicks(plt.Y),
		yLabel: wrap(plt.Y.Label.Text, labelSize, cell.Y-35),
	}
	if i := p.HeatIndex(); i >= 0 {
		f.heat = p.Layers[i].Heat
	}
	width := cell.X - f.left() - f.right(cell.Y)
	f.title, f.xLabel = wrap(plt.Title.Text, titleSize, width+20), wrap(plt.X.Label.Text, labelSize, width+20)
	if categories, _ := p.bars(); len(categories) > 0 {
		f.categoryWidth = max(width/vg.Length(len(categories))-gap, 1)
	}
	plt.Title.Text, plt.X.Label.Text, plt.Y.Label.Text = "", "", ""
	plt.X.Padding, plt.Y.Padding, plt.BackgroundColor = 0, 0, nil
	plt.HideAxes()
	plt.X.Color, plt.Y.Color = faint(black, 0), faint(black, 0) // In a PDF, a line of no width is still a hairline.
	return f, nil
}

func (p painter) newPlot() (*plot.Plot, error) {
	if len(p.Layers) == 0 && len(p.Edits) == 0 {
		return nil, errors.New("there is nothing to draw")
	}
	var xs, ys, flushX, flushY []float64
	for _, l := range p.Layers {
		if l.Kind == HeatMap {
			flushX = append(flushX, l.X...)
		} else {
			xs = append(xs, l.X...)
		}
	}
	for _, l := range slices.Concat(p.Layers, p.peers) {
		switch l.Kind {
		case HeatMap:
			flushY = append(flushY, l.Y...)
		case Bars, Histogram:
			ys, flushY = append(ys, l.Y...), append(flushY, 0)
		default:
			ys = append(append(ys, l.Y...), l.Upper...)
		}
	}
	categories, _ := p.bars()
	if len(categories) > 0 {
		if p.X.Log {
			return nil, errors.New("bars cannot stand on a logarithmic x axis")
		}
		flushX = append(flushX, -0.5, float64(len(categories))-0.5)
		if lo, _ := p.Y.extent(ys); p.Y.Log && slices.ContainsFunc(ys, p.Y.shows) {
			flushY = append(flushY, decadeBelow(lo))
		}
	}

	plt := plot.New()
	plt.Title.Text = p.Title
	plt.Legend.TextStyle.Font = face(tickSize).Font
	plt.Legend.TextStyle.Handler = text.Plain{Fonts: font.NewCache(font.Collection{*face(tickSize)})}
	plt.Add(p)
	if err := p.X.configure(&plt.X, xs, flushX); err != nil {
		return nil, fmt.Errorf("x axis: %w", err)
	}
	if err := p.Y.configure(&plt.Y, ys, flushY); err != nil {
		return nil, fmt.Errorf("y axis: %w", err)
	}
	if len(categories) > 0 {
		var ticks plot.ConstantTicks
		for i, category := range categories {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: category})
		}
		plt.X.Tick.Marker = ticks
	}
	for _, edit := range p.Edits {
		edit(plt)
	}
	return plt, cmp.Or(CheckRange("the x axis", plt.X.Min, plt.X.Max), CheckRange("the y axis", plt.Y.Min, plt.Y.Max))
}

func visibleTicks(a plot.Axis) []plot.Tick {
	return slices.DeleteFunc(slices.Clone(a.Tick.Marker.Ticks(a.Min, a.Max)), func(t plot.Tick) bool {
		at := a.Norm(t.Value)
		return !(at > -1e-6 && at < 1+1e-6)
	})
}

func labelsWidth(ticks []plot.Tick) (w vg.Length) {
	for _, t := range ticks {
		w = max(w, oneLine(t.Label, tickSize).width())
	}
	return w
}

// xTickLabel wraps a category to its slot, shrinking it first if a word would otherwise break.
func (f *frame) xTickLabel(t plot.Tick) block {
	if f.categoryWidth == 0 {
		return oneLine(t.Label, tickSize)
	}
	size := tickSize
	for _, other := range f.xTicks {
		for word := range strings.FieldsSeq(other.Label) {
			size = min(size, 0.99*tickSize*f.categoryWidth/oneLine(word, tickSize).width())
		}
	}
	return wrap(t.Label, max(size, 6), f.categoryWidth)
}

// left, right, top and bottom are the room needed around the data area.

func (f *frame) left() vg.Length { return f.yLabel.height() + gap + labelsWidth(f.yTicks) + tickRoom }

func (f *frame) right(cellHeight vg.Length) vg.Length {
	if f.heat != nil {
		return f.heat.barRoom(cellHeight-60) + gap
	}
	return 15
}

func (f *frame) top() vg.Length { return f.title.height() + gap }

func (f *frame) bottom() vg.Length { return f.xTicksHeight() + gap/2 + f.xLabel.height() }

func (f *frame) xTicksHeight() (h vg.Length) {
	for _, t := range f.xTicks {
		h = max(h, f.xTickLabel(t).height())
	}
	return h + tickRoom
}

// draw fills the data area c and decorates around it. The y labels of a column line up
// at its left margin, unless that would strand one far from its axis.
func (f *frame) draw(area draw.Canvas, leftMargin vg.Length) {
	c := f.plot.DataCanvas(area)
	toX, toY := f.plot.Transforms(&c)
	stride, labelled := f.xLabelStride(toX), 0
	for _, t := range f.xTicks {
		x := toX(t.Value)
		if t.IsMinor() {
			c.StrokeLine2(frameStyle, x, c.Min.Y, x, c.Min.Y-tickLength/2)
			continue
		}
		c.StrokeLine2(frameStyle, x, c.Min.Y, x, c.Min.Y-tickLength)
		if f.categoryWidth == 0 {
			c.StrokeLine2(gridStyle, x, c.Min.Y, x, c.Max.Y)
		}
		if labelled%stride == 0 {
			f.xTickLabel(t).draw(c, x, c.Min.Y-tickRoom+1, centred)
		}
		labelled++
	}
	for _, t := range f.yTicks {
		y := toY(t.Value)
		if t.IsMinor() {
			c.StrokeLine2(frameStyle, c.Min.X, y, c.Min.X-tickLength/2, y)
			continue
		}
		c.StrokeLine2(frameStyle, c.Min.X, y, c.Min.X-tickLength, y)
		c.StrokeLine2(gridStyle, c.Min.X, y, c.Max.X, y)
		label := oneLine(t.Label, tickSize)
		label.draw(c, c.Min.X-tickRoom, y+label.height()/2, flushRight)
	}
	f.plot.Draw(area)
	c.StrokeLines(frameStyle, []vg.Point{{X: c.Min.X, Y: c.Max.Y}, c.Min, {X: c.Max.X, Y: c.Min.Y}})

	f.title.draw(c, c.Center().X, area.Max.Y+f.top(), centred)
	f.xLabel.draw(c, c.Center().X, area.Min.Y-f.xTicksHeight()-gap/2, centred)
	f.yLabel.drawUpward(c, area.Min.X-min(leftMargin, f.left()+12), c.Center().Y)
	if f.heat != nil {
		f.heat.drawBar(area)
	}
}

// xLabelStride is 1 if all the x labels fit side by side, 2 if every second one does, and so on.
func (f *frame) xLabelStride(toX func(float64) vg.Length) int {
	major := slices.DeleteFunc(slices.Clone(f.xTicks), plot.Tick.IsMinor)
	stride := 1
	for i := 1; i < len(major) && f.categoryWidth == 0; {
		a, b := major[i-stride], major[i]
		distance := toX(b.Value) - toX(a.Value)
		if max(distance, -distance) < (f.xTickLabel(a).width()+f.xTickLabel(b).width())/2+gap {
			stride++
			i = 0
		}
		i += stride
	}
	return stride
}
