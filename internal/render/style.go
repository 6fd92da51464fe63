package render

import (
	"cmp"
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

func faint(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

// The hues are from Okabe and Ito's and Paul Tol's colour-blind-safe sets.
var (
	blue, orange, green  = rgb(0x0072B2), rgb(0xE69F00), rgb(0x009E73)
	sky, pink, vermilion = rgb(0x56B4E9), rgb(0xCC79A7), rgb(0xD55E00)
	wine, olive, indigo  = rgb(0x882255), rgb(0x999933), rgb(0x332288)
	black, ink, grey     = rgb(0x000000), rgb(0x222222), rgb(0x888888)
	slate, gridGrey      = rgb(0x55606E), rgb(0xEBEBEB)
	spareColours         = []color.NRGBA{blue, vermilion, green, pink, indigo, orange, sky, wine, olive, grey}
	markers              = []draw.GlyphDrawer{
		draw.CircleGlyph{}, draw.PyramidGlyph{}, draw.BoxGlyph{}, draw.CrossGlyph{},
		draw.RingGlyph{}, draw.TriangleGlyph{}, draw.SquareGlyph{}, draw.PlusGlyph{},
	}
	dashPatterns   = [][]vg.Length{{5, 2.5}, {1.5, 2}, {7, 2, 1.5, 2}, {11, 3}, {6, 2, 1.5, 2, 1.5, 2}}
	referenceNames = []string{"truth", "oracle"}
)

// style is the look of one name.
type style struct {
	colour color.NRGBA
	width  vg.Length
	dashes []vg.Length
	marker draw.GlyphDrawer
}

func (s style) line() draw.LineStyle {
	return draw.LineStyle{Color: s.colour, Width: s.width, Dashes: s.dashes}
}

func (s style) glyph() draw.GlyphStyle {
	return draw.GlyphStyle{Color: s.colour, Radius: 1.5 + 0.8*s.width, Shape: s.marker}
}

const lineWidth = 1.5

type namedStyle struct {
	name string
	style
}

// fixedStyles is also the order of the series in ready-made charts. EM and ExpInt nearly coincide,
// so EM is wide and ExpInt narrow, and narrower lines are painted last.
var fixedStyles = []namedStyle{
	{"EM", style{blue, 2.8, nil, markers[0]}},
	{"ExpInt", style{orange, 1.2, nil, markers[1]}},
	{"PF-ODE", style{green, 1.8, nil, markers[2]}},
	{"DDPM", style{sky, 2, nil, markers[4]}},
	{"DDIM", style{pink, lineWidth, nil, markers[5]}},
	{"DPM-2", style{vermilion, 1.3, nil, markers[6]}},
	{"MC Dropout", style{wine, lineWidth, nil, markers[3]}},
	{"DeepHetero", style{olive, lineWidth, nil, markers[7]}},
	{"transport", style{indigo, 2, nil, markers[0]}},
	{"injection", style{sky, 2.4, nil, markers[1]}},
	{"remainder", style{vermilion, lineWidth, nil, markers[2]}},
	{"residual", style{slate, 1.2, dashPatterns[1], markers[3]}},
	{"data", style{slate, 1.2, nil, markers[0]}},
}

// fixedIndex returns the name's place in fixedStyles, or -1.
func fixedIndex(name string) int {
	return slices.IndexFunc(fixedStyles, func(s namedStyle) bool { return strings.EqualFold(s.name, name) })
}

// CompareNames puts the solvers in their usual order, each before its variants, and then the other names.
func CompareNames(a, b string) int {
	// As an unsigned number, the -1 of an unknown name comes last.
	rank := func(name string) uint { return uint(fixedIndex(baseName(name))) }
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}

// baseName turns "EM (exact)" into "EM".
func baseName(name string) string {
	if base, _, found := strings.Cut(name, " ("); found && base != "" && strings.HasSuffix(name, ")") {
		return base
	}
	return name
}

// series is a name as the whole figure uses it.
type series struct {
	name   string
	kinds  []Kind
	dotted bool // it has too many points for markers
	style
}

func (s series) has(kinds ...Kind) bool {
	return slices.ContainsFunc(kinds, func(k Kind) bool { return slices.Contains(s.kinds, k) })
}

func (s series) isReference() bool {
	return s.has(Reference) || slices.Contains(referenceNames, strings.ToLower(baseName(s.name)))
}

// styleSeries lists the names in order of appearance and gives each one look for all panels.
func styleSeries(panels []Panel) []series {
	all := collectSeries(panels)
	spare := slices.Clone(spareColours)
	for _, s := range all {
		if i := fixedIndex(baseName(s.name)); i >= 0 {
			spare = slices.DeleteFunc(spare, func(c color.NRGBA) bool { return c == fixedStyles[i].colour })
		}
	}
	bases, variants := map[string]style{}, map[string]int{}
	references, rules := 0, 0
	for i := range all {
		s, base := &all[i], baseName(all[i].name)
		switch {
		case s.name == "":
			s.style = style{slate, lineWidth, nil, markers[0]}
		case s.isReference():
			s.style = referenceStyle(references)
			references++
		case len(s.kinds) == 1 && s.has(Rule):
			s.style = ruleStyle(rules + 1)
			rules++
		default:
			if fixed := fixedIndex(base); fixed >= 0 {
				s.style = fixedStyles[fixed].style
			} else {
				if !slices.ContainsFunc(all, func(other series) bool { return other.name == base }) {
					base = s.name // There is nothing for it to be a variant of.
				}
				if _, seen := bases[base]; !seen {
					bases[base] = spareStyle(spare, len(bases))
				}
				s.style = bases[base]
			}
			if base != s.name {
				n := variants[base]
				s.dashes, s.marker = dashPatterns[n%len(dashPatterns)], markers[(4+n)%len(markers)]
				s.width = min(s.width, 1.8)
				variants[base]++
			}
		}
	}
	return all
}

func collectSeries(panels []Panel) (all []series) {
	for _, p := range panels {
		for _, l := range p.Layers {
			i := slices.IndexFunc(all, func(s series) bool { return s.name == l.Name })
			if i < 0 {
				i, all = len(all), append(all, series{name: l.Name})
			}
			if (l.Kind == Points || l.Kind == Marked) && len(l.X) > manyPoints {
				all[i].dotted = true
			}
			if !all[i].has(l.Kind) {
				all[i].kinds = append(all[i].kinds, l.Kind)
			}
		}
	}
	return all
}

func referenceStyle(n int) style {
	return style{black, 1.1, dashPatterns[n%len(dashPatterns)], markers[(3+n)%len(markers)]}
}

// ruleStyle is solid for unnamed rules, which are number 0, and dashed for the others.
func ruleStyle(n int) style {
	if n == 0 {
		return style{colour: grey, width: 0.7}
	}
	return style{colour: slate, width: 1, dashes: dashPatterns[n%len(dashPatterns)]}
}

// spareStyle is the n-th look without a fixed name. When the colours run out they return dashed.
func spareStyle(colours []color.NRGBA, n int) style {
	if len(colours) == 0 {
		colours = []color.NRGBA{slate}
	}
	s := style{colours[n%len(colours)], lineWidth, nil, markers[n%len(markers)]}
	if round := n / len(colours); round > 0 {
		s.dashes = dashPatterns[(round-1)%len(dashPatterns)]
	}
	return s
}
