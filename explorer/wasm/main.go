//go:build js && wasm

// Command wasm is the explorer's engine, which the page runs in a worker. It gives JavaScript
// varpathLoad(name, model) and varpathFrame(name, state), which take JSON, and answer a fault with {error}.
package main

import (
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"
	"syscall/js"
	"unsafe"

	"github.com/varpath/varpath/internal/explorer"
)

type object = map[string]any

var engines = map[string]*explorer.Engine{}

func main() {
	// Garbage is collected when the worker asks, which is after it has answered and while the page draws.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(256 << 20)
	js.Global().Set("varpathCollect", js.FuncOf(func(js.Value, []js.Value) any {
		runtime.GC()
		return nil
	}))
	export("varpathLoad", load)
	export("varpathFrame", frame)
	select {}
}

func export(name string, f func(model string, input []byte) (object, error)) {
	js.Global().Set(name, js.FuncOf(func(_ js.Value, args []js.Value) any {
		result, err := f(args[0].String(), []byte(args[1].String()))
		if err != nil {
			return object{"error": err.Error()}
		}
		return result
	}))
}

func load(name string, input []byte) (object, error) {
	var model explorer.Model
	if err := json.Unmarshal(input, &model); err != nil {
		return nil, err
	}
	engine, err := explorer.NewEngine(model)
	if err != nil {
		return nil, err
	}
	engines[name] = engine
	return object{}, nil
}

func frame(name string, input []byte) (object, error) {
	engine, found := engines[name]
	if !found {
		return nil, fmt.Errorf("the model %q is not loaded", name)
	}
	var state explorer.State
	if err := json.Unmarshal(input, &state); err != nil {
		return nil, err
	}
	f, err := engine.Frame(state)
	if err != nil {
		return nil, err
	}
	var chains []any
	for _, c := range f.Chains {
		chains = append(chains, object{
			"solver": c.Solver, "failure": c.Failure, "outside": c.Outside, "outsideVariance": c.OutsideVar,
			"paths": doubles(c.Paths),
			"mean":  doubles(c.Mean), "variance": doubles(c.Var), "oracleVariance": doubles(c.OracleVar),
			"density": singles(c.Density), "parts": doubles(c.Parts), "map": singles(c.Map),
		})
	}
	return object{
		"grid": doubles(f.Grid), "chains": chains,
		"trueMean": doubles(f.TrueMean), "trueVariance": doubles(f.TrueVar), "trueDensity": singles(f.TrueDensity),
	}, nil
}

func doubles(values []float64) js.Value { return typedArray("Float64Array", values) }
func singles(values []float32) js.Value { return typedArray("Float32Array", values) }

// typedArray copies numbers to JavaScript in one piece. Both sides are little-endian.
func typedArray[Number float32 | float64](class string, values []Number) js.Value {
	size := len(values) * int(unsafe.Sizeof(Number(0)))
	bytes := js.Global().Get("Uint8Array").New(size)
	js.CopyBytesToJS(bytes, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), size))
	return js.Global().Get(class).New(bytes.Get("buffer"))
}
