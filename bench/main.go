// Command bench times varpath against plain jitted JAX on the same work. "make bench" runs it.
//
// Every measurement is a process of its own, so that its peak memory can be read.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
)

func main() {
	python := flag.String("python", "python", "a Python that has JAX")
	rounds := flag.Int("rounds", 3, "paired runs of the peer and varpath")
	direct := flag.Int("direct-inputs", 250, "inputs that are sampled directly, and at which the table's accuracy is checked")
	scaling := flag.Bool("scaling", false, "time ten times the inputs, samples and steps, and not the peer")
	alone := flag.Bool("alone", false, "time a little work on varpath alone, as for GOMLX_BACKEND=go")
	child := flag.String("job", "", "do one job, given as JSON (the benchmark calls itself with this)")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	switch {
	case *rounds < 1 || *direct < 1 || *direct > studyInputs:
		err = fmt.Errorf("-rounds must be at least 1, and -direct-inputs from 1 to %d", studyInputs)
	case *child != "":
		err = doJob(ctx, *child)
	case *scaling:
		err = reportScaling(ctx)
	case *alone:
		err = reportAlone(ctx)
	default:
		err = reportRatios(ctx, *python, *rounds, *direct)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// spawn runs a command, reads the JSON that it prints into result, and returns its peak memory in MB.
func spawn(ctx context.Context, result any, name string, args ...string) (peak float64, err error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return 0, errors.Join(ctx.Err(), err)
	}
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	if peak = float64(usage.Maxrss) / 1e3; runtime.GOOS == "darwin" {
		peak /= 1e3 // macOS counts bytes
	}
	return peak, json.Unmarshal(output, result)
}
