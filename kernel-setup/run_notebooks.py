"""Execute notebooks headless, and fail on anything that went wrong in a cell.

GoNB reports a panic or a non-zero exit only as text on stderr, which nbclient
counts as success. So here any output on stderr is a failure.
"""

import argparse
import re
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parent.parent
KERNEL = {"display_name": "Go (varpath)", "language": "go", "name": "varpath"}
MAX_BYTES = 2_000_000


class NotebookError(Exception):
    """A notebook did not run cleanly, or cannot be saved."""


@dataclass
class Watcher:
    """Times each cell, and stops the run at the first that failed."""

    seconds: dict[int, float] = field(default_factory=dict)
    cell: int = 0  # Counted from 1, text cells included.
    started: float = 0.0

    def before(self, cell_index: int, **_: Any) -> None:
        self.cell, self.started = cell_index + 1, time.monotonic()

    def after(self, cell: NotebookNode, **_: Any) -> None:
        self.seconds[self.cell] = time.monotonic() - self.started
        complaints = [text for output in cell.outputs if (text := complaint(output))]
        if complaints:
            raise NotebookError("".join(complaints))
        if "show.Textf(\"%s\", exercise." in cell.source:
            want = "Right" if "solution" in cell.metadata.get("tags", []) else "Not yet"
            said = [output.get("data", {}).get("text/plain", "") for output in cell.outputs]
            if not any(text.startswith(want) for text in said):
                raise NotebookError(f"its check must say '{want}', and said {said}")


def complaint(output: NotebookNode) -> str:
    if output.output_type == "error":
        return "\n".join([output.evalue, *output.traceback]) or "error"
    if output.output_type == "stream" and output.name == "stderr":
        return str(output.text)
    return ""


def execute(notebook: NotebookNode, directory: Path, timeout: int) -> dict[int, float]:
    """Run every cell in place, and return the seconds that each took."""
    watcher = Watcher()
    client = NotebookClient(
        notebook,
        kernel_name="varpath",
        timeout=timeout,
        startup_timeout=120,
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(directory)}},
        on_cell_execute=watcher.before,
        on_cell_executed=watcher.after,
    )
    with tempfile.TemporaryFile("w+") as log:
        try:
            client.execute(stdout=log, stderr=log)
        except CellTimeoutError:
            reason = f"it was still running after {timeout} s"
        except (NotebookError, CellExecutionError) as error:
            reason = str(error)
        except (DeadKernelError, RuntimeError) as error:
            log.seek(0)
            reason = f"{error}\n{log.read()[-2000:]}"
        else:
            return watcher.seconds
    source = notebook.cells[watcher.cell - 1].source if watcher.cell else ""
    raise NotebookError(f"cell {watcher.cell} failed:\n{source}\n----\n{reason}")


def tidy(notebook: NotebookNode) -> None:
    """Leave only what the code determines, so that saving twice gives the same file."""
    # JupyterLab marks a notebook as changed unless it has the kernel's own description of Go.
    notebook.metadata = {"kernelspec": KERNEL, "language_info": notebook.metadata.language_info}
    notebook.nbformat_minor = 5
    for number, cell in enumerate(notebook.cells, 1):
        cell.id = f"cell-{number}"
        cell.metadata.pop("execution", None)
        if cell.cell_type != "code":
            continue
        # Progress bars and notices depend on what was stored. lib/show marks them.
        cell.outputs = [o for o in cell.outputs if "varpath_passing" not in o.get("metadata", {})]
        if "solution" in cell.metadata.get("tags", []):
            cell.metadata.pop("collapsed", None)
            cell.metadata.jupyter = {"source_hidden": True}  # custom.css folds the output with it.


def save(notebook: NotebookNode, path: Path) -> None:
    tidy(notebook)
    local = "|".join([re.escape(f"{ROOT}/"), re.escape(f"{Path.home()}/."), r"/gonb_[0-9a-f]{8}"])
    for number, cell in enumerate(notebook.cells, 1):
        if found := re.search(local, str(cell.get("outputs", ""))):
            raise NotebookError(f"not saved: cell {number} shows a local path, {found[0]}")
    content = (nbformat.writes(nbformat.from_dict(notebook)) + "\n").encode()
    if len(content) > MAX_BYTES:
        raise NotebookError(f"not saved: {len(content):,} bytes is over the limit of {MAX_BYTES:,}")
    partial = path.with_name(f".{path.name}.part")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def run(path: Path, timeout: int, keep_outputs: bool) -> str:
    started = time.monotonic()
    notebook = nbformat.read(path, as_version=4)
    seconds = execute(notebook, path.parent, timeout)
    if keep_outputs:
        save(notebook, path)
    summary = f"{time.monotonic() - started:.1f} s"
    if seconds:
        slowest = max(seconds, key=lambda cell: seconds[cell])
        summary += f", slowest is cell {slowest} at {seconds[slowest]:.1f} s"
    return summary


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--save", action="store_true", help="write the outputs into the files")
    parser.add_argument("--timeout", type=int, default=600, help="seconds allowed to a cell")
    options = parser.parse_args()
    failed = False
    for path in options.notebooks:
        try:
            print(f"ok    {path}  {run(path, options.timeout, options.save)}", flush=True)
        except (NotebookError, OSError, ValueError, nbformat.ValidationError) as error:
            print(f"FAIL  {path}  {error}", flush=True)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
