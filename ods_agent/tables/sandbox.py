"""Runs one query in a process of its own, since SQLite's limit on memory holds for a whole process.

It is started as a script and imports nothing of ours. Its input is a line of JSON and then the database.
"""

import json
import sqlite3
import sys
from typing import Any

_STEPS_A_CALL = 100_000
_LONGEST_VALUE, _LONGEST_RESULT = 100_000, 2_000_000  # bytes, and characters
_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_FORBIDDEN_FUNCTIONS = ("load_extension", "fts3_tokenizer")


class _Sum:
    """SQLite's own would read "1,200" as 1 and a word as 0. This one fails on them."""

    def __init__(self) -> None:
        self.total: float = 0
        self.count = 0

    def step(self, value: float | str | None, sign: int = 1) -> None:
        if value is not None:
            self.total += sign * (float(value) if isinstance(value, str) else value)
            self.count += sign

    def inverse(self, value: float | str | None) -> None:
        self.step(value, -1)

    def value(self) -> float | None:
        return self.total if self.count else None

    def finalize(self) -> float | None:
        return self.value()


class _Total(_Sum):
    def value(self) -> float:
        return float(self.total)


class _Mean(_Sum):
    def value(self) -> float | None:
        return self.total / self.count if self.count else None


def answer(database: bytes, sql: str, most_rows: int, most_steps: int, most_bytes: int) -> dict[str, Any]:
    connection = sqlite3.connect(":memory:")
    if database:
        connection.deserialize(database)
    for pragma in ("query_only = 1", "temp_store = memory", f"hard_heap_limit = {most_bytes + len(database)}"):
        connection.execute(f"PRAGMA {pragma}")
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
    for name, kind in {"sum": _Sum, "total": _Total, "avg": _Mean}.items():
        connection.create_window_function(name, 1, kind)
    read: dict[str, list[str]] = {}
    calls = iter(range(most_steps // _STEPS_A_CALL))

    def authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ:
            read.setdefault(first or "", []).append(second or "")
        is_forbidden = action == sqlite3.SQLITE_FUNCTION and second in _FORBIDDEN_FUNCTIONS
        return sqlite3.SQLITE_OK if action in _ALLOWED and not is_forbidden else sqlite3.SQLITE_DENY

    connection.set_authorizer(authorize)
    connection.set_progress_handler(lambda: next(calls, None) is None, _STEPS_A_CALL)
    try:
        cursor = connection.execute(sql)
        rows, count, size = [], 0, 0
        for count, row in enumerate(cursor, 1):
            if count <= most_rows and (size := size + len(repr(row))) <= _LONGEST_RESULT:
                rows.append([value.hex() if isinstance(value, bytes) else value for value in row])
    except MemoryError:
        return {"error": "out of memory"}
    except (sqlite3.Error, sqlite3.Warning, ValueError, OverflowError) as error:
        return {"error": str(error)}
    if not cursor.description:
        return {"error": "not authorized"}
    return {"columns": [column[0] for column in cursor.description], "rows": rows, "count": count, "read": read}


if __name__ == "__main__":
    wanted = json.loads(sys.stdin.buffer.readline())
    json.dump(answer(sys.stdin.buffer.read(), **wanted), sys.stdout)
