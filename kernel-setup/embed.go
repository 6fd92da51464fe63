// Package kernelsetup carries the scripts that install XLA and ONNX Runtime, so that an installed
// command can run them without a checkout.
package kernelsetup

import "embed"

// Scripts holds xla.sh, onnxruntime.sh and the files that they read.
//
//go:embed xla.sh onnxruntime.sh common.sh plugin
var Scripts embed.FS
