"""The seam to the native parsers: anydoc for running text, and office-oxide for what anydoc leaves out."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import anydoc
import office_oxide

from ods_agent.core.errors import ErrorKind, OdsError

Node = dict[str, Any]


def document_of(body: bytes, kind: anydoc.Format) -> anydoc.Document:
    with _failures(kind):
        return anydoc.to_document(body, kind)


def sections_of(body: bytes, kind: Literal["doc", "docx", "pptx"]) -> list[Node]:
    """A Word document's sections, or a deck's slides."""
    with _failures(kind):
        return list(office_oxide.Document.from_bytes(body, kind).to_ir()["sections"])


@contextmanager
def _failures(kind: str) -> Iterator[None]:
    name = kind.upper()
    try:
        yield
    except anydoc.EncryptedError:
        raise OdsError(ErrorKind.UNREADABLE, f"The {name} is encrypted. Save a copy without its password.") from None
    except anydoc.ResourceLimitError as error:
        raise OdsError(ErrorKind.TOO_LARGE, f"The {name} is too large or intricate ({error}). Split it.") from None
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is no `Exception`
        raise OdsError(ErrorKind.UNREADABLE, f"The {name} is damaged or incomplete. Get a new copy.") from error
