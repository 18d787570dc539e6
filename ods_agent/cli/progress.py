"""Live progress, drawn from the journal's events."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.progress_bar import ProgressBar
from rich.status import Status
from rich.table import Table
from rich.text import Text

from ods_agent.cli.output import console, tell
from ods_agent.core.text import printable, shorten

_MOST_OF_A_DRAFT = 8_000  # characters
_VERBS = {"search": "search", "search_files": "search", "fetch_page": "read", "read_file": "read"}


@contextmanager
def live_progress() -> Iterator[Callable[[dict[str, Any]], None]]:
    """A line for each state, query, page and decision. In a terminal, a spinner or a bar shows what is awaited."""
    waiting: dict[int, str] = {}
    counting: dict[str, Any] | None = None  # the last word on a long job that is under way
    draft = ""

    def show(event: dict[str, Any]) -> None:
        nonlocal counting, draft
        match event["event"]:
            case "draft":
                draft = (draft + event["text"])[-_MOST_OF_A_DRAFT:]
            case "draft_erased":
                draft = ""
            case "progress":
                finished = event["done"] >= event["total"]
                if finished or not (console(stderr=True).is_interactive or _quarter(counting) == _quarter(event)):
                    tell(f"  {_count(event)}", "dim")
                counting = None if finished else event
            case "state_entered":
                counting = None
                tell(event["state"], "bold")
            case "plan":
                tell(f"  Plan: {event['lane']}{f', since {since}' if (since := event['since']) else ''}", "bold")
                outline = [f"{part['title']} ({'; '.join(part['queries'])})" for part in event["sections"]]
                for number, line in enumerate(outline or event["queries"], 1):
                    tell(f"    {number}. {line}")
                for call in event["calls"]:
                    tell(f"    And the skill {call['skill']}, with {call['arguments']}")
            case "section":
                tell(f"  section {event['number']} of {event['total']}, {event['title']}: {event['activity']}")
            case "warning":
                tell(f"  warning: {event['message']}", "yellow")
            case "step_started":
                waiting[event["step"]] = f"{_VERBS.get(event['name'], event['kind'])} {event['input']}"
                if event["kind"] == "model":
                    waiting[event["step"]] = f"waiting for the model ({event['name']})"
            case "step_finished":
                waiting.pop(event["step"], None)
                if line := _line(event):
                    tell(f"  {line}", "dim")
        awaited = Text(printable(next(reversed(waiting.values()), "")), no_wrap=True, overflow="ellipsis")
        spinner.update(_bar(counting) if counting else Group(awaited, _Draft(draft)) if draft else awaited)

    spinner = _spinner()
    with spinner:
        yield show


@dataclass(frozen=True)
class _Draft:
    """The last lines of a draft. It never outgrows the screen, since what has scrolled away cannot be erased."""

    text: str

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text("Unchecked draft", style="bold yellow")
        lines = Text(self.text, style="dim").wrap(console, min(options.max_width, 110))
        yield from lines[-max(1, console.height - 5) :]


def user_prompt() -> Callable[[str], str] | None:
    """A way to put a question to the user, if there is a terminal to answer it."""

    def ask(question: str) -> str:
        _spinner().stop()
        console(stderr=True).print(printable(question), end=" ", style="bold", soft_wrap=True)
        reply = sys.stdin.readline().strip()
        _spinner().start()
        return reply

    return ask if sys.stdin and sys.stdin.isatty() else None


@cache
def _spinner() -> Status:
    return console(stderr=True).status("")


def _count(event: dict[str, Any]) -> str:
    return printable(f"{event['done']:,} of {event['total']:,} {event['what']}")


def _quarter(event: dict[str, Any] | None) -> int | None:
    return 4 * event["done"] // event["total"] if event else None


def _bar(event: dict[str, Any]) -> RenderableType:
    row = Table.grid(padding=(0, 1))
    row.add_row(ProgressBar(event["total"], event["done"], width=30), Text(_count(event), no_wrap=True))
    return row


def _line(event: dict[str, Any]) -> str:
    if verb := _VERBS.get(event["name"]):
        return f"{verb} {event['input']} -> {event['error'] or shorten(event['output'], 70)}"
    if event["kind"] == "skill":
        return f"skill {event['name']} -> {event['error'] or 'done'}"
    if event["kind"] == "model":
        return (
            f"model {event['name']} -> {event['error'] or event['output'].partition(':')[0]}, {event['seconds']:.1f} s"
        )
    return f"{event['decided_by']}: {event['output']}" if event["decided_by"] else ""
