"""Write a student edition of the notebooks, which lacks the solutions."""

import argparse
import re
import shutil
import sys
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.sign import NotebookNotary

ABOUT_SOLUTIONS = re.compile(r"Each solution is folded under its exercise\. Click it to open it\.\s*")


def student_edition(path: Path) -> NotebookNode:
    notebook: NotebookNode = nbformat.read(path, as_version=4)
    cells: list[NotebookNode] = []
    for cell in notebook.cells:
        if "solution" not in cell.metadata.get("tags", []):
            cell.source = ABOUT_SOLUTIONS.sub("", cell.source)
            cells.append(cell)
        elif "// Your answer" not in cells[-1].source:  # A checked exercise has a cell for its answer already.
            cells.append(nbformat.v4.new_code_cell("// Your answer", id=cell.id))
    notebook.cells = cells
    return notebook


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", type=Path, help="the directory of the notebooks")
    parser.add_argument("handout", type=Path, help="the directory to write, which must be new")
    options = parser.parse_args()
    if options.handout.exists():
        sys.exit(f"{options.handout} exists, and may hold someone's answers: move or delete it first.")
    try:
        pages = {path.name: student_edition(path) for path in options.notebooks.glob("[0-9]*.ipynb")}
        shutil.copytree(options.notebooks / "data", options.handout / "data")
        for name, notebook in pages.items():
            nbformat.write(notebook, options.handout / name)
            # JupyterLab strips a slider's script from a notebook that is not signed.
            NotebookNotary().sign(nbformat.read(options.handout / name, as_version=4))
    except (OSError, ValueError) as error:
        sys.exit(f"The handout was not written: {error}")
    print(f"Wrote {len(pages)} notebooks to {options.handout}, trusted in this computer's 'make lab'.")
    print("On another computer, a slider moves once its cell has run, or after Trust Notebook in the command palette.")


if __name__ == "__main__":
    main()
