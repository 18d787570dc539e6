"""The text of pages that were read lately, in SQLite. A cache that fails is only an empty one."""

import hashlib
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from urllib.request import getproxies

from ods_agent.core.code_version import code_version
from ods_agent.core.config import Settings
from ods_agent.core.config.settings import user_folder
from ods_agent.core.records import Page, Redact
from ods_agent.core.safe_files import private_file, private_folder

_BUSY_SECONDS = 2
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS pages (key TEXT PRIMARY KEY, saved REAL, size INTEGER, page BLOB);
CREATE INDEX IF NOT EXISTS by_age ON pages (saved, size);  -- so that eviction reads no page
PRAGMA user_version = 1;
"""
_EVICT = """
DELETE FROM pages WHERE rowid IN (
    SELECT id FROM (
        SELECT rowid AS id, saved, sum(size) OVER (ORDER BY saved DESC, size DESC, rowid DESC) AS total FROM pages
    )
    WHERE saved < ? OR total > ?
)
"""


class PageCache:
    def __init__(self, settings: Settings) -> None:
        self._fetch = settings.fetch
        self._redactor = settings.redactor
        self._seconds = settings.fetch.cache_hours * 3600
        self._on = bool(self._seconds and self._fetch.cache_bytes)
        self._path = user_folder("cache") / "pages.sqlite"
        self._for_reading = f"{self._path.absolute().as_uri()}?mode=rw"  # which creates nothing

    def get(self, url: str, level: Redact, languages: str = "") -> Page | None:
        if self._on:
            with (
                self._forgiving(),
                closing(sqlite3.connect(self._for_reading, timeout=_BUSY_SECONDS, uri=True)) as database,
            ):
                now = time.time()
                query = "SELECT page FROM pages WHERE key = ? AND saved BETWEEN ? AND ?"
                if row := database.execute(
                    query, (self._key(url, level, languages), now - self._seconds, now)
                ).fetchone():
                    return Page.model_validate_json(row[0])
        return None

    def put(self, url: str, level: Redact, page: Page, languages: str = "") -> None:
        if self._on:
            with self._forgiving(), self._open() as database:
                saved = self._redactor.text(page.model_dump_json(exclude_defaults=True)).encode()
                if len(saved) <= self._fetch.cache_bytes:
                    row = (self._key(url, level, languages), time.time(), len(saved), saved)
                    database.execute("REPLACE INTO pages VALUES (?, ?, ?, ?)", row)
                database.execute(_EVICT, (time.time() - self._seconds, self._fetch.cache_bytes))

    def forget(self, url: str, level: Redact, languages: str = "") -> None:
        if self._on:
            with self._forgiving(), self._open() as database:
                database.execute("DELETE FROM pages WHERE key = ?", (self._key(url, level, languages),))

    def _key(self, url: str, level: Redact, languages: str) -> str:
        """It holds whatever decides if a page may be read, so a page is never served under stricter settings."""
        guard = sorted(map(str, self._fetch.allow_networks)), sorted(getproxies().items()), self._fetch.max_bytes
        return hashlib.sha256(ascii((code_version(), url, level, languages, guard)).encode()).hexdigest()

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """A connection for each use, so that threads need no more care than processes do."""
        private_folder(self._path.parent)
        with closing(sqlite3.connect(private_file(self._path), timeout=_BUSY_SECONDS)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            if database.execute("PRAGMA user_version").fetchone() == (0,):
                database.executescript(_SCHEMA)
            yield database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, sqlite3.OperationalError):  # missing, unwritable, full or busy
            pass
        except sqlite3.Error:  # damaged: start anew
            with suppress(OSError):
                self._path.unlink()
