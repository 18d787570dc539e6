"""Mail, as one message or a mailbox. Every part of a message stands under a heading with its sender and date."""

import re
from collections.abc import Iterator
from contextvars import ContextVar
from datetime import datetime
from email import message_from_bytes, policy
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import EmailMessage
from mimetypes import guess_extension
from textwrap import indent

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page
from ods_agent.core.text import one_line, printable, shorten
from ods_agent.evidence.outline import blocks_in
from ods_agent.evidence.places import named_step, place_mark, without_marks
from ods_agent.sources.formats import read_page, writing
from ods_agent.sources.formats.decoding import decode
from ods_agent.sources.formats.plain import read_text

_DEEPEST = 3  # messages attached to messages
_MOST_UNREAD = 5
_FIELDS = ("From", "To", "Cc", "Date", "Subject")
_SEPARATOR = re.compile(rb"(?m)^From \S+ .*\d\d:\d\d.*\n(?=[!-9;-~]+:)")
_ESCAPED_FROM = re.compile(rb"(?m)^>(?=>*From )")
_QUOTE_MARKS = re.compile(r"(?:> ?)+")
_depth = ContextVar("depth of attached messages", default=0)

# Addresses are only shown. Parsing them is slow, and fails on many that people really send.
_headers = HeaderRegistry()
for _name in ("from", "to", "cc"):
    _headers.map_to_type(_name, UnstructuredHeader)  # type: ignore[arg-type]
_POLICY = policy.default.clone(header_factory=_headers)


def read_mail(url: str, body: bytes) -> Page:
    if _depth.get() > _DEEPEST:
        raise OdsError(ErrorKind.UNREADABLE, f"It lies more than {_DEEPEST} messages deep. Save it as a file.")
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not body:
        return Page(url=url, title="", text="")
    parts = [_ESCAPED_FROM.sub(b"", part) for part in _SEPARATOR.split(body)[1:]] if _SEPARATOR.match(body) else [body]
    mailbox = _Mailbox()
    outer = _depth.set(_depth.get() + 1)
    try:
        for number, part in enumerate(parts, 1):
            try:
                mailbox.add(message_from_bytes(part, policy=_POLICY), number)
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
    )


class _Mailbox:
    def __init__(self) -> None:
        self.subject = ""
        self.outline: list[str] = []
        self.unread: list[str] = []
        self.dates: list[datetime] = []
        self._said: set[str] = set()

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
        for part in _leaves(message):
            kind, name = part.get_content_type(), _plain(part.get_filename() or "")
            if kind in ("text/plain", "text/html") and not name and not part.is_attachment():
                self.outline += _nested(self._body(part), [step], byline)
            elif part.is_attachment() or not kind.startswith("image/"):  # as against a logo in a signature
                name = name or f"unnamed{guess_extension(kind) or ''}"
                self._attach(part, name, step, byline)

    def _body(self, part: EmailMessage) -> str:
        content, content_type = _content(part), str(part.get("Content-Type", ""))
        if part.get_content_subtype() == "html":
            try:
                return read_page("message.html", content, content_type, quickly=True).text
            except OdsError:  # it has only pictures
                return ""
        text = printable(decode(content, content_type))
        if str(part.get_param("format")).lower() == "flowed":  # a space at the end of a line joins the next to it
            text = re.sub(r"(?<!--) \n>* ?(?=[^\s>])", "" if part.get_param("delsp") == "yes" else " ", text)
        return read_text("", "\n".join(self._own_lines(text))).text

    def _own_lines(self, text: str) -> Iterator[str]:
        """What it quotes from an earlier message is left to that one. Other quotes go under the line above them."""
        for line in text.split("\n"):
            if not (marks := _QUOTE_MARKS.match(line)):
                self._said.add(line.strip())
                yield line
            elif (quoted := line[marks.end() :].strip()) not in self._said or not quoted:
                yield "  " * marks[0].count(">") + quoted

    def _attach(self, part: EmailMessage, name: str, step: str, byline: str) -> None:
        try:
            page = read_page(name.replace("/", "_"), _content(part), str(part.get("Content-Type", "")), quickly=True)
        except OdsError as error:
            self.unread.append(f'The attachment "{name}" of {step} was not read. {error.message}')
            return
        self.unread += [f'In the attachment "{name}" of {step}: {problem}' for problem in page.unread]
        self.outline += _nested(page.text, [step, named_step("attachment", name)], byline, name)


def _leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    """Its texts and attachments. Of the forms of one text, only the plainest that is not empty."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        if not part.get_content_subtype().endswith("-signature"):
            yield part
        return
    forms = [list(_leaves(inner)) for inner in part.iter_parts() if isinstance(inner, EmailMessage)]
    if part.get_content_subtype() == "alternative":
        chosen = next((form for form in forms if any(_content(leaf).strip() for leaf in form)), [])
        forms = [form if form is chosen else [leaf for leaf in form if leaf.get_filename()] for form in forms]
    for form in forms:
        yield from form


def _content(part: EmailMessage) -> bytes:
    content = part.get_payload(decode=True)
    if isinstance(content, bytes):
        return content
    return b"".join(inner.as_bytes() for inner in part.get_payload() if isinstance(inner, EmailMessage))


def _nested(outline: str, steps: list[str], byline: str, name: str = "") -> Iterator[str]:
    """An outline written again inside a message's, so that none of its headings, fences or places reaches beyond it."""
    above = None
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
