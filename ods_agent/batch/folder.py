"""A folder as a batch's input: a row for each file."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath

from ods_agent.batch.fields import PLACE, Ask, BatchField, check_free
from ods_agent.batch.table import InputRow
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.evidence.skipped_files import account_of
from ods_agent.sources.local.files import File, GivenFiles, bytes_of
from ods_agent.sources.local.own_reports import is_own_report
from ods_agent.sources.local.skipped import tally

COLUMN = "file"


def rows_of_folder(
    folder: Path, fields: Sequence[BatchField], settings: Settings, warn: Callable[[str], None], *, shared: bool
) -> list[InputRow]:
    """`settings` have the folder as their one source. A `shared` one is read by other machines, at the same path."""
    if not fields:
        message = f"{folder} is a folder. Say what to ask of each file: --field 'renews=Does it renew automatically?'"
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    if unknown := [name for field in fields for name in field.columns if name.strip().lower() != COLUMN]:
        message = f"A folder has no column for {{{unknown[0]}}}. Ask about 'this file', or double a brace that is text."
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    check_free(fields, [COLUMN, *(field.name + PLACE for field in fields)])
    given = GivenFiles(settings)
    files, skipped = given.scan()
    if passed_over := account_of(tally(item for item in skipped if not (item.problem or item.reason == "own")), "en"):
        warn(passed_over)
    rows = {item.name: _unreadable(item.name, item.problem, fields) for item in skipped if item.problem}
    for file in files:
        try:
            body = bytes_of(file)
        except OdsError as error:
            rows[file.name] = _unreadable(file.name, error.message, fields)
        else:
            if not is_own_report(body):
                rows[file.name] = _row(file, body, folder, fields, shared=shared)
    if not rows:
        raise OdsError(ErrorKind.INVALID_INPUT, f"{folder} holds no file that ods reads. Name another folder.")
    return [rows[name] for name in sorted(rows)]


def _row(file: File, body: bytes, folder: Path, fields: Sequence[BatchField], *, shared: bool) -> InputRow:
    """Work is kept by the file's place within the folder and by its bytes, so a changed file is a new one."""
    within = PurePath(file.name).relative_to(folder).as_posix()
    about, path = (within, hashlib.sha256(body).hexdigest()[:20]), file.path if shared else file.name
    questions = {field.name: field.ask(dict.fromkeys(field.columns, within)).question for field in fields}
    return InputRow(
        "", {COLUMN: file.name}, tuple(Ask(name, text, about, file=path) for name, text in questions.items())
    )


def _unreadable(name: str, problem: str, fields: Sequence[BatchField]) -> InputRow:
    return InputRow("", {COLUMN: name}, tuple(Ask(field.name, skipped=problem, file=name) for field in fields))
