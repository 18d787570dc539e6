"""A full-text index of the user's files, which reads again only what has changed."""

import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, groupby, islice
from pathlib import Path
from weakref import WeakKeyDictionary

from ods_agent.core.config import Settings
from ods_agent.core.config.settings import user_folder
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.keys import Redactor
from ods_agent.core.records import Hit, Hits, Page, SkipReason
from ods_agent.core.steps import Recorder
from ods_agent.core.text import count_tokens
from ods_agent.core.threads import time_left
from ods_agent.evidence.copies import are_alike, words_of_file
from ods_agent.evidence.narrowing import LARGEST_PAGE
from ods_agent.evidence.outline import blocks_in
from ods_agent.evidence.question import analyse
from ods_agent.language.words import terms
from ods_agent.sources.formats import reader_version
from ods_agent.sources.local.files import OWN_OUTPUT, File, GivenFiles, bytes_of, page_of
from ods_agent.sources.local.index_store import IndexedFile, Store, discard_store, is_damage, open_store
from ods_agent.sources.local.skipped import Skipped, tally, warnings_about

_PART_TERMS, _OVERLAP = 150, 20
_PIECE = 20_000  # characters at a time; the terms of a whole large file would fill the memory
_MOST_QUERY_TERMS = 100
_SECONDS_BETWEEN_NOTES = 0.5
_NAME_TOKENS, _SHARE_TOKENS = 30, 300  # of a file in a prompt: its name, and that with one excerpt
_WELL = 0.5  # of the best file's score
_FEW_FILES, _SMALL_FOLDER = 20, 100
_EVIDENCE_MODULES = ("outline", "secrets", "secret_columns", "secret_names")
_MOST_HELD = 4  # large files
_MOST_PARTS = 6_000  # about a million words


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


class FileIndex:
    def __init__(self, settings: Settings) -> None:
        self._folder = user_folder("cache") / "index"
        self._surveys: WeakKeyDictionary[Recorder, _Survey] = WeakKeyDictionary()
        # A run keeps only a part of a large file, and comes back once for the whole of its tables.
        self._large: dict[File, Page] = {}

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

    def read(self, file: File) -> Page:
        """The text that was kept, if the file is unchanged. Reading works without an index, too."""
        if held := self._large.pop(file, None):
            return held
        page = self._stored(file) or page_of(file, bytes_of(file))
        if len(page.text) > LARGEST_PAGE:
            self._large[file] = page.model_copy()
            for oldest in list(self._large)[:-_MOST_HELD]:
                self._large.pop(oldest, None)
        return page

    def _stored(self, file: File) -> Page | None:
        with suppress(sqlite3.Error, OSError, zlib.error):
            if self._folder.is_dir():
                with open_store(self._folder) as store:
                    if page := store.page(file.path, _stamp(file)):
                        return page.model_copy(update={"url": file.name})
        return None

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
    # A file that the user named is read in any case, so a large one is not worth indexing.
    scanned, files = (
        [file.name for file in files],
        [file for file in files if file.in_folder or file.size <= LARGEST_PAGE],
    )
    known = {file: _current(store, file) for file in files}
    stale = [file for file in files if not known[file]]
    for done, file in enumerate(_with_progress(stale, recorder)):
        if not time_left():
            survey.notes.append(f"Time ran out with {len(stale) - done:,} files not yet indexed. Ask again to go on.")
            break
        try:
            # Another process may have got there first.
            known[file] = _current(store, file) or _add(store, file, given.redactor)
        except OdsError as error:
            store.forget(file.path)
            skipped.append(Skipped(file.name, "unreadable", error.message))
    for file, entry in known.items():
        if entry and entry.problem:
            reason: SkipReason = "in_part" if entry.parts else "own" if entry.problem == OWN_OUTPUT else "unreadable"
            skipped.append(Skipped(file.name, reason, entry.problem))
    named = given.named()  # these are read in any case, and their problems are reported then
    unreadable = {item.name for item in skipped if item.reason != "in_part"}
    survey.readable = len({*named, *(name for name in scanned if name not in unreadable)})
    survey.skipped = [item for item in skipped if item.name not in named]
    survey.notes += warnings_about(survey.skipped)
    return {file.name: entry for file, entry in known.items() if entry}


def _with_progress(files: list[File], recorder: Recorder) -> Iterator[File]:
    due = 0.0
    for done, file in enumerate(files):
        if time.monotonic() >= due:
            recorder.note("progress", done=done, total=len(files), what="files indexed")
            due = time.monotonic() + _SECONDS_BETWEEN_NOTES
        yield file
    if files:
        recorder.note("progress", done=len(files), total=len(files), what="files indexed")


def _current(store: Store, file: File) -> IndexedFile | None:
    entry = store.entry(file.path)
    return entry if entry and entry.stamp == _stamp(file) else None


def _add(store: Store, file: File, redactor: Redactor) -> IndexedFile | None:
    """Only a problem with the bytes themselves is remembered. Any other may be cured while the file stays the same."""
    body = bytes_of(file)
    try:
        page = page_of(file, body)
        problem = " ".join(page.unread) or None
    except OdsError as error:
        if error.kind != ErrorKind.UNREADABLE:
            raise
        page, problem = Page(url=file.name, title="", text=""), error.message
    page = Page(**redactor.data(page.model_dump(), by_name=False))  # the user's notes may hold their keys
    store.put(file.path, _stamp(file), page, _parts(page), problem)
    return store.entry(file.path)


def _parts(page: Page) -> Iterator[tuple[str, list[str]]]:
    """A long page is indexed in parts, so that one paragraph on the subject can outrank a page that drifts past it."""
    about = f"{page.title} {page.url.rpartition('/')[2].rpartition('.')[0]}"
    for labels, blocks in groupby(blocks_in(page.text), key=lambda block: block.labels):
        heading = " ".join(dict.fromkeys(terms(" ".join([about, *labels]))))
        pieces = (block.text[at : at + _PIECE] for block in blocks for at in range(0, len(block.text), _PIECE))
        body: list[str] = []
        for piece in pieces:
            if len(page.text) > LARGEST_PAGE and not time_left():
                raise OdsError(ErrorKind.TIMEOUT, "Time ran out before it was indexed. Ask again with more.")
            body += terms(piece)
            while len(body) >= _PART_TERMS + _OVERLAP:
                yield heading, body[: _PART_TERMS + _OVERLAP]
                del body[:_PART_TERMS]
        if body:
            yield heading, body


def _stamp(file: File) -> str:
    return f"{file.stamp} {_code_checksum()} {reader_version(file.name)}"


@cache
def _code_checksum() -> int:
    """Of the code that turns bytes into terms. After an upgrade that changes it, files are read again."""
    package = Path(__file__).parents[2]
    modules = [Path(__file__), *(package / "evidence" / f"{name}.py" for name in _EVIDENCE_MODULES)]
    for folder in (package / "sources" / "formats", package / "language"):
        modules += [folder / "__init__.py", *sorted(folder.rglob("*.py"))]
    return zlib.crc32(b"".join(path.read_bytes() for path in modules))  # a file that has moved raises
