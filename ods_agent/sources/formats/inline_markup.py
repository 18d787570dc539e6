"""Markdown's inline markup, and the HTML that it may hold, as plain words on the lines where they stood."""

import re
from collections import Counter
from html import unescape

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from ods_agent.core.records import Omission
from ods_agent.core.text import one_line
from ods_agent.sources.formats.plain import raised
from ods_agent.sources.formats.signs import LOWERED, RAISED, spelled

_LINE_END = "\u205f"  # a rare kind of space: unlike a newline, it survives inside a code span
_HIGHEST = 5  # exponents of exponents
_MAY_BE_MARKUP = re.compile(r"[*_`\[<&\\~]|%%")
_IN_CHINESE = re.compile(r"(\*\*|~~)([^*~]+[。！？：，）”])\1")  # CommonMark wants a space after it; Chinese has none
_HTML = re.compile(r"(?is)(<!--.*?(?:-->|\Z)|</?[a-z][^<>]*>)")
_TAG = re.compile(r"<(/?)([\w-]*)")
_ATTRIBUTE = re.compile(
    r"""\s[^\s=]+\s*=\s*("[^"]*"|'[^']*'|\S+)|\s(checked|controls|disabled|hidden|open|readonly|required)\b"""
)
_DIGITS = re.compile(r"\.?\d+")
_WITHIN_A_LINE = frozenset(
    """a abbr b big cite code del em font i ins kbd label mark q s samp small span strike strong sub sup time tt u var
    wbr""".split()
)
_MEDIA: dict[str, Omission] = {"img": "picture", "video": "recording", "audio": "recording", "svg": "drawing"}
_ELEMENTS = {*block_names, *_WITHIN_A_LINE, *_MEDIA, *"br pre picture source script style template input meta".split()}
_UNSEEN: dict[Omission, re.Pattern[str]] = {
    "deleted_text": re.compile(r"(?i)<(del|s|strike)[\s>]|.*line-through"),
    "hidden_text": re.compile(
        r"(?is)<template|.*(display\s*:\s*none|visibility\s*:\s*hidden|\shidden(?=[=>]|\s+[\w-]+=))"
    ),
    "drawing": re.compile(r"(?i)<svg"),
    "other": re.compile(r"(?i)<(script|style)"),
}


def _private_remark(state: StateInline, silent: bool) -> bool:
    """Obsidian's %%comment%%, for which there is no plug-in."""
    end = state.src.find("%%", state.pos + 2, state.posMax) if state.src.startswith("%%", state.pos) else -1
    if end < 0 or state.src[state.pos - 1 : state.pos].isdigit():
        return False
    if not silent:
        state.push("html_inline", "", 0).content = f"<!--{state.src[state.pos : end]}-->"
    state.pos = end + 2
    return True


_parser = MarkdownIt("commonmark").enable("strikethrough")
_parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
_parser.inline.ruler.push("private_remark", _private_remark)


