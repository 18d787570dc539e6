"""The styles of references. Each CSL file in this folder is one, and the user may name another."""

import re
from pathlib import Path
from typing import Any

# Before a source list in a style, which by itself looks like anyone's.
STYLED_BY_ODS = "<!-- References formatted by ods -->"

_SHIPPED = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.csl"))}
_SPELLINGS = {
    "apa": "apa(7(th)?(edition)?)?",
    "gb-t-7714": "(chinanationalstandard)?gbt?7714(2015)?(numeric)?|gbt|国标",
    "vancouver": "vancouver|nlm",
}


def shipped_style(written: str) -> str | None:
    plain = re.sub(r"[\W_]", "", written.lower())
    return next((name for name in _SHIPPED if re.fullmatch(_SPELLINGS.get(name, name), plain)), None)


def style_named(written: str) -> str:
    """The name of one of ours, or the absolute path of a file that can be used."""
    if name := shipped_style(written):
        return name
    if not written.lower().endswith(".csl"):
        raise ValueError(f"it must be {', '.join(_SHIPPED)} or the path of a .csl file")
    load_style(path := str(Path(written).expanduser().absolute()))
    return path


def load_style(name: str) -> Any:
    from citeproc import CitationStylesStyle

    try:
        with _SHIPPED.get(name, Path(name)).open("rb") as file:
            style = CitationStylesStyle(file, validate=False)
        if style.has_bibliography():
            return style
    except OSError as error:
        raise ValueError(f"that file cannot be read ({error.strerror})") from None
    except (SyntaxError, AttributeError):  # it is not XML, or not CSL
        pass
    raise ValueError("that file is no CSL style with a bibliography of its own")
