#!/usr/bin/env bash
# Runs every linter, and fails at the end if any of them did.
set -euo pipefail
# shellcheck source=kernel-setup/paths.sh
source "$(dirname "${BASH_SOURCE[0]}")/paths.sh"
cd "$root"

# mypy reads the types of nbclient and nbconvert from Jupyter's environment.
kernel-setup/setup.sh jupyter
linters=$(kernel-setup/setup.sh env kernel-setup/environment-lint.yml)/bin

failed=
check() {
  local name=$1
  shift
  say "$name"
  "$@" || failed="$failed $name"
}
formatted() { ! gofmt -l . | grep .; }
biome_lint() (cd explorer/page && "$linters/biome" lint --error-on-warnings)
mypy() { "$linters/python" -m mypy --cache-dir "$cache/mypy" --strict "$@"; }

check gofmt formatted
check vet go vet ./...
check golangci-lint "$linters/golangci-lint" run
check vet-wasm env GOOS=js GOARCH=wasm go vet ./explorer/wasm
check tsc "$linters/node" "$linters/../lib/node_modules/typescript/bin/tsc" --project explorer/page
check biome biome_lint
check shellcheck "$linters/shellcheck" --external-sources .ci/run kernel-setup/*.sh kernel-setup/jupyter/kernels/*/*.sh
check ruff "$linters/ruff" check --no-cache --extend-exclude '*.ipynb' .
check mypy mypy --allow-untyped-calls --python-executable "$jupyter_env/bin/python" kernel-setup/*.py
# The benchmark's own environment is too large to install for its types alone.
if compgen -G 'bench/*.py' >/dev/null; then
  check mypy-bench mypy --ignore-missing-imports --allow-untyped-decorators bench/*.py
  check mypy-diffusers mypy --ignore-missing-imports --allow-untyped-decorators --allow-subclassing-any bench/diffusers/*.py
fi
[[ -z $failed ]] || die "Failed:$failed"
