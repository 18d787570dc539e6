"""Results to standard output, everything else to standard error. Text from outside stays text."""

import errno
import io
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, TextIO

from ods_agent.core.errors import ErrorKind
from ods_agent.core.text import INVISIBLE, one_line, printable

if TYPE_CHECKING:
    from markdown_it.token import Token
    from rich.console import Console

FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130

_results: TextIO | None = None  # standard output, if the process is our own


def exit_status_of(kind: ErrorKind) -> int:
    return WRONG_USAGE if kind in (ErrorKind.INVALID_INPUT, ErrorKind.MISCONFIGURED, ErrorKind.NOT_FOUND) else FAILED


class _Pipe(io.FileIO):
    """A reader that leaves early, as `head` does, must not end a run halfway or change its exit status."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second
                raise
            return len(data)


def _piped(file: int | str) -> TextIO:
    pipe = _Pipe(file, "w", closefd=isinstance(file, str))
    return io.TextIOWrapper(io.BufferedWriter(pipe), "utf-8", "replace", line_buffering=True)


def prepare_streams() -> None:
    """What is piped or redirected is UTF-8, like every file we write. A terminal shows what it can."""
    global _results
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream and stream.isatty():
            stream.reconfigure(errors="replace")
        elif stream is getattr(sys, f"__{name}__"):
            setattr(sys, name, _piped(stream.fileno() if stream else os.devnull))
    _results = sys.stdout


def reserve_stdout() -> None:
    """From now on only `results()` leads to standard output. What a skill or plug-in prints goes to standard error."""
    global _results
    if not _results:
        return
    if not _results.isatty():  # a program reads it, so keep out native code and child processes too
        with suppress(io.UnsupportedOperation):  # a caller in this process may hold it in memory
            descriptor = _results.fileno()
            _results = _piped(os.dup(descriptor))
            os.dup2(sys.stderr.fileno(), descriptor)
    sys.stdout = sys.stderr


def results() -> TextIO:
    return _results or sys.stdout


@cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    file, piped = None if stderr else _results, not (sys.stderr if stderr else results()).isatty()
    return Console(file=file, stderr=stderr, markup=False, emoji=False, highlight=False, width=1000 if piped else None)


def tell(message: str, style: str = "") -> None:
    console(stderr=True).print(printable(message), style=style, soft_wrap=True)


def warn(message: str) -> None:
    tell(f"warning: {message}", "yellow")


def complain(message: str) -> None:
    tell(f"Error: {message}", "red")


def confirmed(question: str) -> bool:
    """Outside a terminal there is nobody to ask, and the answer is no."""
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    console(stderr=True).print(f"{question} [y/N]", end=" ", style="bold", soft_wrap=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def print_text(text: str = "", *, end: str = "\n") -> None:
    print(text, end=end, file=results(), flush=True)


def print_json(value: Any, *, one_line: bool = False) -> None:
    from pydantic_core import to_jsonable_python

    escaped = "utf" not in results().encoding.lower()
    text = json.dumps(to_jsonable_python(value), ensure_ascii=escaped, indent=None if one_line else 2)
    text = text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")  # some readers end a line at these
    print_text(INVISIBLE.sub(lambda char: f"\\u{ord(char[0]):04x}", text))  # the same data, safe in a terminal


def print_outline(data: Any, *, skip_empty: bool = False) -> None:
    """Data as indented lines, with long text as it was written rather than escaped."""
    print_text(printable("\n".join(_outline(data, skip_empty))))


def _outline(value: Any, skip_empty: bool) -> Iterator[str]:
    if value in (None, "", [], {}):
        yield from [] if skip_empty else [json.dumps(value)]
    elif isinstance(value, list):
        for item in value:
            yield from (("  " if at else "- ") + line for at, line in enumerate(_outline(item, skip_empty)))
    elif isinstance(value, dict):
        for name, item in value.items():
            lines = list(_outline(item, skip_empty))
            if len(lines) == 1 and not (item and isinstance(item, dict | list)):
                yield f"{one_line(str(name))}: {lines[0]}"
            elif lines:
                yield f"{one_line(str(name))}:"
                yield from (f"  {line}".rstrip() for line in lines)
    else:
        yield from (json.dumps(value) if isinstance(value, bool) else str(value)).splitlines()


def print_markdown(markdown: str, amend: Callable[[list["Token"]], None] = lambda tokens: None) -> None:
    """`amend` may change its tokens before they are laid out for a terminal."""
    if not results().isatty():
        print_text(printable(markdown), end="")
        return
    from rich.markdown import Markdown

    page = Markdown(printable(markdown))
    amend(page.parsed)
    console().print(page, width=min(console().width, 110))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Only the last column wraps."""
    from rich.table import Table

    table = Table(box=None, pad_edge=False, header_style="bold")
    for name in header:
        table.add_column(name, no_wrap=name != header[-1], overflow="fold")
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    with console().capture() as captured:
        console().print(table)
    print_text("\n".join(line.rstrip() for line in captured.get().splitlines()))
