package regress

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/varpath/varpath/internal/pipeline"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/progress"
)

// A held-out error is honest only if the row is as new to the learners as later rows will be. So rows that
// give each other away are held out together.

// minGroups is one for each fold, and timeBlocks the number of stretches that time is cut into.
const minGroups, timeBlocks = 5, 20

// number gives equal keys one number, from 0, and an empty key a number of its own.
func number(keys []string) (groups []int, count int) {
	known := map[string]int{}
	for _, key := range keys {
		group, seen := known[key]
		if !seen || key == "" {
			group, known[key], count = count, count, count+1
		}
		groups = append(groups, group)
	}
	return groups, count
}

var subjectName = regexp.MustCompile(`(?i:(^|[^\pL])(id|subj|subject|patient|participant|person|individual|user|customer|student|` +
	`animal|household|player|device|donor|speaker)(id|no|nr)?(.?(number|no|nr|name|code))?$)|\p{Ll}I[dD]$`)

// subjectColumn returns the column that seems to name subjects with several rows each, or "". It goes by the name,
// and else takes text with many values and few rows for each. A column that an option mentions is left alone.
func subjectColumn(t *table.Table, s Settings) (best string) {
	bestRank := 0
	for _, name := range t.Names() {
		if t.Mentioned(name, append(slices.Clip(s.Targets), s.Weight)...) || len(t.Names()) <= len(s.Targets)+1 {
			continue
		}
		keys, _ := t.Keys(name) // the name is the table's own
		filled := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key == "" })
		_, subjects := number(filled)
		if subjects < 8 || 2*len(filled) < 3*subjects || 2*len(filled) < len(keys) {
			continue
		}
		rank := 0
		if subjectName.MatchString(name) && !slices.ContainsFunc(filled, func(key string) bool { return strings.Contains(key, ".") }) {
			rank = len(keys) + subjects
		} else if subjects >= 20 && len(filled) <= 30*subjects && t.IsText(name) {
			rank = subjects
		}
		if rank > bestRank {
			best, bestRank = name, rank
		}
	}
	return best
}

// bySubject returns the column's own name.
func bySubject(ctx context.Context, t *table.Table, rows []int, column string, training *pipeline.Training) (string, error) {
	keys, err := t.Keys(column)
	if err != nil {
		return "", err
	}
	training.Subjects, column = pick(keys, rows), t.Name(column)
	var count int
	if training.Group, count = number(training.Subjects); count < minGroups {
		return "", fmt.Errorf("the column %q has %d groups, and holding some out needs %d: leave it as a category", column, count,
			minGroups)
	}
	progress.Notify(ctx, fmt.Sprintf("The column %q names %d subjects, and each one's rows are held out together. A new subject gets "+
		"the interval that this supports, and a known one a narrower one. The keep option would make it a plain category.", column, count))
	return column, nil
}

func byTime(ctx context.Context, t *table.Table, schema *table.Schema, column string, training *pipeline.Training) error {
	column = t.Name(column)
	j := slices.IndexFunc(schema.Features(), func(f table.Feature) bool { return f.Name == column })
	if j < 0 {
		return fmt.Errorf("the time column %q must hold dates or numbers that vary", column)
	}
	times := dataset.Column(training.X, j)
	distinct := slices.Compact(slices.Sorted(slices.Values(times)))
	if len(distinct) < minGroups {
		return fmt.Errorf("the time column %q has %d values, and holding some out needs %d", column, len(distinct), minGroups)
	}
	for _, time := range times {
		rank, _ := slices.BinarySearch(distinct, time)
		training.Group = append(training.Group, rank*min(timeBlocks, len(distinct))/len(distinct))
	}
	training.InOrder = true
	progress.Notify(ctx,
		fmt.Sprintf("Rows are held out in stretches of %q, and the intervals are at least as wide as the latest fifth needs.", column))
	return nil
}

// byRepeats groups the rows that are copies of each other. It says whether equal inputs nearly always bring equal targets,
// so that a later row with those inputs can be taken for one more copy.
func byRepeats(ctx context.Context, training *pipeline.Training) bool {
	var inputs, whole, targets []string
	for i, x := range training.X {
		inputs, targets = append(inputs, pipeline.Fingerprint(x)), append(targets, pipeline.Fingerprint(training.Y[i]))
		whole = append(whole, inputs[i]+targets[i])
	}
	byInputs, different := number(inputs)
	byRow, rows := number(whole)
	_, values := number(targets)
	n := len(inputs)
	// Where inputs and targets have few values, rows are equal by chance, and their counts are the data.
	telling := 10*(n-rows) >= 9*(n-different) && different >= max(MinRows, n/20)
	if rows == n || rows < minGroups || !telling && 2*values < rows || !telling && values < 30 {
		return false
	}
	if training.Group = byRow; telling {
		training.Group = byInputs
	}
	progress.Notify(ctx, fmt.Sprintf("%d rows repeat an earlier row, and are held out together with it.", n-rows))
	return telling
}
