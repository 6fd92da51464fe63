package tabletext

import (
	"fmt"
	"strings"
	"unicode"
)

// Brackets and stars are in braces because the \\ before a row would take them as its own arguments.
var latexText = strings.NewReplacer(
	`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "_", `\_`, "%", `\%`, "&", `\&`, "#", `\#`, "$", `\$`,
	"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
	"[", "{[}", "*", "{*}", "--", "-{}-", "\n", " ", "\r", " ",
	// TeX's text fonts lack the field's symbols.
	"α", `$\alpha$`, "β", `$\beta$`, "γ", `$\gamma$`, "δ", `$\delta$`, "ε", `$\varepsilon$`, "ζ", `$\zeta$`,
	"η", `$\eta$`, "θ", `$\theta$`, "ϑ", `$\vartheta$`, "λ", `$\lambda$`, "μ", `$\mu$`, "ξ", `$\xi$`,
	"π", `$\pi$`, "ρ", `$\rho$`, "σ", `$\sigma$`, "τ", `$\tau$`, "φ", `$\varphi$`, "Δ", `$\Delta$`,
	"Π", `$\Pi$`, "Σ", `$\Sigma$`, "Φ", `$\Phi$`, "−", "$-$", "≤", `$\le$`, "≥", `$\ge$`,
	"√", `$\surd$`, "₀", "$_0$", "₁", "$_1$", "₂", "$_2$", "±", `$\pm$`,
)

// Comment returns a line of LaTeX that prints nothing, or "" for no text.
func Comment(text string) string {
	if text == "" {
		return ""
	}
	return "% " + latexText.Replace(text) + "\n"
}

// LaTeX returns a tabular that needs no package, with columns of numbers flush right.
func LaTeX(header []string, rows [][]string) string {
	return layout{header: header, rows: rows}.tabular()
}

// layout is a tabular, and the ways in which it saves room.
type layout struct {
	header []string
	rows   [][]string
	// stacked puts each word of a heading on a line of its own.
	stacked bool
	// groups holds, by row, a first cell that has moved to a line of its own above the rows that share it.
	groups map[int]string
}

func (l layout) tabular() string {
	var out strings.Builder
	writeRow := func(row []string, stacked bool) {
		cells := make([]string, len(row))
		for j, cell := range row {
			cells[j] = latexText.Replace(cell)
			if stacked && strings.Contains(cell, " ") {
				cells[j] = `\shortstack{\strut ` + strings.ReplaceAll(cells[j], " ", `\\`) + `}`
			}
		}
		out.WriteString(strings.Join(cells, " & ") + " \\\\\n")
	}
	fmt.Fprintf(&out, "\\begin{tabular}{%s}\n\\hline\n", strings.Join(Alignments(len(l.header), l.rows, "l", "r"), ""))
	writeRow(l.header, l.stacked)
	out.WriteString("\\hline\n")
	for i, row := range l.rows {
		if group, begins := l.groups[i]; begins {
			fmt.Fprintf(&out, "\\multicolumn{%d}{l}{\\itshape %s} \\\\\n", len(row), latexText.Replace(group))
		}
		writeRow(row, false)
	}
	return out.String() + "\\hline\n\\end{tabular}\n"
}

// grouped moves the first column onto lines of its own, if rows share its cells.
func (l layout) grouped() layout {
	groups := map[int]string{}
	var rest [][]string
	for i, row := range l.rows {
		if i == 0 || row[0] != l.rows[i-1][0] {
			groups[i] = row[0]
		}
		rest = append(rest, row[1:])
	}
	if len(groups) == len(l.rows) || len(l.header) < 3 {
		return l
	}
	return layout{l.header[1:], rest, l.stacked, groups}
}

// ems estimates the width of some text in Computer Modern. It errs on the wide side, as the small sizes of that face do.
func ems(text string) (width float64) {
	for _, r := range text {
		switch {
		case strings.ContainsRune(" .,-()'ijlft", r):
			width += 0.37
		case unicode.IsUpper(r) || strings.ContainsRune("mw%±", r):
			width += 0.82
		default:
			width += 0.54
		}
	}
	return width
}

// columnPadding is LaTeX's \tabcolsep, in points. Each column has it on both sides.
const columnPadding = 3

func (l layout) inches(fontSize float64) (width float64) {
	for j, heading := range l.header {
		texts := []string{heading}
		if l.stacked {
			texts = strings.Fields(heading)
		}
		for _, row := range l.rows {
			texts = append(texts, row[j])
		}
		widest := 0.0
		for _, text := range texts {
			widest = max(widest, ems(text))
		}
		width += widest*fontSize + 2*columnPadding
	}
	return width / 72.27
}

// FitLaTeX is [LaTeX] in type of a given size, for a column some inches wide. If need be it stacks the words of the headings,
// and then moves the first column onto lines of its own. It returns the width that is left, which may still be too much.
func FitLaTeX(header []string, rows [][]string, width, fontSize float64) (text string, needed float64) {
	l := layout{header: header, rows: rows}
	l.stacked = l.inches(fontSize) > width
	if l.inches(fontSize) > width {
		l = l.grouped()
	}
	return fmt.Sprintf("{\\fontsize{%g}{%.3g}\\selectfont\\setlength{\\tabcolsep}{%dpt}%%\n%s}\n",
		fontSize, 1.25*fontSize, columnPadding, strings.TrimSuffix(l.tabular(), "\n")), l.inches(fontSize)
}
