package inspected

import (
	"path/filepath"
	"testing"

	"github.com/varpath/varpath/internal/denoise"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/study"
)

// The course's networks were trained to be badly calibrated: their ODE's variance is up to several times the true one.
func TestTheCoursesNetworksAreNotStopped(t *testing.T) {
	for _, reading := range []string{"log-noise", "dropout"} {
		lab := must(study.Options{Budget: "standard", Reading: reading, Store: t.TempDir(),
			Pretrained: filepath.Join(study.Checkout(), "notebooks", "pretrained")}.Open())
		for _, task := range oracle.PaperTasks() {
			if seeds(reading+task.Name) == nil {
				continue
			}
			run := must(lab.Run(t.Context(), task, 1))
			n := described("ou score 1")
			n.network, n.scale = denoise.Graph{Score: run.Network.Score()}, run.Data.YScale
			n.times = []float64{ou.DefaultDelta, ou.DefaultHorizon}
			if err := n.check(t.Context(), run.Data.Test); err != nil {
				t.Errorf("%s, %s: %v", task.Name, reading, err)
			}
		}
	}
}
