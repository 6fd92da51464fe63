package key

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/varpath/varpath/internal/store"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
)

// Laws stands for a task's laws at some inputs. They are standardized, so that the task's units hide no edit.
func Laws(task oracle.Task, scale dataset.Scale, xs []float64) string {
	laws := make([]oracle.Law, len(xs))
	for i, x := range xs {
		if laws[i] = task.Law(x); laws[i].Validate() == nil && laws[i].Dim() == len(scale.Mean) {
			laws[i] = laws[i].Standardize(scale)
		}
	}
	key, _ := store.NewKey("", "", scale, laws) // both are plain data
	return key.Hash
}

// taskFingerprint stands for a task that comes with no data: its laws on a fine grid, and at the inputs beside it.
func taskFingerprint(task oracle.Task, inputs []float64) (string, error) {
	probes := dataset.Column(task.Inputs(10_007), 0)
	if task.Law == nil {
		return "", fmt.Errorf("task %q has no Law", task.Name)
	}
	inside := slices.DeleteFunc(slices.Clone(inputs), func(x float64) bool { return !(task.Min <= x && x <= task.Max) })
	var scale dataset.Scale
	if law := task.Law(probes[0]); law.Validate() == nil {
		scale = dataset.Identity(law.Dim())
		scale.Mean = law.Mean()
	}
	return Laws(task, scale, append(probes, inside...)), nil
}

// Draw stands for one draw of a task's data.
type Draw struct {
	// Fingerprint covers the three splits, and the laws at the test inputs.
	Fingerprint []any
	scale       dataset.Scale
	test        []float64
}

type drawID struct {
	law      uintptr
	min, max float64
	sizes    oracle.Sizes
	seed     uint64
}

// builtIn holds the code of the library's own laws. They keep no state, so one process draws each only once.
var builtIn = func() (laws []uintptr) {
	for _, task := range slices.Concat(oracle.PaperTasks(), oracle.MixtureTasks(), []oracle.Task{oracle.Rotating}) {
		laws = append(laws, reflect.ValueOf(task.Law).Pointer())
	}
	return laws
}()

var draws sync.Map

// DrawOf returns what stands for task.Draw(sizes, seed).
func DrawOf(task oracle.Task, sizes oracle.Sizes, seed uint64) (Draw, error) {
	id := drawID{reflect.ValueOf(task.Law).Pointer(), task.Min, task.Max, sizes, seed}
	if d, found := draws.Load(id); found {
		return d.(Draw), nil
	}
	data, err := task.Draw(sizes, seed)
	if err != nil {
		return Draw{}, err
	}
	splits, err := splitsFingerprint(data)
	d := Draw{scale: data.YScale, test: dataset.Column(data.Test.X, 0)}
	d.Fingerprint = []any{task.Min, task.Max, splits, Laws(task, d.scale, d.test)}
	if err == nil && slices.Contains(builtIn, id.law) {
		draws.Store(id, d)
	}
	return d, err
}

// Witness is the inputs, beyond the test set's, at which a measurement asked for a task's law, and what it got.
// They are not known until it has run, so they are stored with the result and checked when it is read.
type Witness struct {
	Inputs []float64
	Laws   string
}

// Watch returns a task that notes where its law is asked for, and a function that sums that up.
func (d Draw) Watch(task oracle.Task) (oracle.Task, func() Witness) {
	var mutex sync.Mutex
	watched, asked := task, map[float64]bool{}
	watched.Law = func(x float64) oracle.Law {
		mutex.Lock()
		asked[x] = true
		mutex.Unlock()
		return task.Law(x)
	}
	return watched, func() Witness {
		for _, x := range d.test {
			delete(asked, x)
		}
		return d.Witness(task, slices.Sorted(maps.Keys(asked)))
	}
}

// Witness returns what a task gives at some inputs now.
func (d Draw) Witness(task oracle.Task, inputs []float64) Witness {
	return Witness{inputs, Laws(task, d.scale, inputs)}
}
