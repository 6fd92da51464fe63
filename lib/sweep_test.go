package lib_test

import (
	"context"
	"errors"
	"fmt"
	"go/types"
	"maps"
	"math"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/varpath/varpath/internal/misuse"
)

const (
	// Arguments that pass the checks start real work, which their context ends after workLimit.
	workLimit = 150 * time.Millisecond
	// hangLimit guards against a hang and measures nothing.
	hangLimit = 2 * time.Minute
)

var contextType, errorType = reflect.TypeFor[context.Context](), reflect.TypeFor[error]()

// reachable returns the listed functions and the methods of the types that they lead to, by name.
// A method's first argument is its receiver.
func reachable() map[string]reflect.Value {
	found, seen := map[string]reflect.Value{}, map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		if seen[t] || t.PkgPath() != "" && !strings.HasPrefix(t.PkgPath(), modulePath) {
			return
		}
		seen[t] = true
		for _, receiver := range []reflect.Type{reflect.PointerTo(t), t} {
			for method := range receiver.Methods() {
				if t.PkgPath() != "" && method.Func.IsValid() {
					name, _, _ := strings.Cut(t.Name(), "[") // without its type arguments
					found[strings.TrimPrefix(t.PkgPath(), libPath)+"."+name+"."+method.Name] = method.Func
					visit(method.Type)
				}
			}
		}
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			visit(t.Elem())
		case reflect.Struct:
			for field := range t.Fields() {
				visit(field.Type)
			}
		case reflect.Func:
			for _, part := range slices.AppendSeq(slices.Collect(t.Ins()), t.Outs()) {
				visit(part)
			}
		}
	}
	for _, f := range functions {
		name := runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name()
		found[strings.TrimSuffix(strings.TrimPrefix(name, libPath), "[...]")] = reflect.ValueOf(f)
	}
	for _, f := range slices.Concat(functions, samples) {
		visit(reflect.TypeOf(f))
	}
	return found
}

// swept returns every exported function and method, and fails the test for each that the lists do not lead to.
func swept(t *testing.T) map[string]reflect.Value {
	all, found := map[string]reflect.Value{}, reachable()
	need := func(name, definition, advice string) {
		if f, ok := found[definition]; ok {
			all[name] = f
		} else {
			t.Errorf("%s is not swept: %s in sweep_list_test.go", name, advice)
		}
	}
	for _, o := range exportedObjects(must(exportedPackages())) {
		switch o.(type) {
		case *types.Func:
			need(qualified(o), qualified(o), "add it to the functions")
		case *types.TypeName:
			named, _ := types.Unalias(o.Type()).(*types.Named)
			if named == nil {
				continue
			}
			for method := range types.NewMethodSet(types.NewPointer(named)).Methods() {
				if name := "." + method.Obj().Name(); method.Obj().Exported() {
					need(qualified(o)+name, qualified(named.Obj())+name, "add its type to the samples")
				}
			}
		}
	}
	return all
}

// trial is one call. Its arguments are valid, but for those in wrong.
type trial struct {
	what  string
	wrong map[int]reflect.Value
}

func argument(name string, t reflect.Type) reflect.Value {
	if i := slices.IndexFunc(arguments[name], func(a any) bool { return reflect.TypeOf(a) == t }); i >= 0 {
		return reflect.ValueOf(arguments[name][i])
	}
	return valid(t)
}

// trials never pass a nil context, which Go forbids.
func trials(name string, f reflect.Type) []trial {
	depth, zeros := 4, map[int]reflect.Value{}
	if slices.Contains(slices.Collect(f.Ins()), contextType) {
		depth = 1 // Each call may take its whole workLimit.
	}
	all := []trial{{"valid arguments", nil}, {"all arguments zero", zeros}}
	for i := range f.NumIn() {
		if t := f.In(i); t != contextType {
			zeros[i] = reflect.Zero(t)
			for _, m := range mistakes(argument(name, t), depth) {
				all = append(all, trial{fmt.Sprintf("argument %d (%v)%s", i, t, m.what), map[int]reflect.Value{i: m.value}})
			}
		}
	}
	rest := maps.Clone(zeros)
	delete(rest, 0)
	return append(all, trial{"all arguments zero but the first", rest})
}

