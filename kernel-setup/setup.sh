#!/usr/bin/env bash
# Installs what is still missing. Every step can be interrupted and repeated.
#
#   setup.sh STEP...    steps: xla, onnx, jupyter, kernel, warm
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
  # GoNB has no hooks, so a copy of it is given ours.
  local work=$tools/build original
  rm -rf "$work"
  mkdir -p "$work/gonb"
  cp "$setup_dir"/tools/go.{mod,sum} "$work"
  go -C "$work" mod download github.com/janpfeifer/gonb
  original=$(go -C "$work" list -m -f '{{.Dir}}' github.com/janpfeifer/gonb)
  cp -R "$original"/{*.go,go.mod,cache,common,gonbui,internal,version} "$work/gonb"
  chmod -R u+w "$work"
  patch --silent --fuzz=0 --forward -p1 -d "$work/gonb" <"$setup_dir/tools/gonb/hooks.patch" ||
    die "kernel-setup/tools/gonb/hooks.patch does not apply to this version of GoNB, or the program patch is missing."
  cp "$setup_dir"/tools/gonb/*.go "$work/gonb/internal/dispatcher"
  go -C "$work" mod edit -replace github.com/janpfeifer/gonb=./gonb
  go -C "$work" build -tags varpath -buildvcs=false -ldflags='-s -w' -o "$tools/" tool
  rm -rf "$work"
  touch "$tools/.ready"
}

# must_build_plugin: this processor can run the plugin that we build, and there is no other where GoMLX looks.
must_build_plugin() {
  [[ $OSTYPE == linux* && -z ${PJRT_PLUGIN_LIBRARY_PATH:-} && -r /proc/cpuinfo && $(</proc/cpuinfo) == *" avx2 "*" bmi2 "* ]] || return 1
  local dir
  for dir in "$cache/xla/go-xla" {"${HOME:-}/.local",/usr/local,/usr}/lib/{go-xla,gomlx/pjrt}; do
    [[ ! -e $dir ]] || return 1
  done
}

# Without XLA everything still works, slowly, and says so; so a failure here does not stop set-up.
install_xla() {
  [[ ${GOMLX_BACKEND:-xla} == xla* ]] || return 0
  if [[ -e $cache/xla/pjrt_c_api_cpu_plugin.so ]]; then
    plugin_is_current || "$setup_dir/xla.sh" >&2 || say "The XLA plugin could not be brought up to date. The old one still works."
    return 0
  fi
  local install=("$setup_dir/xla.sh")
  # "varpath setup" can judge any machine, but only after minutes of compiling, which the usual one need not wait for.
  if ! must_build_plugin; then
    say "Looking for XLA (the first time, this compiles the library)"
    install=(go -C "$root" run -buildvcs=false ./cmd/varpath setup)
  fi
  "${install[@]}" >&2 ||
    say "XLA is not set up, so computing will be at least 15 times slower. 'make setup' tries again."
}

# Only ONNX files need it, so a failure here does not stop set-up either.
install_onnx() {
  [[ -n ${VARPATH_ONNXRUNTIME:-} ]] || "$setup_dir/onnxruntime.sh" ||
    say "ONNX Runtime is not set up, so ONNX files cannot be run. 'make setup' tries again."
}

# A mistake in lib/ must not keep JupyterLab from opening: the cell that imports it will report it.
warm_cache() {
  say "Compiling the library for the kernel"
  GOFLAGS=$kernel_goflags go -C "$root" build ./lib/... ./notebooks/exercise \
    github.com/gomlx/gomlx/pkg/ml/{datasets,layers,layers/fnn,train/losses,train/optimizers/cosineschedule} || say "The library does not compile."
}

if [[ ${1:-} == env ]]; then
  [[ -f ${2:-} ]] || die "There is no environment file '${2:-}'."
  install_env "$2"
  env_dir "$2"
  exit
fi

# Name a missing prerequisite now, not after minutes of work.
need_go "$root"
[[ $root != *,* || " $* " != *" kernel "* ]] || die "The kernel cannot take a path with a comma: move the checkout out of $root."
need_compiler "$(go env CC)"
if [[ " $* " == *" jupyter "* && ! -e $jupyter_env/.ready ]]; then need_conda; fi
trap 'say "Interrupted. Run the same command again to go on."; exit 130' INT

steps=" $* "
for step in "$@"; do
  [[ $step =~ ^(xla|onnx|jupyter|kernel|warm)$ ]] || die "There is no set-up step '$step'."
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

# XLA's is the longest chain of work, and waits for Jupyter's packages, so Go's compilers give way to both.
give_way() { renice 10 -p "$(exec sh -c 'echo $PPID')" >/dev/null 2>&1 || true; }

# The members of a pipeline run side by side, and unlike background jobs they all get Ctrl-C. Nothing flows through it.
# The two Go builds take turns, or each would compile the standard library.
numbered jupyter install_env "$setup_dir/environment.yml" |
  { numbered xla install_xla; numbered onnx install_onnx; } |
  { give_way; numbered kernel install_kernel; numbered warm warm_cache; }
