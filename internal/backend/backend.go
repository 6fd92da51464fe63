// Package backend chooses the GoMLX backend that the whole process computes on.
//
// XLA is the default, from a plugin that is installed on the system or that "varpath setup" put in
// [CacheDir]. Without a plugin that loads, GoMLX's pure Go backend takes over. GOMLX_BACKEND
// overrides the choice, and then a failure is an error. Nothing is ever downloaded.
package backend

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/backends/simplego"
	"github.com/gomlx/gomlx/backends/xla"
	"k8s.io/klog/v2"
)

// Status describes the backend in use.
type Status struct {
	// Name is "xla:cpu", "xla:cuda", "go" or what GOMLX_BACKEND says. It is empty if [Get] fails.
	Name  string
	IsXLA bool
	// Plugin is the file that XLA was loaded from, when varpath chose it.
	Plugin string
	// Fallback tells the user why the slow backend is in use and what to do about it.
	// It is empty on XLA, and when GOMLX_BACKEND made the choice.
	Fallback string
	// Product names the matrix product of the plugin that varpath builds. It is empty for any other, which uses its own.
	Product string
}

// Get returns the process's backend, which is chosen by the first call. Do not finalize it.
func Get() (backends.Backend, error) {
	c := chosen()
	return c.backend, c.err
}

// Describe says which backend [Get] returns. Like Get, it loads the plugin if that is still to do.
func Describe() Status { return chosen().status }

type choice struct {
	backend backends.Backend
	status  Status
	err     error
}

var chosen = sync.OnceValue(choose)

func choose() choice {
	xla.EnableAutoInstall(false)
	// GoMLX logs the failures that it also returns, and output on stderr fails a notebook.
	defer klog.CaptureState().Restore()
	klog.SetSlogLogger(slog.New(slog.DiscardHandler))

	if config := os.Getenv(backends.ConfigEnvVar); config != "" {
		c := override(config)
		if c.err != nil {
			c.err = fmt.Errorf("%s=%s: %w", backends.ConfigEnvVar, config, c.err)
		}
		return c
	}
	c := loadXLA("")
	if c.err == nil {
		return c
	}
	slow := open(simplego.BackendName)
	slow.status.Fallback = fmt.Sprintf("Computing on the pure Go backend, at least 15 times slower than XLA, because %v. "+
		"Run \"varpath setup\" (\"make setup\" in a checkout) to get XLA.", c.err)
	return slow
}

// override follows GOMLX_BACKEND. GoMLX does not search our cache, so the plain XLA names are resolved here.
func override(config string) choice {
	switch config {
	case "xla", "xla:cpu", "xla:cuda":
		_, device, _ := strings.Cut(config, ":")
		return loadXLA(device)
	}
	return open(config)
}

// loadXLA opens the first plugin that works for the device, or for any device if that is empty.
func loadXLA(device string) choice {
	plugins, failure := findPlugins()
	for _, p := range plugins {
		if device != "" && p.device != device {
			continue
		}
		c := p.open()
		if c.err == nil {
			return c
		}
		failure = fmt.Errorf("the XLA plugin %s does not load (%w)", p.path, c.err)
	}
	if failure == nil {
		failure = errors.New("no XLA plugin is installed")
	}
	return choice{err: failure}
}

func open(config string) choice {
	options := ""
	if config == simplego.BackendName {
		options = ":ops_sequential" // Parallel matrix products can fill its worker pool and deadlock.
	}
	return guarded(config, func() (backends.Backend, error) { return backends.NewWithConfig(config + options) })
}

func guarded(name string, create func() (backends.Backend, error)) (c choice) {
	defer func() {
		if cause := recover(); cause != nil {
			c = choice{err: fmt.Errorf("%v", cause)}
		}
	}()
	b, err := create()
	if err != nil {
		return choice{err: err}
	}
	_, isXLA := b.(*xla.Backend)
	return choice{backend: b, status: Status{Name: name, IsXLA: isXLA}}
}
