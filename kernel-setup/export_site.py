"""Export saved notebooks as static HTML with an index. The pages need no network."""

import argparse
import re
import shutil
import sys
import tempfile
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import nbformat
from bs4 import BeautifulSoup
from nbconvert.filters.highlight import Highlight2HTML
from nbconvert.filters.markdown_mistune import markdown2html_mistune
from nbformat import NotebookNode

HERE = Path(__file__).resolve().parent
MATHJAX = Path(sys.prefix, "lib/mathjax/es5/tex-svg-full.js")
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="stylesheet" href="site.css">
<script>
MathJax = {{tex: {{inlineMath: [["$", "$"], ["\\\\(", "\\\\)"]]}}, options: {{enableMenu: false}}}};
</script>
<script defer src="mathjax.js"></script>
<nav>{navigation}</nav>
<main>
{body}
</main>
<nav>{navigation}</nav>
</html>
"""
highlight = Highlight2HTML(pygments_lexer="go")


@dataclass
class Chapter:
    file: str
    title: str
    opening: str
    body: str

    def link(self, label: str) -> str:
        return f'<a href="{quote(self.file)}">{escape(label)}</a>'


def output_html(output: NotebookNode) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return str(data["text/html"])
    if "image/png" in data:
        width = output.metadata.get("image/png", {}).get("width", "")
        source = f"data:image/png;base64,{data['image/png']}"
        return f'<img alt="A figure" width="{width}" src="{source}">'
    if "text/markdown" in data:
        return markdown2html_mistune(data["text/markdown"])
    return f"<pre>{escape(output.get('text') or data.get('text/plain', ''))}</pre>"


def cell_html(cell: NotebookNode) -> str:
    if cell.cell_type == "markdown":
        page = markdown2html_mistune(cell.source)
    elif cell.cell_type == "code" and cell.source.strip():
        if cell.execution_count is None:
            raise ValueError("a cell has not been run: run 'make notebooks SAVE=1' first")
        page = highlight(cell.source)
        page += "".join(f'<div class="output">{output_html(o)}</div>' for o in cell.outputs)
    else:
        return ""
    if "solution" in cell.metadata.get("tags", []):
        comment = re.match(r"// *(.+)", cell.source)
        summary = escape(comment[1] if comment else "Solution")
        return f"<details><summary>{summary}</summary>{page}</details>"
    return page


def relink(page: BeautifulSoup, source: Path, site: Path) -> None:
    """Point links at the exported pages, and copy the project's files that they name."""
    project = source.parent
    for tag in page.select("a[href], img[src]"):
        attribute = "href" if tag.name == "a" else "src"
        address = urlsplit(str(tag[attribute]))
        if address.scheme or address.netloc or not address.path:
            continue
        target = (source / unquote(address.path)).resolve()
        if target.suffix == ".ipynb" and target.parent == source:
            tag[attribute] = address._replace(path=quote(f"{target.stem}.html")).geturl()
        elif target.is_file() and target.is_relative_to(project):
            copy = Path("files", target.relative_to(project))
            if target.suffix in (".go", ".md"):  # Browsers would download these, not show them.
                copy = copy.with_name(f"{copy.name}.txt")
            (site / copy).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(target, site / copy)
            tag[attribute] = quote(copy.as_posix())
        else:
            del tag[attribute]


def read_chapter(path: Path, site: Path) -> Chapter:
    try:
        cells = nbformat.read(path, as_version=4).cells
        page = BeautifulSoup("\n".join(map(cell_html, cells)), "html.parser")
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from error
    for pilcrow in page.select("a.anchor-link"):
        pilcrow.decompose()
    relink(page, path.parent, site)
    title = page.h1.get_text() if page.h1 else path.stem
    return Chapter(f"{path.stem}.html", title, str(page.p or ""), str(page))


def write_site(source: Path, site: Path) -> int:
    chapters = [read_chapter(path, site) for path in sorted(source.glob("[0-9]*.ipynb"))]
    if not chapters:
        raise ValueError(f"there are no notebooks in {source}")

    def write(file: str, title: str, body: str, links: list[str]) -> None:
        page = PAGE.format(title=escape(title), body=body, navigation="".join(links))
        (site / file).write_text(page, encoding="utf-8")

    for i, chapter in enumerate(chapters):
        links = [c.link(f"← {c.title}") for c in chapters[:i][-1:]]
        links += ['<a href="index.html">Contents</a>']
        links += [c.link(f"{c.title} →") for c in chapters[i + 1 : i + 2]]
        write(chapter.file, chapter.title, chapter.body, links)
    title = "varpath: a course in conditional diffusion regression"
    contents = "".join(f"<h3>{c.link(c.title)}</h3>{c.opening}" for c in chapters)
    write("index.html", title, f"<h1>{title}</h1>{contents}", [])
    shutil.copyfile(HERE / "site.css", site / "site.css")
    shutil.copyfile(MATHJAX, site / "mathjax.js")
    return len(chapters)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", type=Path, help="the directory of the notebooks")
    parser.add_argument("site", type=Path, help="the directory to write")
    options = parser.parse_args()
    try:
        # Built aside, so that a notebook that cannot be exported leaves the old site whole.
        with tempfile.TemporaryDirectory() as draft:
            pages = write_site(options.notebooks.resolve(), Path(draft))
            shutil.copytree(draft, options.site, dirs_exist_ok=True)
        options.site.chmod(0o755)  # copytree gave it the draft's private mode.
    except (OSError, ValueError) as error:
        sys.exit(f"The site was not written: {error}")
    print(f"Wrote {pages} pages. Open {options.site / 'index.html'}")


if __name__ == "__main__":
    main()
