package fitreport

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/regress"
)

// Only the mostGroups largest are listed.
const mostGroups = 30

// widthThirds names each row's third by the width of its interval.
func widthThirds(s regress.Scores) []string {
	n := len(s.Rows)
	order, groups := make([]int, n), make([]string, n)
	floats.ArgsortStable(floats.SubTo(make([]float64, n), s.High, s.Low), order)
	for rank, i := range order {
		groups[i] = []string{"1, narrowest", "2, middle", "3, widest"}[3*rank/n]
	}
	return groups
}

// coverageLines gives each group's coverage with Wilson's interval, which takes its rows to be independent.
func coverageLines(s regress.Scores, groups []string) string {
	rows, covered := map[string]float64{}, map[string]float64{}
	for i, group := range groups {
		rows[group]++
		if s.Low[i] <= s.Observed[i] && s.Observed[i] <= s.High[i] {
			covered[group]++
		}
	}
	names := slices.Sorted(maps.Keys(rows))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rows[b], rows[a]) })
	var lines strings.Builder
	for _, name := range slices.Sorted(slices.Values(names[:min(len(names), mostGroups)])) {
		const z = 1.96
		n, k := rows[name], covered[name]
		centre, half := (k+z*z/2)/(n+z*z), z*math.Sqrt(k*(n-k)/n+z*z/4)/(n+z*z)
		fmt.Fprintf(&lines, "  %-14s %.3f (%.3f to %.3f) on %.0f rows\n", name, k/n, max(0, centre-half), centre+half, n)
	}
	if len(names) > mostGroups {
		fmt.Fprintf(&lines, "  and %d smaller groups\n", len(names)-mostGroups)
	}
	return lines.String()
}
