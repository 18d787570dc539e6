"""Running a SELECT over tables, within limits."""

import json
import math
import re
import sqlite3
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Value
from ods_agent.core.threads import time_left
from ods_agent.tables.columns import Column

MOST_STEPS, MOST_BYTES, MOST_SECONDS = 200_000_000, 200_000_000, 30
TOTALS, AS_SHOWN = "_totals", "_as_shown"  # after a table's name
TYPES = {"text": "TEXT", "date": "TEXT", "integer": "INTEGER", "real": "REAL"}
_QUOTED = re.compile(r"""'[^']*'|--.*|/\*(?s:.*?)\*/|`[^`]*`|\[[^\]]*\]|"((?:[^"]|"")*)\"""")
_EXPLAINED = {
    "interrupted": f"It takes more than {MOST_STEPS:,} steps. Make it simpler.",
    "out of memory": f"It needs more than {MOST_BYTES:,} bytes of memory. Make it simpler.",
    "user-defined aggregate's 'step' method raised error": (
        "It adds up text that is no plain number. Choose the rows that are, or make numbers of them with CAST."
    ),
    "not authorized": "Only one SELECT may run.",
    "authorization denied": "Only one SELECT may run.",
}


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[list[Value]]
    count: int  # of rows, which may be more than were kept
    read: dict[str, list[str]]  # the tables, each with the columns that were used


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def database_of(tables: Mapping[str, Sequence[Column]]) -> bytes:
    """Text is compared in any letter case, as people type it in any."""
    with closing(sqlite3.connect(":memory:")) as connection:
        for name, columns in tables.items():
            definitions = ", ".join(f"{quoted(column.name)} {TYPES[column.kind]} COLLATE NOCASE" for column in columns)
            connection.execute(f"CREATE TABLE {quoted(name)} ({definitions})")
            rows = zip(*(column.values for column in columns), strict=True)
            connection.executemany(f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * len(columns))})", rows)
        connection.commit()
        return connection.serialize() if tables else b""


def run_select(database: bytes, sql: str, most_rows: int) -> Answer:
    wanted = {
        "sql": _with_strict_names(sql),
        "most_rows": most_rows,
        "most_steps": MOST_STEPS,
        "most_bytes": MOST_BYTES,
    }
    command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("sandbox.py"))]
    given, seconds = json.dumps(wanted).encode() + b"\n" + database, min(MOST_SECONDS, time_left())
    try:
        reply = json.loads(subprocess.run(command, input=given, capture_output=True, timeout=seconds).stdout)
    except subprocess.TimeoutExpired:
        raise OdsError(ErrorKind.TIMEOUT, f"The query took more than {seconds:.0f} s. Make it simpler.") from None
    except (OSError, ValueError):
        raise OdsError(ErrorKind.UNAVAILABLE, "The process that runs queries could not start, or died.") from None
    if error := reply.get("error"):
        raise OdsError(ErrorKind.INVALID_INPUT, _EXPLAINED.get(error) or f"{error.rstrip('.')}.")
    columns = [name.replace("`", '"') if "(" in name and "`" not in sql else name for name in reply["columns"]]
    return Answer(columns, [list(map(_tidy, row)) for row in reply["rows"]], reply["count"], reply["read"])


def _with_strict_names(sql: str) -> str:
    """SQLite takes a misspelt "name" for a string, whose sum is 0. In backticks, it is an error."""

    def strict(found: re.Match[str]) -> str:
        return found[0] if found[1] is None else "`" + found[1].replace('""', '"').replace("`", "``") + "`"

    return _QUOTED.sub(strict, sql)


def _tidy(value: Value) -> Value:
    """Without the noise that adding up many decimals leaves."""
    if not isinstance(value, float):
        return value
    if not math.isfinite(value):
        return None
    value = round(value, max(2, 12 - math.floor(math.log10(abs(value) or 1))))
    return int(value) if value.is_integer() and abs(value) < 1e15 else value
