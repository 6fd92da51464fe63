#!/usr/bin/env bash
# Runs the Jupyter environment's Python with the GoNB kernel in sight and the user's own Jupyter
# configuration out of it. Use "-m module": the environment's own scripts start with a #! line,
# which breaks when the cache's path has a space.
set -euo pipefail
# shellcheck source=kernel-setup/paths.sh
source "$(dirname "${BASH_SOURCE[0]}")/paths.sh"
[[ -e $jupyter_env/.ready && -e $tools/.ready ]] || die "JupyterLab and its kernel are not installed yet: run 'make setup'."

export JUPYTER_PATH=$setup_dir/jupyter JUPYTER_CONFIG_PATH=$setup_dir/jupyter
export JUPYTER_CONFIG_DIR=$cache/jupyter/config JUPYTER_DATA_DIR=$cache/jupyter/data
unset JUPYTER_RUNTIME_DIR JUPYTERLAB_DIR JUPYTERLAB_SETTINGS_DIR JUPYTERLAB_WORKSPACES_DIR PYTHONPATH PYTHONHOME
exec "$jupyter_env/bin/python" -s -B "$@"
