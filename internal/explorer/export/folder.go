package export

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/atomicfile"
	"github.com/varpath/varpath/internal/explorer"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
)

// catalog tells the page what there is to choose from. types.d.ts declares the same.
type catalog struct {
	Tasks      []*taskEntry `json:"tasks"`
	Solvers    []string     `json:"solvers"`
	Reach      float64      `json:"reach"`
	Bins       int          `json:"bins"`
	Brush      [2]float64   `json:"brush"`
	MaxSteps   int          `json:"maxSteps"`
	MaxHorizon float64      `json:"maxHorizon"`
}

type taskEntry struct {
	ID     string       `json:"id"`
	Name   string       `json:"name"`
	Min    float64      `json:"min"`
	Max    float64      `json:"max"`
	Scores []scoreEntry `json:"scores"`
	// Means and Variances sketch the task at even inputs from Min to Max, in the data's units.
	Means     []float64 `json:"means"`
	Variances []float64 `json:"variances"`
}

type scoreEntry struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	// TrainedTo is the latest time in the network's training. It is 0 for the true score.
	TrainedTo float64 `json:"trainedTo"`
	// Centre and Unit turn a standardized y into the data's: Centre + Unit·y.
	Centre float64 `json:"centre"`
	Unit   float64 `json:"unit"`
}

// folder holds files by their names, until all of them have been made.
type folder map[string][]byte

// Write builds the explorer from a checkout, and returns the size of its files. If it cannot be built, out is left as it was.
func Write(ctx context.Context, checkout, out string) (size int, err error) {
	files := folder{}
	if err := files.addPage(checkout); err != nil {
		return 0, err
	}
	if err := files.addModels(ctx, checkout); err != nil {
		return 0, err
	}
	if err := files.addEngine(ctx, checkout); err != nil {
		return 0, err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := atomicfile.Write(filepath.Join(out, name), files[name]); err != nil {
			return 0, err
		}
		size += len(files[name])
	}
	return size, nil
}

// addScript stores a value as a call of a function of the page. A page that is opened from a file can load nothing but scripts.
func (f folder) addScript(name, format string, value any) error {
	text, err := json.Marshal(value)
	f[name] = fmt.Appendf(nil, format+";\n", text)
	return err
}

func (f folder) addPage(checkout string) error {
	source := filepath.Join(checkout, "explorer", "page")
	entries, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !slices.Contains([]string{".html", ".css", ".js"}, filepath.Ext(entry.Name())) {
			continue
		}
		f[entry.Name()], err = os.ReadFile(filepath.Join(source, entry.Name()))
		if err != nil {
			return err
		}
	}
	return nil
}

func (f folder) addModels(ctx context.Context, checkout string) error {
	c := catalog{
		Reach: explorer.Reach, Bins: explorer.Bins, Brush: [2]float64{explorer.BrushRootT, explorer.BrushY},
		MaxSteps: explorer.MaxSteps, MaxHorizon: explorer.MaxHorizon,
	}
	for _, method := range explorer.Solvers {
		c.Solvers = append(c.Solvers, method.Name)
	}
	tasks := map[string]*taskEntry{}
	for _, score := range Scores {
		for _, task := range score.Tasks {
			run, err := score.Run(ctx, checkout, task)
			if err != nil {
				return err
			}
			model, err := Model(run)
			if err != nil {
				return err
			}
			if tasks[task.Name] == nil {
				tasks[task.Name] = newTaskEntry(task)
				c.Tasks = append(c.Tasks, tasks[task.Name])
				truth := model
				truth.Network = nil
				if err := f.addModel(tasks[task.Name], scoreEntry{ID: "true", Label: "True score"}, truth); err != nil {
					return err
				}
			}
			entry := scoreEntry{ID: score.ID, Label: score.Label, TrainedTo: run.Network.Recipe.Horizon}
			if err := f.addModel(tasks[task.Name], entry, model); err != nil {
				return err
			}
		}
	}
	return f.addScript("data/catalog.js", "const CATALOG = %s", c)
}

func (f folder) addModel(task *taskEntry, score scoreEntry, model explorer.Model) error {
	score.Centre, score.Unit = model.YScale.Mean[0], model.YScale.SD[0]
	task.Scores = append(task.Scores, score)
	name := task.ID + "." + score.ID
	return f.addScript("data/"+name+".js", fmt.Sprintf("receiveModel(%q, %%s)", name), model)
}

func newTaskEntry(task oracle.Task) *taskEntry {
	inputs := dataset.Rows(floats.Span(make([]float64, 151), task.Min, task.Max)...)
	return &taskEntry{
		ID: TaskID(task), Name: task.Name, Min: task.Min, Max: task.Max,
		Means: task.Means(inputs), Variances: task.Vars(inputs),
	}
}

// addEngine compiles explorer/wasm, and stores it gzipped beside the JavaScript that this Go needs to run it.
func (f folder) addEngine(ctx context.Context, checkout string) error {
	work, err := os.MkdirTemp("", "varpath-explorer-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	module := filepath.Join(work, "engine.wasm")
	_, err = goForWasm(ctx, checkout, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", module, "./explorer/wasm")
	if err != nil {
		return err
	}
	code, err := os.ReadFile(module)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(code) // a buffer cannot fail
	_ = packer.Close()

	root, err := goForWasm(ctx, checkout, "env", "GOROOT")
	if err != nil {
		return err
	}
	runtime, err := os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return err
	}
	engine := map[string]any{"runtime": string(runtime), "module": packed.Bytes(), "simd": simdModule()}
	return f.addScript("data/engine.js", "const ENGINE = %s", engine)
}

// goForWasm runs the go command for the browser, and returns what it printed.
func goForWasm(ctx context.Context, checkout string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir = checkout
	command.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "GOWASM=satconv,signext")
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(output)), nil
}
