"""Standard input as a source. It is kept in the cache for a while, so that its run can be resumed or followed up."""

import hashlib
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ods_agent.core.config import Settings
from ods_agent.core.config.settings import user_folder
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.safe_files import private_folder, write_whole

_NAME = re.compile(r"stdin:([0-9a-f]{10})")
_KEPT_SECONDS = 7 * 86_400


def keep_piped(stream: BinaryIO, settings: Settings) -> str:
    """Its name as a source."""
    body = stream.read(settings.fetch.max_bytes + 1)
    if len(body) > settings.fetch.max_bytes:
        message = f"Standard input is over the limit of {settings.fetch.max_bytes:,} bytes (ODS_FETCH__MAX_BYTES)."
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    if not body.strip():
        raise OdsError(ErrorKind.INVALID_INPUT, "--source - was given, but standard input is empty. Pipe text into it.")
    body = settings.redactor.text(body.decode("latin-1")).encode("latin-1")
    digest, folder = hashlib.sha256(body).hexdigest()[:10], user_folder("cache") / "stdin"
    try:
        for old in private_folder(folder).iterdir():
            with suppress(FileNotFoundError):
                if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    old.unlink()
        write_whole(folder / digest, body)
    except OSError as error:
        message = f"Cannot keep standard input in {folder}: {error.strerror}. Set ODS_HOME to a writable folder."
        raise OdsError(ErrorKind.MISCONFIGURED, message) from None
    return f"stdin:{digest}"


def piped_path(source: str) -> Path | None:
    found = _NAME.fullmatch(source)
    return user_folder("cache") / "stdin" / found[1] if found else None
