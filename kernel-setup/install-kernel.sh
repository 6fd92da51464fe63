#!/usr/bin/env bash
# Unlike python.sh, this leaves the user's Jupyter folder in sight. With --remove it takes the kernel out again.
set -euo pipefail
# shellcheck source=kernel-setup/paths.sh
source "$(dirname "${BASH_SOURCE[0]}")/paths.sh"
[[ -e $jupyter_env/.ready ]] || die "JupyterLab is not installed yet: run 'make setup'."
exec "$jupyter_env/bin/python" -I -B "$setup_dir/install_kernel.py" "$cache" "$@"
