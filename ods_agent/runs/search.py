"""Finding runs by their words, in every folder that has held one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path

from ods_agent.core.base import Record
from ods_agent.core.config import Settings
from ods_agent.core.errors import OdsError
from ods_agent.core.text import one_line, shorten
from ods_agent.evidence.question import analyse
from ods_agent.language.words import WORD, terms
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.history import RUN_ID, current_info, run_ids, runs_in
from ods_agent.runs.index import RunIndex, Standing
from ods_agent.runs.memory import Memory
from ods_agent.runs.schema import RunInfo

_PATIENCE = 0.3  # seconds that a run waits for the index; the next search makes up for what it missed
_AT_ONCE = 200  # runs indexed in one transaction, so that nobody waits long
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
            words = _words_of(folder, info) if info.finished and not private else None
            RunIndex(_PATIENCE).register(folder.path, private=private, words=words)


class RunSearch:
    """With an index that cannot be used, it warns and searches the current runs folder alone."""

    def __init__(self, settings: Settings, warn: Callable[[str], None]) -> None:
        self._settings, self._warn, self._index = settings, warn, RunIndex()
        self._here = set(run_ids(settings.runs_dir))
        self._standings: dict[str, str] = {}
        self._folders: list[Path] = []
        self._readable = self._writable = True
        try:
            self._standings, self._folders = self._index.standings(), self._index.folders()
        except OdsError as error:
            self._readable = self._writable = False
            warn(f"{error} Only {settings.runs_dir} was searched.")
        self._homes = runs_in([*self._folders, settings.runs_dir.resolve()])

    def ids(self) -> list[str]:
        """Of the runs that have a folder and are not forgotten."""
        return [run_id for run_id in self._homes if self._standings.get(run_id) != Standing.FORGOTTEN]

    def matches(self, text: str, *, every_word: bool = False) -> Iterator[Match]:
        """Those with the most of the words first, then those with the most in their question, then the newest."""
        wanted = set((analyse(text).terms or terms(text))[:200])
        ranks: dict[str, tuple[int, int, str]] = {}
        for run_id, question, report in self._candidates(wanted) if wanted else ():
            asked = wanted.intersection(question.split())
            found = len(asked | wanted.intersection(report.split()))
            if found == len(wanted) or (found > len(wanted) / 2 and not every_word):
                ranks[run_id] = (found, len(asked), run_id)
        for *_, run_id in sorted(ranks.values(), reverse=True):
            with suppress(OdsError, ValueError):  # it was damaged or removed since it was indexed
                yield self.describe(run_id, wanted)

    def describe(self, run_id: str, wanted: set[str]) -> Match:
        if run_id not in self._homes:
            [entry] = Memory().entries(1, prefix=run_id)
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

    def _candidates(self, wanted: set[str]) -> Iterator[tuple[str, str, str]]:
        if self._here and self._settings.runs_dir.resolve() not in self._folders:
            self._write(lambda: self._index.add_folder(self._settings.runs_dir))
        indexed = {run_id for run_id, standing in self._standings.items() if standing == Standing.INDEXED}
        if gone := list(indexed - self._homes.keys()):
            self._write(lambda: self._index.drop(gone))
        if self._readable:
            yield from (row for row in self._matching(self._index, wanted) if row[0] in self._homes)
            known = self._homes.keys() | self._standings.keys()
            yield from (row for row in self._matching(Memory(), wanted) if row[0] not in known)
        unread = [run_id for run_id in self.ids() if run_id not in indexed]
        for start in range(0, len(unread), _AT_ONCE):
            yield from self._read(unread[start : start + _AT_ONCE])

    def _read(self, unread: list[str]) -> Iterator[tuple[str, str, str]]:
        """From their folders. What may be kept goes into the index for next time."""
        kept: dict[str, tuple[str, str]] = {}
        for run_id in unread:
            private = self._standings.get(run_id) == Standing.PRIVATE
            if private and run_id not in self._here:
                continue
            with suppress(OdsError):
                folder = RunFolder(self._homes[run_id] / run_id)
                info = folder.info()
                private = private or not info.settings.get("memory", {}).get("enabled", True)
                words = _words_of(folder, info)
                if info.finished and not private and self._settings.memory.enabled:
                    kept[run_id] = words
                if not private or run_id in self._here:
                    yield run_id, *words
        if kept:
            self._write(lambda: self._index.add_words(kept))

    def _matching(self, store: RunIndex | Memory, wanted: set[str]) -> Iterator[tuple[str, str, str]]:
        try:
            yield from store.matching(wanted)
        except OdsError as error:
            self._warn(error.message)

    def _write(self, change: Callable[[], None]) -> None:
        try:
            if self._writable:
                change()
        except OdsError as error:
            self._writable = False
            self._warn(error.message)


def _words_of(folder: RunFolder, info: RunInfo) -> tuple[str, str]:
    question, report = terms(info.question), terms("\n".join(_report_lines(folder, info)))
    return " ".join(dict.fromkeys(question)), " ".join(dict.fromkeys(report))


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
