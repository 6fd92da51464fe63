package collect

import (
	"context"
	"fmt"
	"testing"

	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/progress"
)

func TestRunsAreCountedFromTheFirstThatWorks(t *testing.T) {
	var counts []string
	ctx := progress.With(t.Context(), func(e progress.Event) { counts = append(counts, fmt.Sprint(e.Task, e.Done, "/", e.Total)) })
	runs, err := Runs(ctx, oracle.PaperTasks()[:2], 2, func(ctx context.Context, task oracle.Task, n int) (string, error) {
		if n == 2 {
			progress.Report(ctx, progress.Event{Task: "work", Done: 9, Total: 9})
		}
		return fmt.Sprint(task.Name[:4], n), nil
	})
	if got := fmt.Sprint(runs, counts); err != nil || got != "[Xsin1 Xsin2 Sine1 Sine2] [runs1/4 work9/9 runs2/4 runs3/4 work9/9 runs4/4]" {
		t.Errorf("got %s, %v", got, err)
	}
}
