"""reStructuredText's inline markup, as plain words."""

import re

from ods_agent.sources.formats.plain import raised

STRUCK = re.compile(r":(?:del|strike|strikethrough):(?=`)")  # the names that documents give to such a role
_INLINE = re.compile(
    r"(?s)``(?P<code>.{1,300}?)``"
    r"|(?P<role>:[\w:.+-]{1,40}:)?`(?P<text>[^`]{1,300}?)(?P<target>\s<[^`<>]+>)?`(?P<after>_{1,2}|:su[bp]\w*:)?"
    r"|(?<![\w*\\])(?P<stars>\*\*?)(?P<stressed>[^\s*](?:[^*]{0,300}[^\s*])?)(?P=stars)(?![\w*])"
    r"| ?\[[#*\d][\w-]{0,40}\]_|\\(?: |(?P<escaped>\S))"
)
_DEFINITION = re.compile(r"(?m)^ *\.\. +\|([^|\n]+)\| +(replace|unicode):: +(.*(?:\n +[^\s:.].*)*)")
_USE = re.compile(r"\\?\|([^|\s](?:[^|\n]{0,80}[^|\s\\])?)\\?\|_{0,2}")
_CODE_POINT = re.compile(r"(?i)(?:0x|U\+|\\[xu]|&#x)([\da-f]{1,5});? *")
_LONGEST_VALUE = 500  # or a short file could stand for a huge text


def plain(text: str) -> str:
    """Without inline markup, but with as many lines."""
    return _INLINE.sub(_bare, text)


def substituted(text: str, document: str) -> str:
    """With each |name| that the document defines written out."""
    values = {}
    for name, kind, value in _DEFINITION.findall(document) if ".. |" in document else ():
        if kind == "unicode":
            value = _CODE_POINT.sub(lambda code: chr(int(code[1], 16)), value.partition(" ..")[0])
        if len(value) <= _LONGEST_VALUE:
            values[name] = " ".join(plain(value).split())
    return _USE.sub(lambda use: values.get(use[1], use[0]), text) if values else text


def _bare(found: re.Match[str]) -> str:
    if not (text := found["text"]):
        return found["code"] or found["stressed"] or found["escaped"] or ""
    role, target = found["role"] or found["after"] or "", found["target"] or ""
    if STRUCK.match(f"{role}`"):
        return " " + "\n" * found[0].count("\n")
    if role in (":sup:", ":superscript:"):
        return raised(text)
    if role in (":sub:", ":subscript:"):
        after_digit = found.string[max(0, found.start() - 3) : found.start()].removesuffix("\\ ")[-1:].isdigit()
        return f"_{text}" if after_digit else text
    if role in ("", ":math:", ":code:", ":literal:"):
        return text + target
    return re.sub(r"^[~!](?=[^\W\d]|[._])", "", text) + "\n" * target.count("\n")
