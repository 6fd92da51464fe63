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
  say "Building the GoNB kernel"
  mkdir -p "$tools"
  go -C "$setup_dir/tools" build -buildvcs=false -ldflags='-s -w' -o "$tools/" tool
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
  GOFLAGS=$kernel_goflags go -C "$root" build ./lib/... \
    github.com/gomlx/gomlx/pkg/ml/{datasets,layers,layers/fnn,train/losses,train/optimizers/cosineschedule} || say "The library does not compile."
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

steps=" $* "
for step in "$@"; do
  [[ $step =~ ^(xla|jupyter|kernel|warm)$ ]] || die "There is no set-up step '$step'."
done

# numbered STEP COMMAND...: runs the command if the step was asked for. Its messages then start with the step's number.
numbered() {
  [[ $steps == *" $1 "* ]] || return 0
  local earlier all
  read -ra earlier <<<"${steps%% "$1" *}"
  read -ra all <<<"$steps"
  VARPATH_STEP="[$((${#earlier[@]} + 1))/${#all[@]}] " "${@:2}"
}

install_kernel() { [[ -e $tools/.ready ]] || locked tools build_kernel; }

# XLA's is the longest chain of work, so the other steps give way to it.
give_way() { renice 10 -p "$(exec sh -c 'echo $PPID')" >/dev/null 2>&1 || true; }

# The members of a pipeline run side by side, and unlike background jobs they all get Ctrl-C. Nothing flows through it.
{ give_way; numbered jupyter install_env "$setup_dir/environment.yml"; } |
  { give_way; numbered kernel install_kernel; } |
  { numbered xla install_xla; numbered warm warm_cache; }
