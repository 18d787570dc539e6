"""What `search` and `fetch_page` are to the web, these are to the files given with --source."""

import hashlib
from typing import Any

from pydantic import BaseModel, Field

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit, Hits, Page, TextInfo
from ods_agent.core.text import count_tokens
from ods_agent.core.threads import before_deadline
from ods_agent.evidence.narrowing import narrowed
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill
from ods_agent.sources.local.files import OWN_OUTPUT, GivenFiles, bytes_of, page_of
from ods_agent.sources.local.index import FileIndex, FileQuery
from ods_agent.sources.local.skipped import tally


class ListInput(BaseModel):
    in_folders: bool = Field(True, description="Also list the files inside given folders")
    with_texts: bool = Field(False, description="Also give each one's size in tokens, and a digest")


class ListFiles(Skill):
    name = "list_files"
    description = "List the files given as sources."
    input_model = ListInput
    permissions = ("read_files",)
    routable = False

    def run(self, args: ListInput, context: Context) -> Hits:
        files = GivenFiles(context.settings)
        if not args.in_folders:
            return Hits(hits=[Hit(url=name) for name in files.named()])
        found, skipped = files.scan()
        # Reading an unreadable file gives the reason, and a summary must count it among what it did not cover.
        unreadable = [item.name for item in skipped if item.reason == "unreadable"]
        names = dict.fromkeys([*(file.name for file in found), *unreadable])
        left_out = tally(item for item in skipped if item.reason != "unreadable")
        if not args.with_texts:
            return Hits(hits=[Hit(url=name) for name in names], skipped=left_out)
        context.client(FileIndex).update(files, context.recorder)
        texts = {name: text for name in names if (text := _text_info(name, context))}
        return Hits(hits=[Hit(url=name) for name in texts], skipped=left_out, texts=list(texts.values()))

    def describe(self, data: dict[str, Any]) -> str:
        return f"{len(data['hits'])} listed"


def _text_info(path: str, context: Context) -> TextInfo | None:
    """None for what ods wrote itself, which is no file of the user's."""
    try:
        text = read_whole(path, context).text
    except OdsError as error:
        return None if error.message == OWN_OUTPUT else TextInfo(tokens=0, digest="")
    return TextInfo(tokens=count_tokens(text), digest=hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16])


class FileSearchInput(BaseModel):
    query: str = Field(min_length=1, description="What to search for")
    tokens: int = Field(0, ge=0, description="Give all the files if they fit in so many, or as many as can share them")


class SearchFiles(Skill):
    name = "search_files"
    description = "Search the files and folders given as sources."
    input_model = FileSearchInput
    permissions = ("read_files",)
    routable = False

    def run(self, args: FileSearchInput, context: Context) -> Hits:
        wanted = FileQuery(args.query, context.settings.search.hits_per_query, args.tokens)
        return context.client(FileIndex).search(GivenFiles(context.settings), wanted, context.recorder)

    def describe(self, data: dict[str, Any]) -> str:
        return f"{len(data['hits'])} found"


class ReadInput(BaseModel):
    path: str = Field(description="A file within the given sources")


class ReadFile(Skill):
    name = "read_file"
    description = "Read one of the files given as sources."
    input_model = ReadInput
    permissions = ("read_files",)
    routable = False

    def run(self, args: ReadInput, context: Context) -> Page:
        page, queries = read_whole(args.path, context), context.wiring.queries
        return narrowed(page, queries) if queries else page

    def describe(self, data: dict[str, Any]) -> str:
        return f"{len(data['text']):,} characters"


def read_whole(path: str, context: Context, *, in_full: bool = False) -> Page:
    """`in_full` gives a workbook's values in place of their look. The index keeps only the look."""
    file = GivenFiles(context.settings).find(path)
    try:
        if in_full:
            return before_deadline(lambda: page_of(file, bytes_of(file), in_full=True))
        return before_deadline(lambda: context.client(FileIndex).read(file, context.settings))
    except TimeoutError:
        raise OdsError(ErrorKind.TIMEOUT, "Time ran out before it was read. Raise --max-seconds.") from None
