"""Jupyter notebooks: Markdown cells, code, and the outputs that are text."""

import json
import re
from collections import Counter
from typing import Any

from ods_agent.core.records import Omission, Page
from ods_agent.core.text import printable
from ods_agent.evidence.places import place_mark, without_marks
from ods_agent.sources.formats import writing
from ods_agent.sources.formats.markdown import read_markdown

_BASE64 = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+")
_OVERWRITTEN = re.compile(r"(?m)^.*\r(?=[^\r\n])")  # as by a progress bar
_ONLY_A_NAME = re.compile(r"(<[\w.]+( object)?( at 0x\w+)?>)?")  # the plain form of what has none


def read_notebook(url: str, text: str) -> Page:
    notebook = json.loads(text)
    about = notebook.get("metadata", {})
    language = about.get("language_info", {}).get("name") or about.get("kernelspec", {}).get("language", "")
    title, outline = "", []
    left_out: Counter[Omission] = Counter()
    for number, cell in enumerate(notebook["cells"], 1):
        source = _text(cell.get("source"))
        outline.append(place_mark(f"cell {number}"))
        if cell.get("cell_type") == "markdown":
            page = read_markdown(url, source)
            title = title or page.title
            outline.append(page.text)
            left_out.update(page.left_out)
        else:
            outline.append(_code(source, language))
            outline += [_output(output, left_out) for output in cell.get("outputs", [])]
    return Page(url=url, title=title, text="\n".join(filter(None, outline)), left_out=+left_out)


def _output(output: dict[str, Any], left_out: Counter[Omission]) -> str:
    """Of its forms, the plainest that says what it is."""
    data = output.get("data", {})
    if "ename" in output:
        return _code(_text(f"{output['ename']}: {output.get('evalue', '')}"))
    if any(kind.startswith("image/") for kind in data):  # a picture's text only says that it is one
        left_out["picture"] += 1
        return ""
    if any(kind.startswith(("application/vnd.plotly", "application/vnd.vega")) for kind in data):
        left_out["chart"] += 1
        return ""
    plain = _text(output.get("text") or data.get("text/plain"))
    if "text/markdown" in data:
        page = read_markdown("", _text(data["text/markdown"]))
    elif not data or not _ONLY_A_NAME.fullmatch(plain):
        return _code(plain)
    elif "text/html" in data:
        from ods_agent.sources.formats.html.reader import read_html

        page = read_html("", _text(data["text/html"]), quickly=True)
    elif "application/json" in data:
        return _code(json.dumps(data["application/json"], ensure_ascii=False, indent=1), "json")
    else:
        left_out["other"] += not {"text/plain", "text/latex"}.issuperset(data)
        return _code(_text(data.get("text/latex")))
    left_out.update(page.left_out if page.text.strip() else ["other"])
    return f"{without_marks(page.text)}\n"


def _code(text: str, language: str = "") -> str:
    return writing.code(text, language) if text.strip() else ""


def _text(lines: str | list[str] | None) -> str:
    text = "".join(lines or "")
    return without_marks(_BASE64.sub("", printable(_OVERWRITTEN.sub("", text) if "\r" in text else text))).strip("\n")
