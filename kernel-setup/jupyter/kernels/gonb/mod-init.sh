#!/usr/bin/env bash
# Stands in for GoNB's "go mod init NAME". The cells' module starts with the checkout's requirements:
# otherwise a cell that imports GoMLX or gonum gets the newest version that the module cache has heard of.
set -euo pipefail
# shellcheck source=kernel-setup/paths.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../paths.sh"
cat "$root/go.mod" >go.mod
cat "$root/go.sum" >go.sum
go mod edit -module "$1" -replace "github.com/varpath/varpath=$root"
