#!/usr/bin/env bash
# Opens JupyterLab on the notebooks. Arguments go to JupyterLab, as in: lab.sh --no-browser --port=9000
set -euo pipefail
# shellcheck source=kernel-setup/paths.sh
source "$(dirname "${BASH_SOURCE[0]}")/paths.sh"

# The server's root is the checkout, so that a notebook's links to lib/ and docs/ open.
cd "$root"
first=(notebooks/01-*.ipynb)
start=${first[0]}
[[ -e $start ]] || start=notebooks

# Sliders move only in a trusted notebook. Those of the commit are as trustworthy as this script, and no others are signed.
shipped=()
for notebook in notebooks/[0-9]*.ipynb; do
  if git show "HEAD:./$notebook" 2>/dev/null | cmp -s - "$notebook"; then shipped+=("$notebook"); fi
done
[[ ${#shipped[@]} == 0 ]] || "$setup_dir/python.sh" -m nbformat.sign "${shipped[@]}" >/dev/null ||
  say "The notebooks could not be signed, so a slider moves only after its cell has run."

mkdir -p "$cache/jupyter/config/custom"
cp "$setup_dir/jupyter/custom.css" "$cache/jupyter/config/custom"
# Under WSL the browser is Windows's, and cannot open the file that JupyterLab would redirect it through.
[[ -z ${WSL_DISTRO_NAME:-} ]] || set -- --ServerApp.use_redirect_file=False "$@"
# "make lab" writes the explorer to bin/static. As a notebook's file it could run no scripts, so it is served under /static/.
set -- --ServerApp.extra_static_paths="$root/bin/static" "$@"
exec "$setup_dir/python.sh" -m jupyterlab --config="$setup_dir/jupyter/lab.json" --LabApp.default_url="/lab/tree/$start" "$@"
