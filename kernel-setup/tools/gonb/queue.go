//go:build varpath

// Set-up adds the files of this folder to a copy of GoNB's dispatcher: see build_kernel in setup.sh.

package dispatcher

import (
	"github.com/janpfeifer/gonb/internal/jpyexec"
	"github.com/janpfeifer/gonb/internal/kernel"
)

func init() { jpyexec.OnFailure = abortQueue }

// abortQueue drops the cells that wait their turn, so that an error or the stop button ends Run All.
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
