package chart

import (
	"fmt"
	"strings"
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
	"√", `$\surd$`, "₀", "$_0$", "₁", "$_1$", "₂", "$_2$",
)

// LaTeX returns [Table.Cells] as a tabular that needs no package, with columns of numbers flush right and the title and the note in comments.
// The usual Greek letters become mathematics. Other characters outside ASCII are kept, and may need LuaLaTeX and a font that has them.
func (t Table) LaTeX() string {
	title, header, rows := t.Cells()
	var out strings.Builder
	for _, comment := range []string{title, t.Note} {
		if comment != "" {
			fmt.Fprintf(&out, "%% %s\n", latexText.Replace(comment))
		}
	}
	fmt.Fprintf(&out, "\\begin{tabular}{%s}\n\\hline\n", strings.Join(alignments(len(header), rows, "l", "r"), ""))
	for _, block := range [][][]string{{header}, rows} {
		for _, row := range block {
			for j, cell := range row {
				row[j] = latexText.Replace(cell)
			}
			out.WriteString(strings.Join(row, " & ") + " \\\\\n")
		}
		out.WriteString("\\hline\n")
	}
	return out.String() + "\\end{tabular}\n"
}
