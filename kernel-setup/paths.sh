# shellcheck shell=bash disable=SC2034 # The variables are for the scripts that source this file.
# Where a checkout's tools live. A directory is named after the versions in it, so changing a
# version installs beside the old one, and checkouts that agree share one copy.

setup_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(dirname "$setup_dir")
# shellcheck source=kernel-setup/common.sh
source "$setup_dir/common.sh"

digest() { cksum | cut -d' ' -f1; }

# packages FILE lists an environment.yml's dependencies, one a line. micromamba, mamba and conda
# each read that file with a different command, but all take a list.
packages() { sed -n '/^dependencies:/,$ s/^ *- *\([^#]*[^# ]\).*/\1/p' "$1" | tr -d " \"'"; }

# env_dir FILE is where the environment that FILE describes is installed.
env_dir() { echo "$cache/envs/$(packages "$1" | digest)"; }

jupyter_env=$(env_dir "$setup_dir/environment.yml")
tools=$cache/tools/$(sed "" "$setup_dir"/tools/{go.mod,gonb/*} | digest)

# Cells are linked on every run, and leaving out the debugging tables halves that time.
kernel_goflags="-buildvcs=false '-ldflags=-s -w'"
