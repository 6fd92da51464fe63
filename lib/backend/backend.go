// Package backend gives a cell the GoMLX backend that the library computes on.
package backend

import (
	"github.com/gomlx/gomlx/backends"

	"github.com/varpath/varpath/internal/backend"
)

// Get returns XLA if its plugin is installed, and otherwise GoMLX's pure Go backend. GOMLX_BACKEND overrides the choice.
// The whole process shares the backend, so do not finalize it.
func Get() (backends.Backend, error) { return backend.Get() }
