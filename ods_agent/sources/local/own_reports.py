"""Knowing what ods wrote: a report in any form, or a batch's output. A report must not cite one by accident."""

import hashlib
import re
from codecs import BOM_UTF8
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from ods_agent.core.cite_styles import STYLED_BY_ODS
from ods_agent.core.config.settings import user_folder
from ods_agent.core.safe_files import private_folder, write_whole
from ods_agent.language import in_any_language

_OWN_REPORT = re.compile(rf"\n## {in_any_language('sources')}\n\n(- \[\d+\] .{{1,800}}?, [<`].*+\n)++\Z".encode())
_OWN_EXPORT = re.compile(rb'<meta name="generator" content="ods">|"run_id": "\d{8}-\d{6}-')
# The columns that a batch adds, with or without fields: side by side in a header, or as the keys of a JSON line.
_BATCH_COLUMNS = re.compile(
    rb"sources[,;\t]cost_usd[,;\t]run_id[,;\t]error"
    rb'|_source"?[,;\t]"?([^\n]{1,200}?)_(?:place"?[,;\t]"?\1_)?quote"?[,;\t]"?\1_status'
    rb'|"cost_usd": [^,]{1,30}, "run_id": [^,]{1,30}, "error": '
    rb'|_source": "(?:[^"\\]|\\.)*+", "([^"]{1,200})_quote": "(?:[^"\\]|\\.)*+", "\2_status": "'
)
_LEDGER = b"CREATE TABLE jobs (\n    question TEXT PRIMARY KEY"
_HEAD = 100_000  # bytes


def note_written(body: bytes, form: str) -> None:
    """Keep the digest of a report that is saved for the user, by which to know later that nobody has edited it."""
    note = _note_of(hashlib.sha256(body).hexdigest())
    with suppress(OSError):  # the report matters more; without its note it is only never replaced
        private_folder(private_folder(user_folder("data")) / note.parent.name)
        write_whole(note, form)


def written_as(digest: str) -> str | None:
    """The format in which ods saved just the bytes with this digest, if it did."""
    with suppress(OSError):
        return _note_of(digest).read_text(encoding="utf-8")
    return None


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_own_report(body: bytes) -> bool:
    """Edited or not. A report that cites nothing has no mark of its own, and is known only by its note."""
    return _has_our_marks(body) or bool(written_as(hashlib.sha256(body).hexdigest()))


def _note_of(digest: str) -> Path:
    return user_folder("data") / "written" / digest


def _has_our_marks(body: bytes) -> bool:
    if body.startswith(b"%PDF-"):
        return b"/Dest /ods_source_" in body
    if body.startswith(b"SQLite format 3"):
        return _LEDGER in body[:_HEAD]
    if body.startswith(b"PK"):
        # A damaged file fails in many ways, and its reader will say so.
        with suppress(Exception), ZipFile(BytesIO(body)) as archive:
            return _is_own_archive(archive)
        return False
    if f"\n{STYLED_BY_ODS}\n\n## ".encode() in body:
        return True
    first_line = body[:_HEAD].partition(b"\r\n" if body.startswith(BOM_UTF8) else b"\n")[0]  # a CSV's may be wrapped
    return bool(_OWN_EXPORT.search(body[:200]) or _BATCH_COLUMNS.search(first_line) or _OWN_REPORT.search(body))


def _is_own_archive(archive: ZipFile) -> bool:
    if archive.comment == b"ods":  # a copy of the user's workbook, with answers
        return True
    with archive.open("docProps/core.xml") as part:
        if b">ods</dc:creator>" in part.read(10_000):
            return True
    with archive.open("xl/worksheets/sheet1.xml") as sheet:  # as with a CSV file, a batch's columns give it away
        header = sheet.read(_HEAD).partition(b"</row>")[0]
    return bool(_BATCH_COLUMNS.search(b",".join(re.findall(rb"<t>([^<]*)</t>", header))))
