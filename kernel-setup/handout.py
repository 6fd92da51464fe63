"""Write a student edition of the notebooks, which lacks the solutions."""

import argparse
import re
import shutil
import sys
from pathlib import Path

import nbformat

ABOUT_SOLUTIONS = re.compile(r"Each solution is folded under its exercise\. Click it to open it\.\s*")


def student_edition(path: Path) -> str:
    notebook = nbformat.read(path, as_version=4)
    for number, cell in enumerate(notebook.cells):
        if "solution" in cell.metadata.get("tags", []):
            notebook.cells[number] = nbformat.v4.new_code_cell("// Your answer", id=cell.id)
        else:
            cell.source = ABOUT_SOLUTIONS.sub("", cell.source)
    return str(nbformat.writes(notebook)) + "\n"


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
        for name, text in pages.items():
            (options.handout / name).write_text(text, encoding="utf-8")
    except (OSError, ValueError) as error:
        sys.exit(f"The handout was not written: {error}")
    print(f"Wrote {len(pages)} notebooks to {options.handout}")


if __name__ == "__main__":
    main()
