"""The seam to anydoc, the native parser of DOC, RTF, EPUB and equations."""

import anydoc

from ods_agent.core.errors import ErrorKind, OdsError


def document_of(body: bytes, kind: anydoc.Format) -> anydoc.Document:
    name = kind.upper()
    try:
        return anydoc.to_document(body, kind)
    except anydoc.EncryptedError:
        raise OdsError(ErrorKind.UNREADABLE, f"The {name} is encrypted. Save a copy without its password.") from None
    except anydoc.ResourceLimitError as error:
        raise OdsError(ErrorKind.TOO_LARGE, f"The {name} is too large or intricate ({error}). Split it.") from None
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is no `Exception`
        raise OdsError(ErrorKind.UNREADABLE, f"The {name} is damaged or incomplete. Get a new copy.") from error
