#!/usr/bin/env bash
# Installs the last commit in each of the three ways that need no checkout, and runs a job with each.
#
#   check-install.sh [archive] [go-install] [module]    (default: all three)
#
# With VARPATH_CACHE set to an empty directory, this also shows that the command gets XLA and ONNX Runtime by itself.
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

# command_job VARPATH runs in an empty directory: one small run of the study, a table of the user's, and an ONNX file.
command_job() {
  "$1" --version
  "$1" setup
  export GOMLX_BACKEND=xla
  "$1" doctor
  "$1" study --budget smoke --task sine --run 1 --store store | grep '^Sine-Hetero,1,PF-ODE,'
  awk 'BEGIN { print "x,y"; for (i = 0; i < 60; i++) print i "," i / 10 + sin(i * i) }' >table.csv
  "$1" fit table.csv --target y --model table.model
  [[ $("$1" predict table.csv --model table.model | wc -l) -eq 61 ]] || die "predict did not write a row for each input."
  cp "$clone/notebooks/data/curve_flow.onnx" .
  printf 'x\n1.5\n' |
    "$1" inspect curve_flow.onnx --process flow --head velocity --y-mean 1.15 --y-sd 0.85 --inputs - --solver heun | grep '^1,heun,'
  unset GOMLX_BACKEND
}

# module_job prints the main.go of a program that uses the library.
module_job() {
  cat <<GO
package main

import (
	"context"
	"fmt"
	"log"

	"$module/lib/backend"
	"$module/lib/oracle"
	"$module/lib/study"
)

func main() {
	lab, err := study.Options{Budget: "smoke", Store: "store"}.Open()
	if err != nil {
		log.Fatal(err)
	}
	outcome, err := lab.Piece(context.Background(), oracle.Sine, 1, study.Exact)
	if err != nil {
		log.Fatal(err)
	}
	device, err := backend.Get()
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range outcome.Solvers {
		fmt.Println(device.Name(), f.Solver, "variance MSE", f.Accounting.Learned)
	}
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
      go get "$module/lib/...@$commit"
      go run . | grep 'PF-ODE variance MSE'
      ;;
    *) die "There is no way of installing called '$way'." ;;
  esac
done
say "Passed: ${ways[*]}"
