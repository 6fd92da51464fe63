// Package kernelsetup carries the scripts that build the XLA plugin, so that an installed
// command can run them without a checkout.
package kernelsetup

import "embed"

// XLA holds xla.sh and the files that it reads.
//
//go:embed xla.sh common.sh plugin
var XLA embed.FS
