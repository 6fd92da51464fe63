# shellcheck shell=bash
# What the set-up scripts share. It must run on the bash 3.2 that macOS ships.

say() { printf '==> %s%s\n' "${VARPATH_STEP:-}" "$*" >&2; }

die() {
  printf '%s\n' "$*" >&2
  exit 1
}

# The same directory as backend.CacheDir.
if [[ -n ${VARPATH_CACHE:-} ]]; then
  cache=$VARPATH_CACHE
elif [[ $OSTYPE == darwin* ]]; then
  cache=$HOME/Library/Caches/varpath
else
  cache=${XDG_CACHE_HOME:-$HOME/.cache}/varpath
fi
[[ $cache == /* ]] || die "The cache directory must be an absolute path, not $cache: change VARPATH_CACHE."

# need_go MODULE
need_go() {
  command -v go >/dev/null || die "Go is missing: install version 1.26 or later from https://go.dev/dl/."
  # In a module, a Go from 1.21 on answers with the newer toolchain that it has fetched, or fails.
  local version
  if ! version=$(go -C "$1" env GOVERSION 2>&1) || [[ $version =~ ^go1\.([0-9]|1[0-9]|2[0-5])([^0-9]|$) ]]; then
    die "This Go is too old: install version 1.26 or later from https://go.dev/dl/. It said: ${version%%$'\n'*}"
  fi
}

# need_compiler COMMAND: the command may carry arguments, as in CC="ccache gcc".
need_compiler() {
  command -v "${1%% *}" >/dev/null ||
    die "The C/C++ compiler $1 is missing: run 'sudo apt install build-essential' on Debian or Ubuntu, or 'xcode-select --install' on macOS."
}

# need_conda sets $conda. Shell integration defines these names as functions, and exports their paths.
need_conda() {
  for conda in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    command -v "$conda" >/dev/null && return
  done
  die "None of micromamba, mamba and conda is installed: get micromamba from https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html."
}

# locked NAME COMMAND...: runs the command while no other set-up works on NAME.
# The lock is a link to its owner's process number, so one left by a killed set-up is taken over.
locked() {
  local lock=$cache/$1.lock owner waiting=
  shift
  mkdir -p "$cache" 2>/dev/null || true
  [[ -w $cache ]] || die "Cannot write to $cache: set VARPATH_CACHE to a directory that you can write to."
  until ln -s $$ "$lock" 2>/dev/null; do
    if ! owner=$(readlink "$lock"); then
      ln -s $$ "$lock" && break
      [[ -L $lock ]] || die "Cannot write to $cache: is the disk full?"
    elif [[ $owner == "$$" ]] || ! kill -0 "$owner" 2>/dev/null; then
      rm -f "$lock"
    else
      [[ -n $waiting ]] || say "Waiting for process $owner, which holds $lock"
      waiting=1
      sleep 1
    fi
  done
  "$@"
  rm -f "$lock"
}

# create_env PREFIX PACKAGE...: a conda prefix cannot be built aside and renamed, so a mark is
# written last, and a prefix without the mark is the remains of an interrupted set-up.
create_env() {
  local prefix=$1
  shift
  [[ ! -e $prefix/.ready ]] || return 0
  need_conda
  say "Installing from conda-forge: $*"
  rm -rf "$prefix"
  mkdir -p "$(dirname "$prefix")"
  "$conda" create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 ||
    die "$conda could not install the packages: check the network and the free disk space, then run this again."
  touch "$prefix/.ready"
}

# The XLA plugin that we build is built again when its sources change.
plugin_sources() { sed "" "$(dirname "${BASH_SOURCE[0]}")"/plugin/* | cksum; }
plugin_is_current() { [[ $(sed "" "$cache/xla/pjrt_c_api_cpu_plugin.so.sources" 2>/dev/null) == "$(plugin_sources)" ]]; }
