"""The SQLite side of the index: each file's text, and its parts in FTS5."""

import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from ods_agent.core.records import Page
from ods_agent.core.safe_files import private_file, private_folder
from ods_agent.evidence import bm25

FILE_NAME = "files-1.sqlite"  # it is only a cache: when the tables change, take the next name
_SCHEMA = """
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB UNIQUE, stamp TEXT, title TEXT, problem TEXT, parts INTEGER
);
CREATE TABLE IF NOT EXISTS pages (id INTEGER PRIMARY KEY, page BLOB);
CREATE VIRTUAL TABLE IF NOT EXISTS parts USING fts5(labels, body, columnsize = 0, tokenize = "ascii tokenchars '._'");
CREATE VIRTUAL TABLE IF NOT EXISTS occurrences USING fts5vocab(parts, instance);
"""
_PATIENCE_SECONDS = 60
# A part's rowid packs its file's id, its number and its length, so that scoring needs no further look-up.
_FILE_SHIFT, _PART_SHIFT, _LONGEST_PART = 30, 8, 255
_USUAL_LENGTH, _LABEL_WEIGHT = 60, 2


Part = tuple[str, str, int]  # the terms of its headings, its own terms, and how many those are


class Contents(NamedTuple):
    page: Page  # with no text if the file is unreadable
    parts: list[Part]
    problem: str | None  # why it, or a part of it, could not be read
    is_cut_short: bool = False  # more time might give more


class IndexedFile(NamedTuple):
    id: int
    stamp: str
    title: str
    problem: str | None
    parts: int


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def entry(self, path: str) -> IndexedFile | None:
        sql = "SELECT id, stamp, title, problem, parts FROM files WHERE path = ?"
        row = self._db.execute(sql, [os.fsencode(path)]).fetchone()
        return IndexedFile(*row) if row else None

    def paths(self) -> set[str]:
        return {os.fsdecode(path) for (path,) in self._db.execute("SELECT path FROM files")}

    def page(self, file: IndexedFile) -> Page | None:
        """None if another process has since forgotten it, or read it anew."""
        sql = "SELECT page FROM files JOIN pages USING (id) WHERE id = ? AND stamp = ?"
        row = self._db.execute(sql, [file.id, file.stamp]).fetchone()
        return Page.model_validate_json(zlib.decompress(row[0])) if row else None

    def text(self, file: IndexedFile) -> str:
        row = self._db.execute("SELECT page FROM pages WHERE id = ?", [file.id]).fetchone()
        return Page.model_validate_json(zlib.decompress(row[0])).text if row else ""

    def put(self, path: str, stamp: str, contents: Contents) -> IndexedFile:
        """Each file is a transaction, so an interruption loses only the files that were being read."""
        page, rows = contents.page, contents.parts[: 1 << (_FILE_SHIFT - _PART_SHIFT)]
        packed = zlib.compress(page.model_dump_json().encode(), 1)
        with self._writing():
            number = self._delete(path)  # the id stays, since another process may be searching by it
            row = [number, os.fsencode(path), stamp, page.title, contents.problem, len(rows)]
            number = self._db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", row).lastrowid or 0
            self._db.execute("INSERT INTO pages VALUES (?, ?)", [number, packed])
            self._db.executemany(
                "INSERT INTO parts (rowid, labels, body) VALUES (?, ?, ?)",
                (
                    (number << _FILE_SHIFT | at << _PART_SHIFT | min(length, _LONGEST_PART), labels, body)
                    for at, (labels, body, length) in enumerate(rows)
                ),
            )
        return IndexedFile(number, stamp, page.title, contents.problem, len(rows))

    def forget(self, path: str) -> None:
        with self._writing():
            self._delete(path)

    def scores(self, terms: Sequence[str], entries: Iterable[IndexedFile]) -> dict[int, float]:
        """For each file's id, the BM25 score of its best part.

        FTS5's own bm25() counts over the whole table, so a result would depend on what other folders were indexed.
        """
        sizes = {entry.id: entry.parts for entry in entries}
        total = sum(sizes.values())
        weight = f"CASE col WHEN 'labels' THEN {_LABEL_WEIGHT} ELSE 1 END"
        sql = f"SELECT doc, sum({weight}) FROM occurrences WHERE term = ? GROUP BY doc"
        by_part: dict[int, float] = {}
        for term in terms:
            found = [row for row in self._db.execute(sql, [term]) if row[0] >> _FILE_SHIFT in sizes]
            rarity = bm25.rarity(len(found), total)
            for part, count in found:
                length = (part & _LONGEST_PART) / _USUAL_LENGTH
                by_part[part] = by_part.get(part, 0) + rarity * bm25.saturation(count, length)
        best: dict[int, float] = {}
        for part, score in by_part.items():
            best[part >> _FILE_SHIFT] = max(score, best.get(part >> _FILE_SHIFT, 0))
        return best

    def _delete(self, path: str) -> int | None:
        if entry := self.entry(path):
            reach = [entry.id << _FILE_SHIFT, (entry.id + 1) << _FILE_SHIFT]
            self._db.execute("DELETE FROM parts WHERE rowid >= ? AND rowid < ?", reach)
            self._db.execute("DELETE FROM pages WHERE id = ?", [entry.id])
            self._db.execute("DELETE FROM files WHERE id = ?", [entry.id])
        return entry.id if entry else None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")  # a reader that turns writer would fail at once, and not wait its turn
        with self._db:
            yield


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    path = private_file(private_folder(folder) / FILE_NAME)
    with closing(sqlite3.connect(path, timeout=_PATIENCE_SECONDS, isolation_level=None)) as db:
        give_up = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                db.execute("PRAGMA journal_mode = WAL").fetchall()
                break
            except sqlite3.OperationalError as error:  # SQLite does not wait for this one lock by itself
                if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > give_up:
                    raise
                time.sleep(0.02)
        db.executescript(_SCHEMA)
        yield Store(db)


def is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"))


def discard_store(folder: Path) -> None:
    for path in folder.glob(f"{FILE_NAME}*"):
        path.unlink(missing_ok=True)
