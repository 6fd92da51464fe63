"""Register this checkout's kernel in the user's own Jupyter folder, or remove it."""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path

from jupyter_core.paths import jupyter_data_dir

KERNELS = Path(__file__).resolve().parent / "jupyter" / "kernels"


def install(folder: Path, cache: str) -> None:
    spec = json.loads((KERNELS / "varpath" / "kernel.json").read_text(encoding="utf-8"))
    spec["argv"] = ["bash", str(KERNELS / "gonb" / "launch.sh"), "{connection_file}"]
    # An editor or a hub starts kernels without the variables of the user's shell.
    spec["env"] = {"VARPATH_CACHE": cache, "VARPATH_PATH": os.environ["PATH"]}
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / ".kernel.json.part"
    partial.write_text(json.dumps(spec, indent=2) + "\n", encoding="utf-8")
    partial.replace(folder / "kernel.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", help="the directory that set-up filled")
    parser.add_argument("--remove", action="store_true")
    options = parser.parse_args()
    folder = Path(jupyter_data_dir(), "kernels", "varpath")
    try:
        if not options.remove:
            install(folder, options.cache)
            print(f"The kernel Go (varpath) is registered in {folder}")
        elif folder.exists():
            shutil.rmtree(folder)
            print(f"Removed {folder}")
        else:
            print(f"There is no kernel in {folder}")
    except OSError as error:
        sys.exit(f"{error}. JUPYTER_DATA_DIR chooses another folder.")


if __name__ == "__main__":
    main()