// run returns what was wrong with the function's response.
func (c trial) run(name string, f reflect.Value) error {
	args := make([]reflect.Value, f.Type().NumIn())
	for i := range args {
		if args[i] = c.wrong[i]; !args[i].IsValid() {
			args[i] = argument(name, f.Type().In(i))
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), workLimit)
	defer cancel()
	if i := slices.Index(slices.Collect(f.Type().Ins()), contextType); i >= 0 {
		args[i] = reflect.ValueOf(ctx)
	}
	done := make(chan error, 1)
	go func() { done <- judge(f, args) }()
	select {
	case err := <-done:
		return err
	case <-time.After(hangLimit):
		return errors.New("it hangs")
	}
}

func judge(f reflect.Value, args []reflect.Value) (fault error) {
	errorAt := slices.Index(slices.Collect(f.Type().Outs()), errorType)
	defer func() {
		cause := recover()
		if _, plain := cause.(misuse.Error); cause != nil && !plain {
			fault = fmt.Errorf("it panics, and not through package misuse: %.100s", fmt.Sprint(cause))
		} else if cause != nil && errorAt >= 0 {
			fault = fmt.Errorf("it panics where it could return an error: %v", cause)
		}
	}()
	call := f.Call
	if f.Type().IsVariadic() {
		call = f.CallSlice
	}
	results := call(args)
	if errorAt >= 0 && !results[errorAt].IsNil() {
		if err := results[errorAt].Interface().(error); strings.Contains(err.Error(), "runtime error") {
			return fmt.Errorf("its error names no cause: %.100s", err)
		}
	} else if slices.ContainsFunc(results, holdsNaN) {
		return errors.New("it returns NaN")
	}
	return nil
}

// runAsCell is run in a process of its own, for package show, which prints and exits.
func runAsCell(name string, index int) error {
	cell := exec.Command(must(os.Executable()), "-test.run=^TestOneCell$")
	cell.Env = append(os.Environ(), "SWEEP_FUNCTION="+name, "SWEEP_TRIAL="+strconv.Itoa(index))
	said, err := cell.CombinedOutput()
	if text := string(said); err != nil && (!strings.HasPrefix(text, "Error: ") || strings.Contains(text, "runtime error")) {
		return fmt.Errorf("the cell says %.200q", text)
	}
	return nil
}

func TestOneCell(t *testing.T) {
	name := os.Getenv("SWEEP_FUNCTION")
	if name == "" {
		t.Skip("only as a part of the sweep")
	}
	f := reachable()[name]
	must(0, trials(name, f.Type())[must(strconv.Atoi(os.Getenv("SWEEP_TRIAL")))].run(name, f))
}

// A function returns an error if it can, and otherwise panics through package misuse.
// To try some only: go test ./lib -run 'ZeroValues/^chain'.
func TestZeroValuesAndWrongLengthsAreRefusedPlainly(t *testing.T) {
	all, dir := swept(t), t.TempDir()
	t.Chdir(dir)
	for name, value := range map[string]string{
		"GOMLX_BACKEND": "go", // It compiles at once, and these sizes are tiny.
		"VARPATH_STORE": dir, "VARPATH_PRETRAINED": "off", "VARPATH_EXPORT": "", "VARPATH_BUDGET": "smoke", "TMPDIR": dir,
	} {
		t.Setenv(name, value)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) {
			for i, c := range trials(name, all[name].Type()) {
				var err error
				if strings.HasPrefix(name, "show.") {
					err = runAsCell(name, i)
				} else {
					err = c.run(name, all[name])
				}
				if err != nil {
					t.Errorf("%s: %v", c.what, err)
				}
			}
		})
	}
}

func TestTheSweepTellsFaultsFromRefusals(t *testing.T) {
	refuse := func(x []float64) { misuse.If(len(x) != 3, "there must be 3 values") }
	for name, c := range map[string]struct {
		f      any
		faulty bool
	}{
		"an index":             {func(x, y []float64) float64 { return y[max(0, len(x)-1)] }, true},
		"a nil field":          {func(s struct{ F func() }) { s.F() }, true},
		"a NaN":                {func(x float64) []float64 { return []float64{x * math.Log(x)} }, true},
		"a panic for an error": {func(x []float64) error { refuse(x); return nil }, true},
		"a refusal":            {refuse, false},
	} {
		f := reflect.ValueOf(c.f)
		got := slices.ContainsFunc(trials(name, f.Type()), func(c trial) bool { return c.run(name, f) != nil })
		if got != c.faulty {
			t.Errorf("%s: found a fault: %t, want %t", name, got, c.faulty)
		}
	}
}
