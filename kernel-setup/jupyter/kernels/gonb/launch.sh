#!/usr/bin/env bash
# Starts GoNB so that cells import this checkout's lib/ at the versions in its go.mod.
set -euo pipefail
# An installed kernel has the PATH on which set-up found Go and the compiler.
PATH=${VARPATH_PATH:+$VARPATH_PATH:}$PATH
# shellcheck source=kernel-setup/paths.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../paths.sh"

# Jupyter's environment comes last: only gopls is wanted from it.
export PATH=$tools:$PATH:$jupyter_env/bin
[[ -e $tools/.ready ]] || die "The kernel is not built: run 'make setup' in $root."
# A class shares one installation, and each student has a store.
[[ -w $cache ]] || export VARPATH_STORE=${VARPATH_STORE:-$HOME/.cache/varpath/store}
export GOFLAGS=$kernel_goflags
export VARPATH_MOD_INIT=$setup_dir/jupyter/kernels/gonb/mod-init.sh
unset GOWORK
# A program can raise this level but not lower it. lib/show raises it for all panics but the library's own refusals.
export GOTRACEBACK=${GOTRACEBACK:-none}
# GoNB runs "go get" for every cell, which would ask the network about each dependency. With the
# module cache as the first proxy, it asks only about a module that is new.
modules=$(go env GOMODCACHE)/cache/download
GOPROXY=file://${modules// /%20},$(go env GOPROXY)
export GOPROXY
exec gonb --kernel "$1" -go_work="$root" -raw_error
