"""Finding runs by their words, in every folder that has held one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path

from ods_agent.core.base import Record
from ods_agent.core.config import Settings
from ods_agent.core.errors import OdsError
from ods_agent.core.text import one_line, shorten
from ods_agent.language.words import WORD, terms
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.history import RUN_ID, current_info, run_ids, runs_in
from ods_agent.runs.schema import RunInfo
from ods_agent.runs.store import MOST_WORDS, KnownRun, RunStore, best_first, wanted_terms, words_of

_PATIENCE = 0.3  # seconds that a run waits for the store; the next search makes up for what it missed
_SNIPPET_COLUMNS, _LEAD_IN = 200, 40


class Match(Record):
    run_id: str
    day: date
    status: str  # "remembered" if only the memory knows the run
    question: str
    run_dir: str | None
    snippet: str


def register(folder: RunFolder, info: RunInfo, *, private: bool) -> None:
    """As a run starts and as it ends. No failure here may cost it."""
    if RUN_ID.fullmatch(folder.id):
        with suppress(OdsError):
            words = {folder.id: _words_of(folder, info)} if info.finished and not private else {}
            RunStore(_PATIENCE).take_in(folder.path.parent, words, private=[folder.id] if private else [])


class RunSearch:
    """With a store that cannot be used, it warns and searches the current runs folder alone."""

    def __init__(self, settings: Settings, warn: Callable[[str], None]) -> None:
        self._settings, self._warn, self._store = settings, warn, RunStore(patience=5)
        self._here = set(run_ids(settings.runs_dir))
        self._known: dict[str, KnownRun] = {}
        self._folders: list[Path] = []
        self._is_usable = True
        try:
            self._known, self._folders = self._store.runs(), self._store.folders()
        except OdsError as error:
            self._is_usable = False
            warn(f"{error} Only {settings.runs_dir} was searched.")
        self._homes = runs_in([*self._folders, settings.runs_dir.resolve()])

    def ids(self) -> list[str]:
        """Of the runs that have a folder and are not forgotten."""
        return [run_id for run_id in self._homes if self._known.get(run_id, KnownRun()).hidden != "forgotten"]

    def matches(self, text: str, share: float = MOST_WORDS) -> Iterator[Match]:
        """By their questions and reports, best first."""
        wanted = wanted_terms(text)
        for run_id in best_first(self._words(), wanted, share):
            with suppress(OdsError, ValueError):  # it was damaged or removed since its words were read
                yield self.describe(run_id, wanted)

    def describe(self, run_id: str, wanted: set[str]) -> Match:
        if run_id not in self._homes:
            [entry] = self._store.entries(1, prefix=run_id)
            snippet = _snippet([said for fact in entry.facts for said in (fact.text, fact.quote)], wanted)
            return Match(
                run_id=run_id,
                day=entry.day,
                status="remembered",
                question=entry.question,
                run_dir=None,
                snippet=snippet,
            )
        folder = RunFolder(self._homes[run_id] / run_id)
        info = current_info(folder)
        return Match(
            run_id=run_id,
            day=info.started.astimezone().date(),
            status=info.status,
            question=info.question,
            run_dir=str(folder.path),
            snippet=_snippet(_report_lines(folder, info), wanted),
        )

    def _words(self) -> dict[str, str]:
        """Of each run that may be found. What the store lacks is read from the folders, and kept for next time."""
        words = {run_id: run.fact_words for run_id, run in self._known.items() if run.fact_words}
        to_keep: dict[str, str] = {}
        for run_id in self.ids():
            known = self._known.get(run_id, KnownRun())
            if known.report_words:
                words[run_id] = known.report_words
                continue
            with suppress(OdsError):
                folder = RunFolder(self._homes[run_id] / run_id)
                info = folder.info()
                private = known.hidden or not info.settings.get("memory", {}).get("enabled", True)
                if run_id in self._here or not private:
                    words[run_id] = _words_of(folder, info)
                if info.finished and not private and self._settings.memory.enabled:
                    to_keep[run_id] = words[run_id]
        if self._is_usable:
            self._update_store(to_keep)
        return words

    def _update_store(self, words: dict[str, str]) -> None:
        runs_dir = self._settings.runs_dir.resolve()
        new_folder = runs_dir if self._here and runs_dir not in self._folders else None
        gone = [run_id for run_id, run in self._known.items() if run.report_words and run_id not in self._homes]
        try:
            if new_folder or words:
                self._store.take_in(new_folder, words)
            if gone:
                self._store.unlist(gone)
        except OdsError as error:
            self._warn(error.message)


def _words_of(folder: RunFolder, info: RunInfo) -> str:
    return words_of(info.question, _report_lines(folder, info))


def _report_lines(folder: RunFolder, info: RunInfo) -> list[str]:
    """What a report says and whom it cites, without the words that every report has. Nothing of a withheld one."""
    if info.status not in ("answered", "partial"):
        return []
    try:
        report = folder.outline()
    except OdsError:
        return []
    lines = [line for block in report.body for line in [block.text, *(s.text for s in block.sentences)]]
    cited = [f"{source.title} {source.url}" for source in report.marked_sources() if source.cited]
    understood = report.question if report.question != info.question else ""  # a follow-up names no subject
    return list(filter(None, [*lines, *cited, understood]))


def _snippet(lines: list[str], wanted: set[str]) -> str:
    line = one_line(max(lines, key=lambda line: len(wanted.intersection(terms(line))), default=""))
    first = next((word.start() for word in WORD.finditer(line) if wanted.intersection(terms(word[0]))), 0)
    if first > _LEAD_IN and shorten(line, _SNIPPET_COLUMNS) != line:
        line = "…" + line[max(line.find(" ", first - _LEAD_IN, first) + 1, first - _LEAD_IN) :]
    return shorten(line, _SNIPPET_COLUMNS)
