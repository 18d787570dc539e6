"""A run's steps and events, arranged for reading: by state, each step under the one that it ran inside."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import groupby
from typing import Any, Literal

from pydantic import AwareDatetime, Field

from ods_agent.core.base import Record
from ods_agent.core.records import DecidedBy, Usage
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.schema import Step

SEARCHES, READS = ("search", "search_files"), ("fetch_page", "read_file", "read_hit")
_ASK_ITEM = "ask_item"


class StepSummary(Record):
    """A step without its full input and output."""

    number: int
    kind: str
    name: str
    state: str
    parent: int | None = None
    depth: int = 0
    started: datetime
    seconds: float | None = None
    outcome: Literal["done", "failed", "unfinished", "damaged"] = "done"
    decided_by: DecidedBy | None = None
    subject: str = ""  # the query, address, path or section
    summary: str = ""
    error: str | None = None
    facts: dict[str, Any] = Field(default={}, exclude=True)  # what the summary says, as data for other languages
    usage: Usage | None = None  # of a model call
    unread: list[str] = []  # what a search found that the run never opened
    removed: list[str] = []  # sentences that --strict took out
    warnings: list[str] = []


class Stage(Record):
    """One stay in a state."""

    state: str
    steps: list[StepSummary]
    warnings: list[str] = []  # those that belong to no step

    @property
    def seconds(self) -> float:
        """While any of its steps ran: calls side by side count once, and the wait for a resume not at all."""
        total = until = 0.0
        for start, seconds in sorted((step.started.timestamp(), step.seconds or 0.0) for step in self.steps):
            total += max(0.0, start + seconds - max(start, until))
            until = max(until, start + seconds)
        return total


class _Event(Record):
    time: AwareDatetime
    event: str
    state: str = ""
    step: int = 0
    kind: str = ""
    name: str = ""
    input: str = ""
    message: str = ""


def timeline(folder: RunFolder, steps: list[Step]) -> list[Stage]:
    events = list(_events(folder))
    opened = {_subject(step) for step in steps if step.name in READS}
    entries = [_entry(step, opened) for step in steps] + list(_unrecorded(events, steps))
    ordered = _nested(sorted(entries, key=lambda entry: (entry.number, entry.started)))
    stages = [Stage(state=state, steps=list(group)) for state, group in groupby(ordered, lambda entry: entry.state)]
    told = {warning for step in steps for warning in step.warnings}
    for event in events:
        if event.event == "warning" and event.message not in told and stages:
            told.add(event.message)
            fitting = [stage for stage in stages if stage.state == event.state] or stages
            begun = [stage for stage in fitting if stage.steps[0].started <= event.time]
            (begun or fitting[:1])[-1].warnings.append(event.message)
    return stages


def without_words(stages: list[Stage]) -> list[Stage]:
    """Only what happened and what it took. Any text could repeat what a review held back."""
    blank = {"subject": "", "summary": "", "facts": {}, "unread": [], "removed": [], "warnings": []}
    return [Stage(state=stage.state, steps=[s.model_copy(update=blank) for s in stage.steps]) for stage in stages]


def folded(stages: list[Stage]) -> list[Stage]:
    """With one line for all the items that a stage asked about, and for the steps inside them."""
    return [stage.model_copy(update={"steps": _with_items_folded(stage.steps)}) for stage in stages]


def _with_items_folded(steps: list[StepSummary]) -> list[StepSummary]:
    kept: list[StepSummary] = []
    items: list[StepSummary] = []
    inside: list[StepSummary] = []
    at, within = 0, False
    for step in steps:
        if within := within and step.depth > items[-1].depth:
            inside.append(step)
        elif within := step.name == _ASK_ITEM:
            at = at if items else len(kept)
            items.append(step)
        else:
            kept.append(step)
    return [*kept[:at], _as_one(items, inside), *kept[at:]] if items else kept


def _as_one(items: list[StepSummary], inside: list[StepSummary]) -> StepSummary:
    failed = sum(item.outcome != "done" for item in items)
    calls = [step.usage for step in items + inside if step.usage]
    costs = [call.cost_usd for call in calls if call.cost_usd is not None]
    usage = Usage(
        model_calls=len(calls),
        input_tokens=sum(call.input_tokens for call in calls),
        output_tokens=sum(call.output_tokens for call in calls),
        cost_usd=sum(costs) if len(costs) == len(calls) else None,
    )
    return StepSummary(
        **items[0].model_dump(include={"number", "name", "state", "parent", "depth", "started"}),
        kind="skill",
        seconds=Stage(state="", steps=items).seconds,
        summary=f"items: {len(items):,}, failed or unfinished: {failed:,}",
        facts={"items": len(items), "failed": failed},
        usage=usage if calls else None,
        warnings=list(dict.fromkeys(warning for step in items + inside for warning in step.warnings)),
    )


def _subject(step: Step) -> str:
    """The query or the address. A paper is read by its whole hit."""
    first = next(iter(step.input.values()), "")
    return str(first.get("url") if isinstance(first, dict) else first)


def _entry(step: Step, opened: set[str]) -> StepSummary:
    entry = StepSummary(**step.model_dump(include=set(StepSummary.model_fields) - {"error"}))
    if step.name in SEARCHES + READS:
        entry.subject = _subject(step)
    elif step.kind == "decision":
        entry.subject = step.input.get("section", "")
    if step.error:
        entry.outcome, entry.error = "failed", step.error.kind
    with suppress(LookupError, TypeError, ValueError):  # a failed step has no output
        if step.kind == "model":
            entry.usage = Usage(**step.output, model_calls=1, seconds=step.seconds)
            entry.summary = step.summary.partition(": ")[2]
        elif step.name in SEARCHES:
            entry.unread = [hit["url"] for hit in step.output["data"]["hits"] if hit["url"] not in opened]
        elif step.name == "review":
            entry.removed = [sentence["text"] for sentence in step.output["report"]["removed"]]
        entry.facts = _facts(step.name, step.output) if step.kind != "model" else {}
    return entry


def _facts(name: str, output: Any) -> dict[str, Any]:
    if name in SEARCHES:
        return {"count": len(output["data"]["hits"])}
    if name in READS:
        return {"title": output["data"]["title"], "count": len(output["data"]["text"])}
    if name == "choose_pages":
        return {"count": len(output["hits"])}
    if name == "keep_passages":
        return {"count": len(output["evidence"]["excerpts"])}
    return {key: output[key] for key in ("lane", "sufficient", "gaps", "risks", "stop_reason") if key in output}


def _unrecorded(events: list[_Event], steps: list[Step]) -> Iterator[StepSummary]:
    """The steps that only the events know: they never finished, or their file is damaged."""
    saved = {(step.number, step.name): step.started for step in steps}
    begun: list[StepSummary] = []
    running: dict[int, StepSummary] = {}
    for event in events:
        if event.event == "state_entered":
            running = {}
        elif event.event == "step_started":
            callers = [entry.number for entry in running.values() if entry.kind != "model"]
            running[event.step] = StepSummary(
                **event.model_dump(include={"kind", "name", "state"}),
                number=event.step,
                parent=callers[-1] if callers and event.kind == "model" else None,
                started=event.time,
                outcome="unfinished",
                subject=event.input if event.name in SEARCHES + READS else "",
            )
            begun.append(running[event.step])
        elif event.event == "step_finished" and event.step in running:
            running.pop(event.step).outcome = "damaged"
    for entry in begun:
        recorded = saved.get((entry.number, entry.name))
        # A resumed run may give the number of an unfinished step to its second try.
        if not recorded or (entry.outcome == "unfinished" and (recorded - entry.started).total_seconds() > 0.001):
            yield entry


def _nested(entries: list[StepSummary]) -> Iterator[StepSummary]:
    """Each step, then those inside it. A warning stays with the innermost step that has it."""
    inside: dict[int, list[StepSummary]] = {}
    outermost: list[StepSummary] = []
    for entry in entries:
        inside.get(entry.parent or 0, outermost).append(entry)
        inside.setdefault(entry.number, [])

    def walk(entry: StepSummary, depth: int) -> Iterator[StepSummary]:
        children = inside.pop(entry.number, [])
        own = [w for w in dict.fromkeys(entry.warnings) if all(w not in child.warnings for child in children)]
        yield entry.model_copy(update={"depth": depth, "warnings": own})
        for child in children:
            yield from walk(child, depth + 1)

    for entry in outermost:
        yield from walk(entry, 0)


def _events(folder: RunFolder) -> Iterator[_Event]:
    with suppress(OSError):
        for line in (folder.path / "events.jsonl").read_bytes().splitlines():
            with suppress(ValueError):  # cut short by a kill
                yield _Event.model_validate(json.loads(line))
