"""Jupyter notebooks: Markdown cells, code, and the outputs that are text."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ods_agent.core.records import Page
from ods_agent.core.text import printable
from ods_agent.evidence.places import place_mark, without_marks
from ods_agent.sources.formats import writing
from ods_agent.sources.formats.plain import read_markdown

_BASE64 = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+")


def read_notebook(url: str, text: str) -> Page:
    notebook = json.loads(text)
    about = notebook.get("metadata", {})
    language = about.get("language_info", {}).get("name") or about.get("kernelspec", {}).get("language", "")
    title, outline = "", []
    for number, cell in enumerate(notebook["cells"], 1):
        source = _text(cell.get("source"))
        outline.append(place_mark(f"cell {number}"))
        if cell.get("cell_type") == "markdown":
            page = read_markdown(url, source)
            title = title or page.title
            outline.append(page.text)
        else:
            blocks = [(source, language), *((output, "") for output in _outputs(cell))]
            outline += [writing.code(code, kind) for code, kind in blocks if code.strip()]
    return Page(url=url, title=title, text="\n".join(outline))


def _outputs(cell: dict[str, Any]) -> Iterator[str]:
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if "ename" in output:
            yield _text(f"{output['ename']}: {output.get('evalue', '')}")
        elif not any(kind.startswith("image/") for kind in data):  # a picture's text only says that it is one
            yield _text(output.get("text") or data.get("text/markdown") or data.get("text/plain"))


def _text(lines: str | list[str] | None) -> str:
    return without_marks(_BASE64.sub("", printable("".join(lines or "")))).strip("\n")