class Words:
    """Reads the blocks of one document in order, since an element that hides may span several."""

    def __init__(self, document: str, links: dict[str, object]) -> None:
        self.left_out: Counter[Omission] = Counter()
        self._links = links
        self._closed = {name.lower() for name in re.findall(r"</(\w+)", document)}
        self._hider, self._hidden_depth = "", 0
        self._pieces: list[str] = []
        self._raised: list[int] = []  # where in the pieces each open <sup> or <sub> begins

    @property
    def hidden(self) -> bool:
        return self._hidden_depth > 0

    def of_markdown(self, markdown: str) -> list[str]:
        """The lines without their inline markup, which may run from one line into the next."""
        if not self.hidden and not _MAY_BE_MARKUP.search(markdown):
            return [line.strip() for line in markdown.split("\n")]
        joined = _LINE_END.join(line.removesuffix("\\") for line in markdown.replace(_LINE_END, " ").split("\n"))
        tokens = _parser.parseInline(joined, self._links)[0].children or []
        closed = {name.lower() for name in re.findall(r"</(\w+)", markdown)}
        kept: list[str] = []
        for at, token in enumerate(tokens):
            match token.type:
                case "text":
                    self._add(_IN_CHINESE.sub(self._in_chinese, token.content))
                case "code_inline":
                    self._add(token.content)
                case "math_inline" | "math_inline_double":
                    self._add(f"{token.markup}{token.content}{token.markup}")
                case "em_open" | "strong_open":
                    kept.append(token.markup if self._is_meant_as_written(tokens, at) else "")
                    self._add(kept[-1])
                case "em_close" | "strong_close":
                    self._add(kept.pop())
                case "s_open" | "s_close":
                    self._tag("<s>" if token.nesting > 0 else "</s>", {"s"})
                case "html_inline":
                    self._tag(token.content, closed)
                case _:
                    self.left_out["picture"] += token.type == "image"
                    self._skip(f"{token.content}{token.attrs.get('title', '')}")
        return [line.strip() for line in self._lines()]

    def of_html(self, html: str) -> list[str]:
        """A table's row moves to the line on which it opens."""
        row, is_header = None, False
        for at, piece in enumerate(_HTML.split(html.replace(_LINE_END, " ").replace("\n", _LINE_END))):
            if at % 2 == 0:
                self._add(unescape(piece))
                continue
            self._tag(piece, self._closed)
            tag = piece[:4].lower().rstrip(f"> {_LINE_END}")
            if tag == "<tr":
                row, is_header = len(self._pieces), True
            elif tag in ("<td", "<th"):
                self._add("| ")
                is_header &= tag == "<th"
            elif tag == "</tr" and row is not None and not self.hidden:
                first, *rest = "".join(self._pieces[row:]).split(_LINE_END)
                below = ["| --- |" if is_header and not number else "" for number in range(len(rest))]
                self._pieces[row:] = [_LINE_END.join([" ".join([first, *rest, "|"]), *below])]
                row = None
        return [one_line(line) for line in self._lines()]

    def _lines(self) -> list[str]:
        text, self._pieces, self._raised = "".join(self._pieces), [], []
        lines = text.replace("\n", " ").split(_LINE_END)
        return [spelled(line) if RAISED[0] in line or LOWERED[0] in line else line for line in lines]

    def _add(self, text: str) -> None:
        if self.hidden:
            self._skip(text)
        elif text:
            self._pieces.append(text)

    def _skip(self, text: str) -> None:
        if lines := text.count(_LINE_END):
            self._pieces.append(_LINE_END * lines)

    def _last_character(self) -> str:
        return self._pieces[-1][-1:] if self._pieces else ""

    def _in_chinese(self, found: re.Match[str]) -> str:
        if found[1] == "**":
            return found[2]
        self.left_out["deleted_text"] += 1
        return _LINE_END * found[2].count(_LINE_END)

    def _is_meant_as_written(self, tokens: list[Token], at: int) -> bool:
        """CommonMark sees emphasis in 2*3*4, 2**3**4 and __init__."""
        mark, before = tokens[at].markup, self._last_character()
        if mark == "__":
            return tokens[at + 1].content.isidentifier() and tokens[at + 1].content.islower()
        return (before.isalnum() or before == ")") and (mark == "*" or before.isascii())

    def _is_text(self, tag: str, name: str) -> bool:
        """Whether what looks like a tag is none, as in List<String>, <your name> or a<b and c>d."""
        has_words = any(map(str.isalnum, _ATTRIBUTE.sub("", tag[len(name) + 1 :])))
        if has_words and (name in _WITHIN_A_LINE or name == "p" or name not in _ELEMENTS):
            return True
        return (name in _WITHIN_A_LINE or name not in _ELEMENTS) and "=" not in tag and name not in self._closed

    def _tag(self, tag: str, closed: set[str]) -> None:
        """Only an element that is `closed` somewhere can hide what follows."""
        slash, name = _TAG.findall(tag.lower())[0]
        if name and name not in closed and self._is_text(tag, name):
            self._add(tag)
            return
        self._skip(tag)
        if self.hidden:
            self._hidden_depth += (name == self._hider) * (-1 if slash else 1)
        elif not name:
            self.left_out["comment"] += 1
        elif name in closed and (kind := next((kind for kind, sign in _UNSEEN.items() if sign.match(tag)), None)):
            self.left_out[kind] += 1
            self._hider, self._hidden_depth = name, 1
            self._pieces.append(" " * self._last_character().isdigit())  # or the digits on either side would join
        elif name in _MEDIA and not slash:
            self.left_out[_MEDIA[name]] += 1
        elif name in ("sup", "sub") and not slash and len(self._raised) < _HIGHEST:
            self._add("_" * (name == "sub" and self._last_character().isdigit()))
            self._raised.append(len(self._pieces))
        elif name in ("sup", "sub") and slash and self._raised:
            start = self._raised.pop()
            text = "".join(self._pieces[start:])
            if _DIGITS.fullmatch(text):  # it may be part of a fraction or a price
                self._pieces[start:] = [(RAISED if name == "sup" else LOWERED).format(text)]
            elif name == "sup":
                self._pieces[start:] = [raised(spelled(text))]
        elif name == "input" and "checkbox" in tag:
            self._add("☑ " if "checked" in tag else "☐ ")
        elif name not in _WITHIN_A_LINE or "display:block" in tag.replace(" ", ""):
            self._add(" ")
