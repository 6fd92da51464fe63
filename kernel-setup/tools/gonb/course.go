//go:build varpath

// Set-up adds this file to a copy of GoNB's dispatcher: see build_kernel in setup.sh.

package dispatcher

import (
	"regexp"

	"github.com/janpfeifer/gonb/internal/goexec"
	"github.com/janpfeifer/gonb/internal/kernel"
)

// abortQueue drops the cells that wait their turn, so that the stop button ends Run All.
func abortQueue() {
	for range len(busyMessagesChan) {
		select {
		case waiting := <-busyMessagesChan:
			if waiting.msg.ComposedMsg().Header.MsgType != "execute_request" {
				busyMessagesChan <- waiting
				continue
			}
			// These fail only when nobody is listening.
			_ = kernel.PublishKernelStatus(waiting.msg, kernel.StatusBusy)
			_ = waiting.msg.Reply("execute_reply", map[string]any{"status": "aborted"})
			_ = kernel.PublishKernelStatus(waiting.msg, kernel.StatusIdle)
		default:
		}
	}
}

var (
	undefined = regexp.MustCompile(`undefined: \w+`)
	clash     = regexp.MustCompile(`redeclared|already declared|(too many|not enough) (arguments|return values)|cannot use`)
)

// advise says what to do about a compiler's error that comes from the order in which cells were run.
func advise(state *goexec.State, value string, traceback []string) (string, []string) {
	const (
		runAbove = `Choose "Run All Above Selected Cell" in the Run menu, and then run this cell again.`
		forget   = "Declarations outlive their cells. If the error is in code that you deleted, run %rm NAME, or %reset to forget all."
	)
	missing, known := undefined.FindString(value), state.Definitions
	switch {
	case missing != "" && len(known.Imports)+len(known.Functions)+len(known.Variables) == 0:
		line := "The cells above have not been run (" + missing + "). " + runAbove
		return line, []string{line}
	case missing != "":
		return value, append([]string{"Does a cell above declare it (" + missing + ")? " + runAbove, forget, ""}, traceback...)
	case clash.MatchString(value):
		return value, append(traceback, forget)
	}
	return value, traceback
}
