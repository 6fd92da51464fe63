#!/usr/bin/env bash
# Installs ONNX Runtime's CPU build in the cache directory. The version is onnx.Version in internal/onnx.
# With the argument "again", it replaces a copy that no longer loads.
set -euo pipefail

# shellcheck source=kernel-setup/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

version=1.24.2
prefix=$cache/onnxruntime-$version

if [[ ${1:-} == again && -e $prefix/.ready ]]; then
  rm "$prefix/.ready"
fi
[[ -e $prefix/.ready ]] || locked envs create_env "$prefix" "onnxruntime-cpp=$version=*cpu"
