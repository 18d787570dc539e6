"""Writing a report to the file that the user named."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from ods_agent.cli.output import print_text, tell
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import command_line

if TYPE_CHECKING:
    from ods_agent.core.records import Result
    from ods_agent.runs.folder import RunFolder

_FORMATS = {f".{form}": form for form in ("md", "html", "docx", "pdf", "json")} | {".htm": "html", ".markdown": "md"}
_STANDARD_OUTPUT = ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")  # which `reserve_stdout` has led elsewhere


def format_of(path: Path) -> str | None:
    return _FORMATS.get(path.suffix.lower())


def check_output(path: Path, question: str = "") -> None:
    """Find out before anything is spent whether `save_output` can work. A PDF needs fonts for the question's script."""
    check_writable(path)
    if format_of(path) == "pdf":
        from ods_agent.report.documents.pdf import check_printing

        check_printing(question)


def save_output(path: Path, result: "Result") -> None:
    """In the format that the name asks for, or else as Markdown."""
    from ods_agent.runs.folder import RunFolder

    folder, form = RunFolder(Path(result.run_dir)), format_of(path) or "md"
    if form == "md":
        write_output(path, result.report, folder.path / "report.md")
    else:
        export_run(path, folder, form)


def export_run(path: Path, folder: "RunFolder", form: str) -> None:
    write_output(path, rendered(folder, form), folder.path / "report.md")


def rendered(folder: "RunFolder", form: str) -> str | bytes:
    from ods_agent.report.exports import saved_json, saved_markdown

    if form == "md":
        return saved_markdown(folder)
    if form == "json":
        return saved_json(folder)
    if form == "html":
        from ods_agent.report.html.page import page_of

        return page_of(folder, _warn)
    from ods_agent.report.documents.handout import handout_of

    handout = handout_of(folder, _warn)
    if form == "docx":
        from ods_agent.report.documents.word import word_file

        return word_file(handout)
    from ods_agent.report.documents.pdf import pdf_file

    try:
        return pdf_file(handout)
    except OdsError as error:
        again = command_line(["ods", "runs", "export", str(folder.path), "-o", "report.pdf"])
        message = f"{error}\nThe report is kept in {folder.path / 'report.md'}. To try again: {again}"
        raise OdsError(error.kind, message) from None


def _warn(message: str) -> None:
    tell(f"warning: {message}", "yellow")


def write_output(path: Path, content: str | bytes, elsewhere: Path) -> None:
    """A file that is there already survives a failure. `elsewhere` is the run's own copy."""
    from ods_agent.core.safe_files import as_bytes, write_whole

    try:
        if str(path) in _STANDARD_OUTPUT and isinstance(content, str):
            print_text(content, end="")
        elif path.exists() and not path.is_file():  # such as a named pipe
            path.write_bytes(as_bytes(content))
        else:
            write_whole(path.resolve(), content, private=False)
    except OSError as error:
        message = f"Cannot write {path}: {error.strerror}. It is unchanged, and the report is in {elsewhere}"
        raise OdsError(ErrorKind.UNAVAILABLE, message) from None


def check_writable(path: Path) -> None:
    """Find out before anything is spent, and leave the file as it was."""
    existed = os.path.lexists(path)
    try:
        path.open("ab").close()
    except OSError as error:
        raise OdsError(
            ErrorKind.INVALID_INPUT, f"Cannot write {path}: {error.strerror}. Give -o another path."
        ) from None
    if not existed:
        path.unlink()
