"""What people really type in a settings file or a variable. No advice here repeats a value, which may be a secret."""

import json
import re
from contextlib import suppress
from typing import Any

WINDOWS_PATH = "A backslash in \"double quotes\" starts an escape. Write a Windows path in 'single quotes'."
NOT_UTF8 = "It is not UTF-8 text. Save it as UTF-8."

_STRINGS_AND_COMMENT = re.compile(r""""[^"]*"|'[^']*'|#.*""")
# The first of these that is found in the faulty line, outside its strings and its comment, names the cause.
_CAUSES = {
    r"\x00": NOT_UTF8,
    r"^\s*(```|~~~)": "That line is a Markdown code fence. Remove it.",
    r"[“”‘’„«»「」]": 'It has curly quotes. Use straight ones, as in key = "value".',
    r"[\xa0\u2000-\u200f\u3000\ufeff]": "It holds a special space, as text copied from a page can. Type it again.",
    r"[＝，［］【】＃]": "It has full-width punctuation. Type = , [ ] and # in their ASCII forms.",
    r"^\s*(;|//)": "A comment starts with #.",
    r"^\s*(export |set |\$env:)?ODS_": "That is an environment variable. Here, write the key under its [section].",
    r"(?i)=\s*(true|false|yes|no|on|off)\s*$": "Write true or false, in lower case.",
    r"""^\s*[\w.-]+\s*(:|$)|=\s*$""": 'Write each setting as key = "value".',
    r"""=\s*\[?\s*[^\s\[\]{,"]""": "Text needs quotes, as in key = \"value\", and a Windows path 'single quotes'.",
}


def syntax_advice(text: str, complaint: str) -> str:
    """Why the TOML parser made this complaint about `text`."""
    if re.search(r"Cannot (declare|overwrite)", complaint):
        return "A section or key is given twice. Keep one."
    place = re.search(r"at line (\d+)", complaint)
    line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
    if re.search(r'"[^"]*\\', line):
        return WINDOWS_PATH
    bare = _STRINGS_AND_COMMENT.sub(lambda found: "" if found[0].startswith("#") else '""', line)
    fallback = 'Check its quotes and brackets: key = "value", or key = ["one", "two"].'
    return next((cause for sign, cause in _CAUSES.items() if re.search(sign, bare)), fallback)


def is_mangled_path(value: Any) -> bool:
    r"""The path "C:\temp\new" is valid TOML, but what it holds is a tab and a line break."""
    items = value if isinstance(value, list) else [value]
    return any(isinstance(item, str) and re.search(r"[\b\t\n\f\r]", item) for item in items)


def unquoted(value: str) -> str:
    """cmd.exe and `docker --env-file` leave the quotes in a variable's value."""
    inside = re.fullmatch(r""""([^"]*)"|'([^']*)'|[“‘]([^“”‘’]*)[”’]""", value := value.strip())
    return inside[inside.lastindex or 0].strip() if inside else value


def variable_value(value: str) -> str | list[Any]:
    """A list may also be written as it is in the file."""
    if (value := unquoted(value)).startswith("["):
        with suppress(ValueError):
            return list(json.loads(value))
    return value
