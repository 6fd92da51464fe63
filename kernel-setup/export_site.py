"""Export saved notebooks and the manual as static HTML with an index. The pages need no network."""

import argparse
import csv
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
{mathjax}
<nav>{navigation}</nav>
<main>
{body}
</main>
<nav>{navigation}</nav>
</html>
"""
MATHJAX_SCRIPT = '<script defer src="mathjax.js"></script>'
CONTENTS = '<a href="index.html">Contents</a>'
# Where "make lab" serves the explorer, and where it lies in the site.
EXPLORER_IN_LAB = "/static/explorer/index.html"
EXPLORER = "explorer/index.html"
INVITATION = f"""<a class="explorer" href="{EXPLORER}#step=1"><strong>Start with the explorer</strong>
Drag an input, paint an error into the score, and watch one network give three variances. It needs nothing but this browser.</a>"""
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
    if output.output_type == "error":
        raise ValueError("a cell failed, so its output is missing: run 'make notebooks SAVE=1' again")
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


class Site:
    """Writes a page for each notebook, and for each file of the project that a page links to."""

    def __init__(self, notebooks: Path, out: Path, has_explorer: bool) -> None:
        self.notebooks, self.project, self.out = notebooks, notebooks.parent, out
        self.has_explorer = has_explorer
        self.seen: set[Path] = set()
        self.missing: list[str] = []

    def write(self, file: str, title: str, body: str, links: list[str]) -> None:
        mathjax = MATHJAX_SCRIPT if "$" in body else ""
        page = PAGE.format(title=escape(title), mathjax=mathjax, body=body, navigation="".join(links))
        (self.out / file).write_text(page, encoding="utf-8")

    def parse(self, html: str, source: Path) -> BeautifulSoup:
        """Point the links of a file's page at the site's own pages."""
        page = BeautifulSoup(html, "html.parser")
        for pilcrow in page.select("a.anchor-link"):
            pilcrow.decompose()
        for heading in page.select("h1, h2, h3, h4"):  # The anchors that GitHub gives them.
            heading["id"] = re.sub(r"[^\w -]", "", heading.get_text().strip().lower()).replace(" ", "-")
        for tag in page.select("a[href], img[src]"):
            attribute = "href" if tag.name == "a" else "src"
            address = urlsplit(str(tag[attribute]))
            if address.scheme or address.netloc or not address.path:
                continue
            target = (source.parent / unquote(address.path)).resolve()
            if address.path == EXPLORER_IN_LAB or target == self.project / "site" / EXPLORER:
                file = EXPLORER if self.has_explorer else ""
            elif target.exists():
                file = self.publish(target)
            else:
                file = ""
                self.missing.append(f"{address.path} (in {source.relative_to(self.project)})")
            if file:
                tag[attribute] = address._replace(path=quote(file)).geturl()
            else:
                del tag[attribute]
        return page

    def publish(self, target: Path) -> str:
        """Return the name of a file's page, or "" if it has none. The site is one folder."""
        if target.suffix == ".ipynb" and target.parent == self.notebooks:
            return f"{target.stem}.html"
        if not (target.is_file() and target.is_relative_to(self.project)):
            return ""
        name = target.relative_to(self.project).as_posix()
        as_it_is = target.suffix in (".png", ".pdf", ".svg", ".onnx", ".xlsx")
        file = name.replace("/", "-") + ("" if as_it_is else ".html")
        if target not in self.seen:
            self.seen.add(target)
            if as_it_is:
                shutil.copyfile(target, self.out / file)
            else:
                title, body = self.file_page(target, name)
                self.write(file, title, body, [CONTENTS])
        return file

    def file_page(self, path: Path, name: str) -> tuple[str, str]:
        """Return a file's title and its HTML. A page of the manual has its first heading as its title."""
        text = path.read_text(encoding="utf-8")
        if path.suffix == ".md":
            page = self.parse(markdown2html_mistune(text), path)
            return page.h1.get_text() if page.h1 else name, str(page)
        if path.suffix == ".csv":
            rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in csv.reader(text.splitlines()))
            body = f'<table class="tex2jax_ignore mathjax_ignore"><tr>{"</tr><tr>".join(rows)}</tr></table>'
        else:
            body = highlight(text) if path.suffix == ".go" else f"<pre>{escape(text)}</pre>"
        return name, f"<h1>{escape(name)}</h1>{body}"

    def chapter(self, path: Path) -> Chapter:
        try:
            cells = nbformat.read(path, as_version=4).cells
            page = self.parse("\n".join(map(cell_html, cells)), path)
        except ValueError as error:
            raise ValueError(f"{path.name}: {error}") from error
        title = page.h1.get_text() if page.h1 else path.stem
        return Chapter(f"{path.stem}.html", title, str(page.p or ""), str(page))


def write_site(source: Path, out: Path, has_explorer: bool) -> int:
    site = Site(source, out, has_explorer)
    chapters = [site.chapter(path) for path in sorted(source.glob("[0-9]*.ipynb"))]
    if not chapters:
        raise ValueError(f"there are no notebooks in {source}")
    for i, chapter in enumerate(chapters):
        before = [c.link(f"← {c.title}") for c in chapters[:i][-1:]]
        after = [c.link(f"{c.title} →") for c in chapters[i + 1 : i + 2]]
        site.write(chapter.file, chapter.title, chapter.body, [*before, CONTENTS, *after])
    title = "varpath: a course in conditional diffusion regression"
    contents = "".join(f"<h3>{c.link(c.title)}</h3>{c.opening}" for c in chapters)
    if manual := site.publish(site.project / "README.md"):
        contents += f'<h2><a href="{manual}#the-manual">The manual</a></h2>'
    if site.missing:
        raise ValueError(f"these figures or linked files are missing: {', '.join(site.missing)}")
    invitation = INVITATION if has_explorer else ""
    site.write("index.html", title, f"<h1>{title}</h1>{invitation}{contents}", [])
    shutil.copyfile(HERE / "site.css", out / "site.css")
    shutil.copyfile(MATHJAX, out / "mathjax.js")
    return len(list(out.glob("*.html")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", type=Path, help="the directory of the notebooks")
    parser.add_argument("site", type=Path, help="the directory to write")
    options = parser.parse_args()
    try:
        # Built aside, so that a notebook that cannot be exported leaves the old site whole.
        with tempfile.TemporaryDirectory() as draft:
            pages = write_site(options.notebooks.resolve(), Path(draft), (options.site / EXPLORER).exists())
            shutil.copytree(draft, options.site, dirs_exist_ok=True)
        options.site.chmod(0o755)  # copytree gave it the draft's private mode.
    except (OSError, ValueError) as error:
        sys.exit(f"The site was not written: {error}")
    print(f"Wrote {pages} pages. Open {options.site / 'index.html'}")


if __name__ == "__main__":
    main()
