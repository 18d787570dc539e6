"""A full-text index of the user's files, which reads again only what has changed."""

import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import accumulate, islice
from weakref import WeakKeyDictionary

from ods_agent.core.code_version import code_version
from ods_agent.core.config import Settings
from ods_agent.core.config.settings import user_folder
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit, Hits, Page, SkipReason
from ods_agent.core.steps import Recorder
from ods_agent.core.text import count_tokens
from ods_agent.evidence.copies import are_alike, words_of_file
from ods_agent.evidence.question import analyse
from ods_agent.sources.formats import reader_version
from ods_agent.sources.local.contents import contents_of, contents_of_all, is_searched
from ods_agent.sources.local.files import OWN_OUTPUT, File, GivenFiles, bytes_of
from ods_agent.sources.local.index_store import Contents, IndexedFile, Store, discard_store, is_damage, open_store
from ods_agent.sources.local.skipped import Skipped, tally, warnings_about

_MOST_QUERY_TERMS = 100
_SECONDS_BETWEEN_NOTES = 0.3
_NAME_TOKENS, _SHARE_TOKENS = 30, 300  # of a file in a prompt: its name, and that with one excerpt
_WELL = 0.5  # of the best file's score
_FEW_FILES, _SMALL_FOLDER = 20, 100
_MOST_PARTS = 6_000  # about a million words
_STORE_ERRORS = (sqlite3.Error, OSError, zlib.error)


@dataclass(frozen=True)
class FileQuery:
    words: str
    count: int
    tokens: int = 0  # that a model has for the files, if it is to be given more than the `count` best


@dataclass
class _Survey:
    """What one look at the sources found. All the searches of a run share it."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    entries: dict[str, IndexedFile] | None = None  # by name
    readable: int = 0
    notes: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


class _Stamp:
    """All that a file's text depends on. It is taken before the file is read, so that no change goes unseen."""

    def __init__(self, file: File, settings: Settings) -> None:
        # An edit can leave the times and the size as they were. Named files are few enough to be sure of.
        digest = "" if file.in_folder else sha256(bytes_of(file)).hexdigest()
        self._path = file.path
        self._whole = f"{file.stamp} {digest} {code_version()} {reader_version(file.name)}"
        self._cut_short = f"{self._whole} {settings.fetch.reader_seconds} {settings.research.max_seconds}"

    def current(self, store: Store) -> IndexedFile | None:
        entry = store.entry(self._path)
        return entry if entry and entry.stamp in (self._whole, self._cut_short) else None

    def keep(self, store: Store, contents: Contents) -> IndexedFile:
        return store.put(self._path, self._cut_short if contents.is_cut_short else self._whole, contents)


class FileIndex:
    def __init__(self, settings: Settings) -> None:
        self._folder = user_folder("cache") / "index"
        self._surveys: WeakKeyDictionary[Recorder, _Survey] = WeakKeyDictionary()

    def search(self, files: GivenFiles, query: FileQuery, recorder: Recorder) -> Hits:
        """The files whose best part matches best."""
        survey = self._surveys.setdefault(recorder, _Survey())
        with survey.lock:
            try:
                try:
                    return self._search(files, query, recorder, survey)
                except (sqlite3.Error, zlib.error) as error:
                    if isinstance(error, sqlite3.Error) and not is_damage(error):
                        raise
                discard_store(self._folder)
                survey.entries, survey.notes = None, ["The index of your files was damaged, and was built again."]
                return self._search(files, query, recorder, survey)
            except (sqlite3.Error, OSError) as error:
                message = (
                    f"Cannot keep the index of your files in {self._folder}: {getattr(error, 'strerror', error)}. "
                    "Make room or remove that folder, or set ODS_HOME to a writable one."
                )
                raise OdsError(ErrorKind.MISCONFIGURED, message) from None

    def update(self, files: GivenFiles, recorder: Recorder) -> None:
        """Read ahead, on every core, for a caller that will want every file."""
        survey = self._surveys.setdefault(recorder, _Survey())
        with survey.lock, suppress(*_STORE_ERRORS), open_store(self._folder) as store:
            if survey.entries is None:
                survey.entries = _update(store, files, recorder, survey)

    def read(self, file: File, settings: Settings) -> Page:
        """The text that was kept, if the file is unchanged. Reading works without an index, too."""
        stamp, page, problem = _Stamp(file, settings), None, None
        with suppress(*_STORE_ERRORS), open_store(self._folder) as store:
            if entry := stamp.current(store):
                page, problem = store.page(entry), entry.problem
        if page is None:
            contents = contents_of(file, settings)
            page, problem = contents.page, contents.problem
            with suppress(*_STORE_ERRORS), open_store(self._folder) as store:
                stamp.keep(store, contents)
        if not page.text:
            raise OdsError(ErrorKind.UNREADABLE, problem or "It has no text.")
        return page.model_copy(update={"url": file.name})

    def _search(self, files: GivenFiles, query: FileQuery, recorder: Recorder, survey: _Survey) -> Hits:
        with open_store(self._folder) as store:
            if survey.entries is None:
                survey.entries = _update(store, files, recorder, survey)
            entries = survey.entries
            scores = store.scores(analyse(query.words).terms[:_MOST_QUERY_TERMS], entries.values())
            names = {entry: name for name, entry in entries.items() if entry.parts}
            found = sorted(names, key=lambda file: (-scores.get(file.id, 0), names[file]))
            if not _fit(store, found, query.tokens):
                found = _could_bear(store, found, scores, query)
        hits = [Hit(url=names[file], title=file.title) for file in found]
        skipped = tally(survey.skipped)
        return Hits(hits=hits, provider="files", notes=survey.notes, skipped=skipped, files=survey.readable)


