"""A full-text index of the user's files, which reads again only what has changed."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby

from ods_agent.config import Settings
from ods_agent.config.settings import user_folder
from ods_agent.errors import OdsError
from ods_agent.evidence.passages import passages_of
from ods_agent.evidence.question import analyse
from ods_agent.evidence.words import terms
from ods_agent.records import Hit, Hits, Page
from ods_agent.sources.files import GivenFiles

_FILE = "index-1.sqlite"  # it is only a cache: when terms or tables change, take the next name
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, path BLOB UNIQUE, stamp TEXT, title TEXT, problem TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS parts USING fts5(labels, body, tokenize = "ascii tokenchars '._'");
"""
_PART_TERMS = 150
_PARTS_A_FILE = 1 << 20  # a part's rowid is its file's id times this, plus its number


class FileIndex:
    def __init__(self, settings: Settings) -> None:
        self._path = user_folder("cache") / _FILE
        self._lock = threading.Lock()

    def search(self, files: GivenFiles, query: str, count: int) -> Hits:
        """The files whose best part matches best."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._lock, closing(sqlite3.connect(self._path, timeout=60)) as db:
            db.executescript(_SCHEMA)
            current, notes = _update(db, files)
            match = " OR ".join(f'"{term}"' for term in analyse(query).terms[:200])
            found: dict[int, Hit] = {}
            sql = "SELECT rowid FROM parts WHERE parts MATCH ? ORDER BY bm25(parts, 2, 1), rowid"
            for (part,) in db.execute(sql, [match]) if match else []:
                if len(found) == count:
                    break
                if hit := current.get(part // _PARTS_A_FILE):
                    found.setdefault(part // _PARTS_A_FILE, hit)
        return Hits(hits=list(found.values()), provider="files", notes=notes)


def _update(db: sqlite3.Connection, files: GivenFiles) -> tuple[dict[int, Hit], list[str]]:
    current, notes = {}, []
    for name in files.names():
        with suppress(FileNotFoundError):  # it was removed this instant
            path = files.locate(name)
            status = path.stat()
            stamp = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
            sql = "SELECT id, title, problem FROM files WHERE path = ? AND stamp = ?"
            number, title, problem = db.execute(sql, [bytes(path), stamp]).fetchone() or _store(db, files, name, stamp)
            current[number] = Hit(url=name, title=title)
            notes += [f"Skipped {name}: {problem}"] if problem else []
    return current, notes


def _store(db: sqlite3.Connection, files: GivenFiles, name: str, stamp: str) -> tuple[int, str, str | None]:
    try:
        page, problem = files.read(name), None
    except OdsError as error:
        page, problem = Page(url=name, title="", text=""), str(error)
    parts = list(_parts(page))
    with db:
        (number,) = db.execute(
            "INSERT INTO files (path, stamp, title, problem) VALUES (?1, ?2, ?3, ?4) "
            "ON CONFLICT (path) DO UPDATE SET stamp = ?2, title = ?3, problem = ?4 RETURNING id",
            [bytes(files.locate(name)), stamp, page.title, problem],
        ).fetchone()
        first = number * _PARTS_A_FILE
        db.execute("DELETE FROM parts WHERE rowid >= ? AND rowid < ?", [first, first + _PARTS_A_FILE])
        rows = [(first + at, *part) for at, part in enumerate(parts)]
        db.executemany("INSERT INTO parts (rowid, labels, body) VALUES (?, ?, ?)", rows)
    return number, page.title, problem


def _parts(page: Page) -> Iterator[tuple[str, str]]:
    """A long page is indexed in parts, so that one paragraph on the subject can outrank a page that drifts past it."""
    about = f"{page.title} {page.url.rpartition('/')[2].rpartition('.')[0]}"
    for labels, passages in groupby(passages_of(page.text), key=lambda passage: passage.labels):
        heading = " ".join(dict.fromkeys(terms(" ".join([about, *labels]))))
        body = [term for passage in passages for term in terms(passage.text)]
        for start in range(0, len(body), _PART_TERMS):
            yield heading, " ".join(body[start : start + _PART_TERMS + 20])
