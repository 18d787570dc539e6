"""Text within a line of Markdown. Only code spans, formulas and emphasis that we put there are ever markup."""

import re

from ods_agent.core.text import ADDRESS, one_line

ANY_ADDRESS = re.compile(rf"(?:{ADDRESS.pattern})|\b(?:www\.|ftp://)[!#-'*-;=?-Z_a-z~]*[A-Za-z0-9/]", re.IGNORECASE)
FORMULA = re.compile(r"\$\$[^$`]{1,2000}\$\$|(?<![A-Za-z\d$\\])\$(?![\s$])[^$`\n]{1,500}(?<![\s\\])\$(?![A-Za-z\d$])")
CODE_SPAN = re.compile(r"(`[^`\n]+`)")
VERBATIM = re.compile(rf"(`[^`\n]+`|{FORMULA.pattern})")

# While a draft is cut into sentences, these private characters stand where its emphasis opens and closes.
EMPHASIS = {"strong_open": "\ue000", "strong_close": "\ue001", "em_open": "\ue002", "em_close": "\ue003"}
_NO_EMPHASIS = dict.fromkeys(map(ord, EMPHASIS.values()))
_PAIRS = {"**": re.compile("\ue000([^\ue000\ue001]+)\ue001"), "*": re.compile("\ue002([^\ue002\ue003]+)\ue003")}

_SPECIAL = re.compile(r"[\\`*\[\]<>~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_COULD_LINK = re.compile(rf"\][(\[:]|<[^\s=]|&#?\w+;|{ANY_ADDRESS.pattern}", re.IGNORECASE)


def without_emphasis(text: str) -> str:
    return text.translate(_NO_EMPHASIS)


def with_emphasis(text: str) -> str:
    """Safe Markdown for a text that has the private characters. One that lacks its partner is dropped."""
    markdown = escape(text)
    for stars, pair in _PAIRS.items():
        markdown = pair.sub(rf"{stars}\1{stars}", markdown)
    # CommonMark closes no emphasis between punctuation and a letter, and Chinese leaves no space there.
    return without_emphasis(re.sub(r"([：。！？，])\*\*(?=\w)", r"**\1", markdown))


def escape(text: str) -> str:
    """No markup is left but code spans and formulas. An address becomes code, or a renderer would link it."""
    pieces = VERBATIM.split(one_line(text))
    escaped = (piece if index % 2 and _is_inert(piece) else _escape_prose(piece) for index, piece in enumerate(pieces))
    return "".join(escaped).replace("``", "` `")


def _is_inert(verbatim: str) -> bool:
    """A renderer that knows no formulas reads them as Markdown."""
    return verbatim.startswith("`") or not _COULD_LINK.search(verbatim)


def _escape_prose(text: str) -> str:
    pieces = re.split(f"({ANY_ADDRESS.pattern})", text, flags=re.IGNORECASE)
    return "".join(f"`{piece}`" if index % 2 else _SPECIAL.sub(r"\\\g<0>", piece) for index, piece in enumerate(pieces))
