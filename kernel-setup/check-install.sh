#!/usr/bin/env bash
# Installs the last commit in each of the three ways that need no checkout, and runs a job with each.
#
#   check-install.sh [archive] [go-install] [module]    (default: all three)
#
# With VARPATH_CACHE set to an empty directory, this also shows that the command gets XLA by itself.
set -euo pipefail
# shellcheck source=kernel-setup/paths.sh
source "$(dirname "${BASH_SOURCE[0]}")/paths.sh"

module=github.com/varpath/varpath
commit=$(git -C "$root" rev-parse HEAD)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
clone=$scratch/clone
git clone --quiet "$root" "$clone"

# The module is not published, so Go is told to fetch it with git, and git to find it in the clone.
export GOWORK=off GOPRIVATE=$module
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=url.file://$clone.insteadOf GIT_CONFIG_VALUE_0=https://$module

# command_job VARPATH runs in an empty directory.
command_job() {
  "$1" --version
  "$1" setup
  GOMLX_BACKEND=xla "$1" doctor
}

# module_job prints the main.go of a program that uses the library.
module_job() {
  cat <<GO
package main

import (
	"fmt"
	"log"

	"$module/lib/backend"
)

func main() {
	if _, err := backend.Get(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("backend", backend.Describe().Name)
}
GO
}

ways=("$@")
[[ $# -gt 0 ]] || ways=(archive go-install module)
for way in "${ways[@]}"; do
  say "Installing by $way"
  mkdir "$scratch/by $way"
  cd "$scratch/by $way"
  case $way in
    archive)
      make -C "$clone" dist
      tar -xzf "$clone"/dist/varpath-*.tar.gz
      command_job "$PWD"/varpath-*/varpath
      ;;
    go-install)
      GOBIN=$PWD/bin go install "$module/cmd/varpath@$commit"
      command_job "$PWD/bin/varpath"
      ;;
    module)
      go mod init example.com/user
      module_job >main.go
      go get "$module@$commit"
      go get .
      go run .
      ;;
    *) die "There is no way of installing called '$way'." ;;
  esac
done
say "Passed: ${ways[*]}"
