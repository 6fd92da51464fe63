package chart

import (
	"math"
	"strings"
	"testing"
)

func TestCSVKeepsTextAsText(t *testing.T) {
	rows := [][]any{{" @a,b", -1.23456789}, {"-1+2", 1234567}, {nil, 51574.94}}
	got, err := Table{Header: []string{"=name", "value"}, Rows: rows}.CSV()
	if want := "'=name,value\n\"' @a,b\",-1.23457\n'-1+2,1234567\n,51574.9\n"; string(got) != want || err != nil {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
	for _, row := range [][]any{{math.NaN()}, {1, 2}} {
		if _, err := (Table{Header: []string{"a"}, Rows: [][]any{row}}).CSV(); err == nil {
			t.Errorf("accepted the row %v", row)
		}
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	got := Table{Header: []string{"|G|"}, Rows: [][]any{{"<b>\n*", 1}}}.Markdown()
	if !strings.Contains(got, `\|G\|`) || !strings.Contains(got, `| &lt;b&gt; \* | 1 |`) {
		t.Error(got)
	}
}
