package tabletext

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestAValueItsSpreadAndThePapersFigureStandTogether(t *testing.T) {
	header, rows := ForReaders(
		strings.Fields("task gap_standardized gap_sd r r_lo r_hi share_% paper_gap paper_best"),
		[][]string{strings.Fields("a 1.234 0.05678 0.85 0.701 0.912 50 1.1 7"), {"b", "", "", "", "", "", "", "", ""}},
		map[string]string{"gap_standardized": "gap"})
	const want = `["task" "gap" "the paper's" "r" "share, %" "paper best"] ` +
		`[["a" "1.234 ± 0.057" "1.1" "0.85 (0.7 to 0.91)" "50" "7"] ["b" "" "" "" "" ""]]`
	if got := fmt.Sprintf("%q %q", header, rows); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAPartNeverBeginsWithThePapersFigure(t *testing.T) {
	for columns := 2; columns < 12; columns++ {
		header := append(slices.Repeat([]string{"ours"}, columns), papers)
		page := HTML("", header, [][]string{slices.Repeat([]string{"0.123456789"}, len(header))})
		last := page[strings.LastIndex(page, "<table"):]
		if strings.Count(last, "ours") < 2 { // the first names the rows
			t.Errorf("with %d columns the paper's stands alone:\n%s", columns, last)
		}
	}
}

func TestAWideTableGivesItsGroupsHeadingsBeforeItIsSplit(t *testing.T) {
	for columns, want := range map[int]int{2: 0, 5: 2} {
		header := append([]string{"task", "solver"}, slices.Repeat([]string{"ours"}, columns)...)
		var rows [][]string
		for _, task := range []string{"Cubic-Step-Hetero", "Cubic-Step-Hetero", "<b>", "<b>"} {
			rows = append(rows, append([]string{task, "EM"}, slices.Repeat([]string{"0.123456789"}, columns)...))
		}
		page := HTML("", header, rows)
		if strings.Count(page, "<table") != 1 || strings.Count(page, "task: ") != want || strings.Contains(page, "<b>") ||
			strings.Count(page, "0.123456789") != 4*columns {
			t.Errorf("with %d columns, want one table and %d headings:\n%s", columns, want, page)
		}
	}
}

func TestANarrowColumnGetsATighterTableOrAnHonestWidth(t *testing.T) {
	header := []string{"dataset", "solver", "oracle bias", "gap"}
	rows := [][]string{{"Cubic-Step-Hetero", "EM", "0.0002211", "102.7"}, {"Cubic-Step-Hetero", "PF-ODE", "6.8", "51410"}}
	wide, wideInches := FitLaTeX(header, rows, 6.5, 8)
	tight, tightInches := FitLaTeX(header, rows, 2, 8)
	_, leastInches := FitLaTeX(header, rows, 1, 8)
	if strings.Count(wide, "Cubic") != 2 || strings.Count(tight, "Cubic") != 1 || wideInches < 2 || tightInches > 2 || leastInches <= 1 {
		t.Errorf("the widths are %.2f, %.2f and %.2f inches:\n%s\n%s", wideInches, tightInches, leastInches, wide, tight)
	}
}
