#!/usr/bin/env bash
# Starts GoNB so that cells import this checkout's lib/ at the versions in its go.mod.
set -euo pipefail
# shellcheck source=kernel-setup/paths.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../paths.sh"

# Jupyter's environment comes last: only gopls is wanted from it.
export PATH=$tools:$PATH:$jupyter_env/bin
export GOFLAGS=$kernel_goflags
unset GOWORK
exec gonb --kernel "$1" -go_work="$root" -raw_error
