"""What the index keeps of each file, worked out on every core."""

import threading
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import groupby, islice

from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.keys import Redactor
from ods_agent.core.processes import (
    MOST_WORKERS,
    WORTH_A_WORKER,
    WorkerCrashedError,
    WorkerHungError,
    call_on_thread,
    workers,
)
from ods_agent.core.records import Page
from ods_agent.core.threads import start, time_left
from ods_agent.evidence.narrowing import LARGEST_PAGE
from ods_agent.evidence.outline import blocks_in
from ods_agent.language.words import terms
from ods_agent.sources.formats import may_crash
from ods_agent.sources.formats.ocr import ocr_installed
from ods_agent.sources.local.files import File, bytes_of, page_of
from ods_agent.sources.local.index_store import Contents, Part

_PART_TERMS, _OVERLAP = 150, 20
_PIECE = 20_000  # characters at a time; the terms of a whole large file would fill the memory
_BYTES_PER_PATIENCE = 5_000_000
_TICK_SECONDS = 0.2


def is_searched(file: File) -> bool:
    """A file that the user named is read in any case, so a large one is not worth the time that its terms take."""
    return file.in_folder or file.size <= LARGEST_PAGE


def contents_of(file: File, settings: Settings, *, among: int = 0, cancel: threading.Event | None = None) -> Contents:
    """`among` is how many bytes are being read in all.

    Only a problem with the bytes themselves is returned. Any other is raised, since it may pass.
    """
    work = partial(_contents, file, bytes_of(file), settings.redactor)
    holds_up_others = not file.is_alone and max(among, file.size) > WORTH_A_WORKER
    call = workers.call if holds_up_others or may_crash(file.name) else call_on_thread
    patience = _patience(file, settings)
    try:
        return call(work, patience, cancel or threading.Event())
    except WorkerHungError:
        limits = "ODS_FETCH__READER_SECONDS" + " and --max-seconds" * bool(settings.research.max_seconds)
        problem = f"Its reader hung for {patience:g} s. Get a new copy, or raise {limits}."
        return _without_text(file, problem)._replace(is_cut_short=True)
    except WorkerCrashedError:  # perhaps only for want of memory
        raise OdsError(
            ErrorKind.UNREADABLE, "Its reader crashed. Get a new copy, or save it in another format."
        ) from None


def contents_of_all(files: Iterator[File], settings: Settings, among: int) -> Generator[dict[File, Future[Contents]]]:
    """Several times a second, those that have been read meanwhile. Closing it ends what is under way."""
    cancel = threading.Event()
    running: dict[Future[Contents], File] = {}
    try:
        while time_left():
            for file in islice(files, MOST_WORKERS + 1 - len(running)):  # one waits for the next free worker
                running[start(partial(contents_of, file, settings, among=among, cancel=cancel))] = file
            if not running:
                break
            done = wait(running, min(_TICK_SECONDS, time_left()), FIRST_COMPLETED).done
            yield {running.pop(future): future for future in done}
    finally:
        cancel.set()


def _patience(file: File, settings: Settings) -> float:
    seconds = settings.fetch.reader_seconds * (1 + file.size // _BYTES_PER_PATIENCE)
    if settings.research.max_seconds and may_crash(file.name):  # the other files need time for their answer
        return min(seconds, settings.research.max_seconds / 2)
    return seconds


def _contents(file: File, body: bytes, redactor: Redactor) -> Contents:
    try:
        page = page_of(file, body)
    except OdsError as error:
        if error.kind != ErrorKind.UNREADABLE:
            raise
        return _without_text(file, error.message)
    page = Page(**redactor.data(page.model_dump(), by_name=False))  # the user's notes may hold their keys
    parts = list(_parts(page)) if is_searched(file) else []
    return Contents(page, parts, " ".join(page.unread) or None, is_cut_short=bool(page.unread) and ocr_installed())


def _without_text(file: File, problem: str) -> Contents:
    return Contents(Page(url=file.name, title="", text=""), [], problem)


def _parts(page: Page) -> Iterator[Part]:
    """A long page is indexed in parts, so that one paragraph on the subject can outrank a page that drifts past it."""
    about = f"{page.title} {page.url.rpartition('/')[2].rpartition('.')[0]}"
    for labels, blocks in groupby(blocks_in(page.text), key=lambda block: block.labels):
        heading = " ".join(dict.fromkeys(terms(" ".join([about, *labels]))))
        pieces = (block.text[at : at + _PIECE] for block in blocks for at in range(0, len(block.text), _PIECE))
        body: list[str] = []
        for piece in pieces:
            if not time_left():
                raise TimeoutError
            body += terms(piece)
            while len(body) >= _PART_TERMS + _OVERLAP:
                yield heading, " ".join(body[: _PART_TERMS + _OVERLAP]), _PART_TERMS + _OVERLAP
                del body[:_PART_TERMS]
        if body:
            yield heading, " ".join(body), len(body)
