"""Which code this is. A run's record, the page cache and the index of files each hold for one version of it."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def code_version() -> str:
    """A checksum of the code and the prompts. Unlike a number, it cannot be forgotten when a weight changes."""
    package = Path(__file__).parents[1]
    files = sorted(path for pattern in ("*.py", "*.md.j2") for path in package.rglob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes().replace(b"\r", b"") for path in files)).hexdigest()[:12]
