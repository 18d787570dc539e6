"""Mail, as one message or a mailbox. Every part of a message stands under a heading with its sender and date."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from datetime import datetime
from email.message import EmailMessage
from mimetypes import guess_extension
from textwrap import indent

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Omission, Page
from ods_agent.core.text import columns, one_line, printable, shorten
from ods_agent.evidence.outline import blocks_in
from ods_agent.evidence.places import PLACE_MARK, named_step, place_mark, without_marks
from ods_agent.sources.formats import quoting, read_page, writing
from ods_agent.sources.formats.mail_parts import POLICY, content_of, is_body, leaves, parse, text_of
from ods_agent.sources.formats.plain import tidied

_DEEPEST = 3  # messages attached to messages
_MOST_UNREAD = 5
_SHORT = 20  # columns; two people may well have written the same few words
_FIELDS = ("From", "To", "Cc", "Bcc", "Date", "Subject")
_SEPARATOR = re.compile(rb"(?m)^From \S+ .*\d\d:\d\d.*\n(?=[!-9;-~]+:)")
_ESCAPED_FROM = re.compile(rb"(?m)^>(?=>*From )")
_PARAGRAPH_END = re.compile(r"\n\s*\n")
_RULE = re.compile(r"(?m)^ *[-=_*~]{3,} *$")  # in a mail it divides, and does not underline a title
_depth = ContextVar("depth of attached messages", default=0)


def read_mail(url: str, body: bytes) -> Page:
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not body:
        return Page(url=url, title="", text="")
    parts = [_ESCAPED_FROM.sub(b"", part) for part in _SEPARATOR.split(body)[1:]] if _SEPARATOR.match(body) else [body]
    return _read(url, parts, parse)


def read_outlook(url: str, body: bytes) -> Page:
    from ods_agent.sources.formats.outlook import as_mail

    return _read(url, [body], lambda part: as_mail(part, POLICY))


def _read(url: str, parts: list[bytes], as_message: Callable[[bytes], EmailMessage]) -> Page:
    if _depth.get() > _DEEPEST:
        raise OdsError(ErrorKind.UNREADABLE, f"It lies more than {_DEEPEST} messages deep. Save it as a file.")
    mailbox = _Mailbox()
    outer = _depth.set(_depth.get() + 1)
    try:
        for number, part in enumerate(parts, 1):
            try:
                mailbox.add(as_message(part), number)
            except (ValueError, LookupError, AttributeError, TypeError, RecursionError):  # as odd headers raise
                mailbox.unread.append(f"Message {number} is damaged. Export it again.")
    finally:
        _depth.reset(outer)
    unread = mailbox.unread[:_MOST_UNREAD]
    if more := len(mailbox.unread) - len(unread):
        unread.append(f"{more:,} more of its attachments or messages were not read.")
    days = {sent.date() for sent in mailbox.dates}
    return Page(
        url=url,
        title=mailbox.subject if len(parts) == 1 else "",
        text="\n".join(mailbox.outline),
        published=days.pop() if len(days) == 1 else None,  # a citation gives it as the date of any message
        unread=unread,
        left_out=+mailbox.left_out,
    )


class _Mailbox:
    def __init__(self) -> None:
        self.subject = ""
        self.outline: list[str] = []
        self.unread: list[str] = []
        self.dates: list[datetime] = []
        self.left_out: Counter[Omission] = Counter()
        self._said: set[int] = set()  # hashes of the paragraphs so far

    def add(self, message: EmailMessage, number: int) -> None:
        headers = {name: message[name] for name in _FIELDS}
        fields = {name: _plain(str(value)) for name, value in headers.items() if value}
        sender = fields.get("From", "?")
        byline = shorten(sender.partition("<")[0].strip('" ') or sender.strip("<>"), 40) + " wrote"
        if sent := getattr(headers["Date"], "datetime", None):
            self.dates.append(sent)
            fields["Date"] = f"{sent:%Y-%m-%d %H:%M %z}".strip()
            byline += f" on {sent:%Y-%m-%d}"
        self.subject, step = fields.get("Subject", ""), f"message {number}"
        self.outline += [place_mark(step), f"# {self.subject or step}", f"## {byline}"]
        self.outline += [f"- {name}: {value}" for name, value in fields.items()]
        for part in leaves(message):
            kind = part.get_content_type()
            if is_body(part):
                self._body(part, step, byline)
            elif kind.startswith("image/") and not part.is_attachment():  # such as a logo in a signature
                self.left_out["picture"] += 1
            else:
                name = _plain(part.get_filename() or "") or f"unnamed{guess_extension(kind) or ''}"
                self._attach(part, name, step, byline)

    def _body(self, part: EmailMessage, step: str, byline: str) -> None:
        """What it quotes from an earlier message of the mailbox is left to that one."""
        is_html = part.get_content_subtype() == "html"
        text = self._outline_of(text_of(part)) if is_html else printable(text_of(part))
        said = set[int]()
        for voice, words in quoting.voices(text):
            paragraphs = [(hash("".join(each.split())), each) for each in _PARAGRAPH_END.split(words)]
            said.update(key for key, each in paragraphs if columns(each) > _SHORT)
            if voice:
                words = "\n\n".join(each for key, each in paragraphs if key not in self._said)
            self.outline += _nested(words if is_html else tidied(_RULE.sub("", words)), [step], _plain(voice) or byline)
        self._said |= said

    def _outline_of(self, html: str) -> str:
        from ods_agent.sources.formats.html.reader import read_html

        try:
            page = read_html("message.html", quoting.with_quotations_marked(html), quickly=True)
        except OdsError as error:
            self.unread.append(f"The text of a message was not read. {error.message}")
            return ""
        self.left_out.update(page.left_out)
        lines = (line for line in page.text.split("\n") if not PLACE_MARK.fullmatch(line.strip()))
        return quoting.with_quote_marks("\n".join(lines))

    def _attach(self, part: EmailMessage, name: str, step: str, byline: str) -> None:
        try:
            page = read_page(name.replace("/", "_"), content_of(part), str(part.get("Content-Type", "")), quickly=True)
        except OdsError as error:
            self.unread.append(f'The attachment "{name}" of {step} was not read. {error.message}')
            return
        self.unread += [f'In the attachment "{name}" of {step}: {problem}' for problem in page.unread]
        self.left_out.update(page.left_out)
        self.outline += _nested(page.text, [step, named_step("attachment", name)], byline, name)


def _nested(outline: str, steps: list[str], byline: str, name: str = "") -> Iterator[str]:
    """An outline written again inside a message's, so that none of its headings, fences or places reaches beyond it."""
    above = None
    rest, line_end, last = outline.rstrip().rpartition("\n")
    if re.match("#+ ", last):  # a heading is kept only as the label of what follows it
        outline = f"{rest}{line_end}{writing.paragraph(last)}"
    for block in blocks_in(outline, lines=bool(name)):
        if above is None or (block.labels != above and not block.depth):
            above = block.labels
            yield f"## {' › '.join(dict.fromkeys(filter(None, [byline, name, *above[-2:]])))}"
        yield place_mark(*steps, block.place) if name and block.place else place_mark(*steps)
        if block.kind == "code":
            yield indent(writing.code(block.text, block.language), " " * block.depth)
        else:
            yield indent(f"{block.marker} {block.text}".lstrip(), " " * block.depth)
        if block.kind == "header":
            yield "| --- |"


def _plain(text: str) -> str:
    return without_marks(one_line(text))
