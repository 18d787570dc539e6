"""Progress, drawn from the journal's events: a few lines that update in place, or off a terminal a log."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from ods_agent.cli.output import console, tell
from ods_agent.core.text import one_line, printable, shorten

Event = dict[str, Any]

_MOST_OF_A_DRAFT = 8_000  # characters
_VERBS = {"search": "search", "search_files": "search", "fetch_page": "read", "read_file": "read", "read_hit": "read"}
_STATES = {
    "task_parse": "Planning",
    "search": "Searching",
    "fetch_detail": "Reading",
    "need_more_check": "Looking for gaps",
    "report": "Writing and checking",
}


@contextmanager
def live_progress(*, quiet: bool = False) -> Iterator[Callable[[Event], None]]:
    """Even `quiet` shows a plan that was asked for."""
    in_place = console(stderr=True).is_interactive
    display = _Panel() if in_place else _Log()

    def show(event: Event) -> None:
        if event["event"] == "plan":
            _show_plan(event)
        elif not quiet and event["event"] == "warning":
            tell(f"  warning: {event['message']}", "yellow")
        elif not quiet:
            display.take(event)

    if isinstance(display, _Panel) and not quiet:
        _live().update(display)
        with _live():
            yield show
    else:
        yield show


def user_prompt() -> Callable[[str], str] | None:
    """A way to put a question to the user, if there is a terminal to answer it."""

    def ask(question: str) -> str:
        was_shown = _live().is_started
        _live().stop()
        console(stderr=True).print(printable(question), end=" ", style="bold", soft_wrap=True)
        reply = sys.stdin.readline().strip()
        if was_shown:
            _live().start()
        return reply

    return ask if sys.stdin and sys.stdin.isatty() else None


class _Panel:
    """It never outgrows the screen, since what has scrolled away cannot be erased."""

    def __init__(self) -> None:
        self._spinner, self._state, self._draft = Spinner("dots"), "Starting", ""
        self._done: Counter[str] = Counter()
        self._waiting: dict[int, str] = {}
        self._sections: dict[int, str] = {}
        self._counting: Event | None = None  # the last word on a long job that is under way

    def take(self, event: Event) -> None:
        match event["event"]:
            case "draft":
                self._draft = (self._draft + event["text"])[-_MOST_OF_A_DRAFT:]
            case "draft_erased":
                self._draft = ""
            case "progress":
                self._counting = event if event["done"] < event["total"] else None
            case "state_entered":
                self._state, self._counting = _STATES[event["state"]], None
            case "section":
                self._sections[event["number"]] = f"{event['activity']:<10} {event['title']}"
            case "step_started" if event["kind"] == "model":
                self._waiting[event["step"]] = f"waiting for the model ({event['name']})"
            case "step_started" if event["name"] in _VERBS:
                self._waiting[event["step"]] = f"{_VERBS[event['name']]} {event['input']}"
            case "step_finished":
                self._waiting.pop(event["step"], None)
                self._done[_VERBS.get(event["name"], "")] += not event["error"]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        counts = [f"{self._done[verb]} {word}" for verb, word in (("search", "searched"), ("read", "read"))]
        self._spinner.text = Text.assemble((self._state, "bold"), (f"  {', '.join(counts)}", "dim"))
        yield self._spinner
        lines = [line for _, line in sorted(self._sections.copy().items())] + list(self._waiting.copy().values())[-1:]
        for line in lines:
            yield Text(f"  {one_line(line)}", style="dim", no_wrap=True, overflow="ellipsis")
        if counting := self._counting:
            row = Table.grid(padding=(0, 1))
            row.add_row(
                ProgressBar(counting["total"], counting["done"], width=30), Text(_count(counting), no_wrap=True)
            )
            yield row
        if self._draft:
            yield Text("Unchecked draft", style="bold yellow")
            wrapped = Text(self._draft, style="dim").wrap(console, min(options.max_width, 110))
            yield from wrapped[-max(1, console.height - len(lines) - 4) :]


class _Log:
    """A line for each state, query, page and decision."""

    def __init__(self) -> None:
        self._quarter: int | None = None
        self._is_counting = False  # items, each of which would take several lines

    def take(self, event: Event) -> None:
        match event["event"]:
            case "progress" if (quarter := 4 * event["done"] // event["total"]) != self._quarter:
                self._quarter = quarter
                tell(f"  {_count(event)}")
            case "state_entered":
                self._quarter, self._is_counting = None, False
                tell(event["state"])
            case "estimate":
                self._quarter, self._is_counting = None, True
                tell(f"  asking each of {event['items']:,} items, in about {event['tokens']:,} tokens")
            case "section":
                tell(f"  section {event['number']} of {event['total']}, {event['title']}: {event['activity']}")
            case "step_finished" if not self._is_counting and (line := _line(event)):
                tell(f"  {line}")


@cache
def _live() -> Live:
    return Live(console=console(stderr=True), transient=True, refresh_per_second=10)


def _show_plan(event: Event) -> None:
    tell(f"  Plan: {event['lane']}{f', since {since}' if (since := event['since']) else ''}", "bold")
    outline = [f"{section['title']} ({'; '.join(section['queries'])})" for section in event["sections"]]
    for number, line in enumerate(outline or event["queries"], 1):
        tell(f"    {number}. {line}")
    for call in event["calls"]:
        tell(f"    And the skill {call['skill']}, with {call['arguments']}")


def _count(event: Event) -> str:
    return printable(f"{event['done']:,} of {event['total']:,} {event['what']}")


def _line(event: Event) -> str:
    if verb := _VERBS.get(event["name"]):
        return f"{verb} {event['input']} -> {event['error'] or shorten(event['output'], 70)}"
    if event["kind"] == "skill":
        return f"skill {event['name']} -> {event['error'] or 'done'}"
    if event["kind"] == "model":
        return (
            f"model {event['name']} -> {event['error'] or event['output'].partition(':')[0]}, {event['seconds']:.1f} s"
        )
    return f"{event['decided_by']}: {event['output']}" if event["decided_by"] else ""
