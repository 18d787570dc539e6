"""Writing a report to the file that the user named."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from ods_agent.core.errors import ErrorKind, OdsError

if TYPE_CHECKING:
    from ods_agent.core.records import Result


def check_output(path: Path) -> None:
    """Find out before anything is spent whether `save_output` can work."""
    check_writable(path)


def save_output(path: Path, result: "Result") -> None:
    write_output(path, result.report, Path(result.run_dir, "report.md"))


def write_output(path: Path, text: str, elsewhere: Path) -> None:
    """A file that is there already survives a failure. `elsewhere` is the run's own copy."""
    from ods_agent.core.safe_files import write_whole

    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout
            path.write_text(text, encoding="utf-8", errors="replace", newline="")
        else:
            write_whole(path.resolve(), text)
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
