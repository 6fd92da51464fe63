package chart_test

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/chart"
)

func TestAColumnHasItsWidthInEveryFormatAndKeepsItsText(t *testing.T) {
	const title = "a_b & <c> 5%"
	panel := chart.New(title, "x", "y").Points("p", []float64{0, 1}, []float64{0, 1})
	f := chart.Grid(4, panel, panel, panel, panel).Size(12, 3).Column(3.25, 7)
	var svg struct {
		Width string   `xml:"width,attr"`
		Texts []string `xml:"g>g>text"`
	}
	if data, err := f.SVG(); err != nil || xml.Unmarshal(data, &svg) != nil || svg.Width != "234pt" || !slices.Contains(svg.Texts, title) {
		t.Errorf("the SVG has %+v: %v", svg, err)
	}
	if data, err := f.PDF(); err != nil || !bytes.Contains(data, []byte("/MediaBox [0 0 234.00 ")) {
		t.Errorf("the PDF is not 234 points wide: %v", err)
	}
	data, err := f.PNG()
	if size, _ := png.DecodeConfig(bytes.NewReader(data)); err != nil || size.Width < 465 || size.Width > 471 {
		t.Errorf("the PNG is %d pixels wide, want 3.25 × 144: %v", size.Width, err)
	}
	if _, err := panel.Column(1, 30).SVG(); err == nil {
		t.Error("type of 30 points fitted one inch")
	}
}

func TestAFigureThatIsTooTallIsArrangedToFitAndAShortOneIsLeft(t *testing.T) {
	panel := chart.New("", "x", "y").Points("p", []float64{0, 1}, []float64{0, 1})
	height := func(f *chart.Figure) float64 {
		data, err := f.PNG()
		if err != nil {
			t.Fatal(err)
		}
		size, _ := png.DecodeConfig(bytes.NewReader(data))
		return float64(size.Height) / 144
	}
	slide := func() *chart.Figure { return chart.Grid(2, panel, panel, panel, panel).Column(12, 12) }
	// Two rows would leave no room for the data in 2 inches.
	if natural, fitted := height(slide()), height(slide().MaxHeight(2)); natural < 5 || fitted < 1.98 || fitted > 2.02 ||
		height(slide().MaxHeight(30)) != natural {
		t.Errorf("the figure is %g inches tall, and %g when held to 2", natural, fitted)
	}
}

func TestTextStaysTextInLaTeX(t *testing.T) {
	got := chart.Table{Header: []string{"a_b", "R&D % σ"}, Rows: [][]any{{`[\input{x}$`, 1.5}}}.LaTeX()
	want := []string{`\begin{tabular}{lr}`, `\hline`, `a\_b & R\&D \% $\sigma$ \\`, `\hline`,
		`{[}\textbackslash{}input\{x\}\$ & 1.5 \\`, `\hline`, `\end{tabular}`, ""}
	if got != strings.Join(want, "\n") {
		t.Errorf("got\n%s", got)
	}
}