def _fit(store: Store, files: list[IndexedFile], tokens: int) -> bool:
    sizes = (count_tokens(store.text(file)) + _NAME_TOKENS for file in files)
    return all(total <= tokens for total in accumulate(sizes))


def _could_bear(
    store: Store, ranked: list[IndexedFile], scores: dict[int, float], query: FileQuery
) -> list[IndexedFile]:
    """A file that is like the best one could, even in other words."""
    matching = [file for file in ranked if file.id in scores]
    if not query.tokens:
        chosen = matching[: query.count]
        chosen[1:1] = islice(_like_the_best(store, chosen, ranked[len(chosen) :][:_FEW_FILES]), 1)
        return chosen
    if len(ranked) > _SMALL_FOLDER:  # then most files have some word
        well = sum(scores[file.id] >= _WELL * scores[ranked[0].id] for file in matching)
        matching = matching[: max(well, query.count)]
    most = max(_SMALL_FOLDER, query.tokens // _SHARE_TOKENS)
    chosen = [*matching, *_like_the_best(store, matching, ranked[len(matching) : most])][:most]
    chosen = chosen or ranked[: query.count]  # words cannot tell that none bears on the question
    quick_to_read = sum(total <= _MOST_PARTS for total in accumulate(file.parts for file in chosen))
    return chosen[: max(quick_to_read, query.count)]


def _like_the_best(store: Store, chosen: list[IndexedFile], others: list[IndexedFile]) -> Iterator[IndexedFile]:
    for best in (words_of_file(store.text(file)) for file in chosen[:1]):
        yield from (file for file in others if are_alike(best, words_of_file(store.text(file))))


def _update(store: Store, given: GivenFiles, recorder: Recorder, survey: _Survey) -> dict[str, IndexedFile]:
    files, skipped = given.scan()
    for path in store.paths() - {file.path for file in files}:
        if not os.path.isfile(path):  # noqa: PTH113 (never raises)
            store.forget(path)
    stamps: dict[File, _Stamp] = {}
    for file in filter(is_searched, files):
        with suppress(OdsError):  # a named file, whose problem is reported when it is read
            stamps[file] = _Stamp(file, given.settings)
    known = {file: stamp.current(store) for file, stamp in stamps.items()}
    if stale := {file: stamps[file] for file, entry in known.items() if not entry}:
        added, failed = _add(store, stale, given.settings, recorder)
        known |= added
        skipped += failed
        if left := len(stale) - len(added) - len(failed):
            survey.notes.append(f"Time ran out with {left:,} files not yet indexed. Ask again to go on.")
    for file, entry in known.items():
        if entry and entry.problem:
            reason: SkipReason = "in_part" if entry.parts else "own" if entry.problem == OWN_OUTPUT else "unreadable"
            skipped.append(Skipped(file.name, reason, entry.problem))
    named = given.named()  # these are read in any case, and their problems are reported then
    unreadable = {item.name for item in skipped if item.reason != "in_part"}
    survey.readable = len({*named, *(file.name for file in files if file.name not in unreadable)})
    survey.skipped = [item for item in skipped if item.name not in named]
    survey.notes += warnings_about(survey.skipped)
    return {file.name: entry for file, entry in known.items() if entry}


def _add(
    store: Store, stale: dict[File, _Stamp], settings: Settings, recorder: Recorder
) -> tuple[dict[File, IndexedFile], list[Skipped]]:
    """As many as there is time for, and those that failed in a way that is not remembered."""
    added: dict[File, IndexedFile] = {}
    failed: list[Skipped] = []

    def unread() -> Iterator[File]:
        # The largest come first, so that no core is left alone with one at the end.
        for file in sorted(stale, key=lambda file: -file.size):
            if entry := stale[file].current(store):  # another process has got there first
                added[file] = entry
            else:
                yield file

    def show_progress() -> float:
        """It raises if the run has been stopped."""
        recorder.show("progress", done=len(added) + len(failed), total=len(stale), what="files indexed")
        return time.monotonic()

    shown = show_progress()
    with closing(contents_of_all(unread(), settings, sum(file.size for file in stale))) as results:
        for finished in results:
            for file, future in finished.items():
                try:
                    added[file] = stale[file].keep(store, future.result())
                except TimeoutError:
                    continue
                except OdsError as error:
                    store.forget(file.path)
                    failed.append(Skipped(file.name, "unreadable", error.message))
            if time.monotonic() - shown > _SECONDS_BETWEEN_NOTES:
                shown = show_progress()
    show_progress()
    return added, failed
