"""Which words of a mail are its sender's, and which are quoted from an earlier one."""

import re
from collections.abc import Iterator
from itertools import islice

from ods_agent.core.text import one_line, shorten

_SOMEONE = "Quoted from an earlier mail"
_DEEPEST = 20
_MARK = re.compile(r" ?> ?")
_MORE_THAN = re.compile(r" ?>(=| ?[$€£¥]?\d)")
_WROTE = re.compile(r"(?i)(\b(wrote|writes)|写道|寫道) ?[:：]$")
_DATED = re.compile(r"(On |At |在).*\d|.*(@|[于於] ?\d{4})")
_DIVIDER = re.compile(
    r"(?i)[-—_ ]{2,}(original (message|appointment)|original|forwarded message|replied message"
    r"|(原始|回复的原|转发的?|原)(邮件|消息)(信息)?|原始郵件|轉寄的?郵件)[-—_ ]{2,}"
    r"|begin forwarded message:|下面是被转发的邮件：?"
)
_FIELD = re.compile(
    r"(?i)[|* ]*(?:(?P<sender>from|发件人|寄件者|寄件人)|(?P<date>sent|date|发送时间|发送日期|寄件日期|时间|日期)"
    r"|(?P<subject>subject|主\s*题|主旨)|to|cc|reply-to|收件人|收件者|抄\s*送人?|副本)\**\s*[:：|]\**(?P<value>.*)"
)
_MAY_OPEN = re.compile(r"(?im)^ ?>|wrote|writes|写道|寫道|from|发件人|寄件|original|message|邮件|郵件|消息")
_BLOCKQUOTE = re.compile(r"(?i)<(/?)blockquote\b[^<>]*>")
_BOLD = re.compile(r"(?i)</?(b|strong)(\s[^<>]*)?>")  # it would make a title of quoted headers
_OPENS, _CLOSES = "\ue000quotation\ue000", "\ue001quotation\ue001"


def voices(text: str) -> Iterator[tuple[str, str]]:
    """Its stretches in order, each with a label that says whose it is. The sender's own have none."""
    return _voices(text.split("\n"), "", 0) if _MAY_OPEN.search(text) else iter([("", text)])


def with_quotations_marked(html: str) -> str:
    """An outline does not show quotations, so their edges are put in as words, for `with_quote_marks` to find."""
    quoting: list[bool] = []

    def edge(tag: re.Match[str]) -> str:
        if tag[1]:
            return f"</div><p>{_CLOSES}</p>" if quoting and quoting.pop() else "</div>"
        quoting.append("cite" in tag[0] or not re.search(r"border:\s*none;\s*padding:\s*0", tag[0]))  # or just indented
        return f"<p>{_OPENS}</p>" * quoting[-1] + f"<div{tag[0][len('<blockquote') :]}"

    return _BLOCKQUOTE.sub(edge, _BOLD.sub("", html))


def with_quote_marks(outline: str) -> str:
    lines, depth = [], 0
    for line in outline.split("\n"):
        depth += line.count(_OPENS)
        lines.append("> " * min(depth, _DEEPEST) + line.replace(_OPENS, "").replace(_CLOSES, ""))
        depth = max(0, depth - line.count(_CLOSES))
    return "\n".join(lines)


def _voices(lines: list[str], voice: str, depth: int) -> Iterator[tuple[str, str]]:
    said: list[str] = []
    quoted_voice, at = "", 0
    while at < len(lines):
        if depth < _DEEPEST and (end := _end_of_marked(lines, at, bool(quoted_voice))) > at:
            yield voice, "\n".join(said)
            inner = [_MARK.sub("", line, count=1) for line in lines[at:end]]
            yield from _voices(inner, quoted_voice or _SOMEONE, depth + 1)
            said, at = [], end
        elif opening := _opening(lines, at):
            label, end, shown = opening
            yield voice, "\n".join(said)
            yield label, shown
            said, at = [], end
            if _is_marked_next(lines, end):  # the sender may go on between the marked lines
                quoted_voice = label
            else:
                voice, quoted_voice = label, ""
        else:
            said.append(lines[at])
            at += 1
    yield voice, "\n".join(said)


def _filled(lines: list[str], at: int) -> Iterator[tuple[int, str]]:
    return ((number, line) for number in range(at, len(lines)) if (line := lines[number].strip()))


def _is_marked_next(lines: list[str], at: int) -> bool:
    return next(_filled(lines, at), (0, ""))[1].startswith(">")


def _end_of_marked(lines: list[str], at: int, is_expected: bool) -> int:
    end = at
    for number, _ in _filled(lines, at) if _MARK.match(lines[at]) else ():
        if not _MARK.match(lines[number]):
            break
        end = number + 1
    is_sign = not is_expected and all(_MORE_THAN.match(lines[number]) for number in range(at, end) if lines[number])
    return at if is_sign and end - at < 8 else end  # as in "> 5 mg"


def _opening(lines: list[str], at: int) -> tuple[str, int, str] | None:
    """If an earlier mail is introduced here: its label, where its text begins, and its headers."""
    line = lines[at].strip()
    if not line or len(line) > 300:
        return None
    if _DIVIDER.fullmatch(line):
        return _headers(lines, at + 1, is_sure=True) or (_SOMEONE, at + 1, "")
    if (field := _FIELD.match(line)) and field["sender"]:
        return _headers(lines, at, is_sure=False)
    for end in (at + 1, at + 2) if line.startswith(("On ", "在")) else (at + 1,):  # it may be wrapped
        words = " ".join(lines[at:end]).strip()
        if end > at + 1 and (line.endswith((".", "。")) or _MARK.match(lines[min(end, len(lines)) - 1])):
            break
        if _WROTE.search(words[-12:]) and (_is_marked_next(lines, end) or _is_a_programs(words)):
            return f"Quoted: {shorten(words.rstrip(':： '), 140)}", end, ""
    return None


def _is_a_programs(words: str) -> bool:
    """A person who writes "On 3 May the bank wrote:" goes on in their own words afterwards."""
    return bool(_DATED.match(words[:300]) and re.search(r"@|\d:\d\d", words))


def _headers(lines: list[str], at: int, *, is_sure: bool) -> tuple[str, int, str] | None:
    fields: dict[str, str] = {}
    shown, end, wrapped = list[str](), at, list[str]()
    for number, line in islice(_filled(lines, at), 14):
        if not (field := _FIELD.match(line)):
            if (
                not shown
                or len(wrapped) > 2
                or line.startswith(">")
                or not ("@" in line or ";" in line or "---" in line)
            ):
                break
            wrapped.append(line)  # perhaps the rest of a list of addresses
            continue
        kind = next((name for name in ("sender", "date", "subject") if field[name]), "")
        if kind in fields and kind:
            break
        fields[kind] = one_line(field["value"].strip("|* "))
        shown += [f"- {text.strip('|* ')}" for text in (*wrapped, line) if text.strip("|- ")]
        end, wrapped = number + 1, []
    # A journey also has From, To and Date.
    is_mail = is_sure or (len(fields) > 1 and ("subject" in fields or "@" in fields.get("sender", "")))
    if not is_mail or "sender" not in fields:
        return None
    when = f" on {shorten(fields['date'], 50)}" if "date" in fields else ""
    return f"Quoted: {shorten(fields['sender'], 70)} wrote{when}", end, "\n".join(shown)
