#!/usr/bin/env bash
# Installs what is still missing. Every step can be interrupted and repeated.
#
#   setup.sh STEP...    steps: xla, jupyter, kernel, warm
#   setup.sh env FILE   installs a conda-forge environment.yml and prints its directory
set -euo pipefail
# shellcheck source=kernel-setup/paths.sh
source "$(dirname "${BASH_SOURCE[0]}")/paths.sh"
export GOWORK=off

install_env() {
  local package list=()
  while read -r package; do list+=("$package"); done < <(packages "$1")
  [[ ${#list[@]} -gt 0 ]] || die "$1 lists no dependencies."
  [[ -e $(env_dir "$1")/.ready ]] || locked envs create_env "$(env_dir "$1")" "${list[@]}"
}

build_kernel() {
  [[ ! -e $tools/.ready ]] || return 0
  say "Building the GoNB kernel (a minute or two)"
  mkdir -p "$tools"
  go -C "$setup_dir/tools" build -buildvcs=false -o "$tools/" tool
  touch "$tools/.ready"
}

# Without XLA everything still works, slowly, and says so; so a failure here does not stop set-up.
install_xla() {
  [[ ${GOMLX_BACKEND:-xla} == xla* && ! -e $cache/xla/pjrt_c_api_cpu_plugin.so ]] || return 0
  say "Looking for XLA (the first time, this compiles the library)"
  go -C "$root" run -buildvcs=false ./cmd/varpath setup >&2 ||
    say "XLA is not set up, so computing will be at least 15 times slower. 'make setup' tries again."
}

# A mistake in lib/ must not keep JupyterLab from opening: the cell that imports it will report it.
warm_cache() {
  say "Compiling the library for the kernel"
  GOFLAGS=$kernel_goflags go -C "$root" build ./lib/... || say "The library does not compile."
}

if [[ ${1:-} == env ]]; then
  [[ -f ${2:-} ]] || die "There is no environment file '${2:-}'."
  install_env "$2"
  env_dir "$2"
  exit
fi

# Name a missing prerequisite now, not after minutes of work.
need_go
need_compiler "$(go env CC)"
if [[ " $* " == *" jupyter "* && ! -e $jupyter_env/.ready ]]; then need_conda; fi
trap 'say "Interrupted. Run the same command again to go on."; exit 130' INT

for step in "$@"; do
  case $step in
    xla) install_xla ;;
    jupyter) install_env "$setup_dir/environment.yml" ;;
    kernel) [[ -e $tools/.ready ]] || locked tools build_kernel ;;
    warm) warm_cache ;;
    *) die "There is no set-up step '$step'." ;;
  esac
done
