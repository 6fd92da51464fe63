#!/usr/bin/env bash
# Opens JupyterLab on the notebooks. Arguments go to JupyterLab, as in: lab.sh --no-browser --port=9000
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# The server's root is the checkout, so that a notebook's links to lib/ and docs/ open.
cd "$here/.."
first=(notebooks/01-*.ipynb)
start=${first[0]}
[[ -e $start ]] || start=notebooks
exec "$here/python.sh" -m jupyterlab --config="$here/jupyter/lab.json" --LabApp.default_url="/lab/tree/$start" "$@"
