"""Asking the same fields of every item: which table a request belongs to, and what each name is searched for."""

import re
import unicodedata
from collections.abc import Sequence

from ods_agent.core.items import Cell, ItemField, ItemRow, ItemTable
from ods_agent.core.text import ADDRESS, is_web_address, one_line, shorten
from ods_agent.decision.decider import Each, Progress
from ods_agent.decision.model_replies import EachReply
from ods_agent.decision.planning.queries import safe_for_web
from ods_agent.evidence.question import OPERATOR, analyse
from ods_agent.language.words import as_whole_words

MOST_FIELDS = 20
_MOST_KEYWORDS = 8
_OF_A_NAME = re.compile(r"[^\W_]|[+#]|(?<=\d)\.(?=\d)")  # so that C, C++ and C# differ, and 1.10 and 11.0


def has_files_to_ask(progress: Progress) -> bool:
    return bool(progress.request.options.local_sources or progress.plan.addresses)


def each_wanted(reply: EachReply | None, progress: Progress) -> Each | None:
    """Only the names that are still to be asked. None if it would fill no cell."""
    if not reply:
        return None
    if reply.items == [] and not any(table.of == "names" for table in progress.item_tables):
        reply.items = None
    if reply.items is None and not has_files_to_ask(progress):
        return None
    earlier = {field.name: field.question for table in progress.earlier_tables for field in table.fields}
    named = {_column(field.name): field.question or earlier.get(field.name, field.name) for field in reply.fields}
    fields = [ItemField(name=name, question=shorten(question, 500)) for name, question in named.items() if name]
    names = reply.items and [name for item in reply.items if _key(name := shorten(_without_addresses(item), 200))]
    each = Each(items=names, fields=fields[:MOST_FIELDS])
    table = extended(progress.item_tables, each)
    waiting = [row.item for row in table.rows if any(cell.state == "not_reached" for cell in row.cells)]
    is_new = table.of == "files" and not table.rows
    if not (table.fields and (waiting or is_new)):
        return None
    return Each(items=None if names is None else waiting, fields=table.fields)


def extended(tables: Sequence[ItemTable], each: Each, files: Sequence[str] = ()) -> ItemTable:
    """A copy of the table that it adds to, or a new one, with an unreached cell for all that is yet to be asked."""
    table = next((table.model_copy(deep=True) for table in tables if _belongs_to(table, each)), None)
    if not table and each.items is None:
        table = ItemTable(name="files", of="files", fields=[])
    elif not table:
        lists = sum(table.of == "names" for table in tables)
        table = ItemTable(name=f"items_{lists + 1}" if lists else "items", of="names", fields=[])
    for field in each.fields:
        if field.name.casefold() not in (known.name.casefold() for known in table.fields):
            table.fields.append(field)
    key = str if table.of == "files" else _key
    known = {key(name) for row in table.rows for name in (row.item, *row.other_names)}
    for item in each.items or files:
        if key(item) not in known:
            known.add(key(item))
            table.rows.append(ItemRow(item=item, cells=[]))
    for row in table.rows:
        row.cells += [Cell() for _ in table.fields[len(row.cells) :]]
    return table


def _belongs_to(table: ItemTable, each: Each) -> bool:
    """More names for the same fields, or more fields for the same names."""
    if each.items is None or table.of == "files":
        return each.items is None and table.of == "files"
    fields, names = {field.name.casefold() for field in table.fields}, {_key(row.item) for row in table.rows}
    shares_a_field = any(field.name.casefold() in fields for field in each.fields)
    return shares_a_field or not each.fields or names.issuperset(map(_key, each.items))


def is_same_thing(one: ItemRow, other: ItemRow) -> bool:
    """Two names are, if their sources give them the same one, or if the same words answer for both."""
    pairs = [(ours, theirs) for ours, theirs in zip(one.cells, other.cells, strict=True) if ours.value and theirs.value]
    if {*map(_key, [one.item, *one.other_names])} & {*map(_key, [other.item, *other.other_names])}:
        return not pairs or any(ours.value == theirs.value for ours, theirs in pairs)
    if any((ours.value, ours.citation) != (theirs.value, theirs.citation) for ours, theirs in pairs):
        return False
    quotes = {ours.citation.quote for ours, _ in pairs if ours.citation}
    shorter, longer = map(as_whole_words, sorted([one.item, other.item], key=len))
    if any(longer.search(quote) and shorter.search(longer.sub("", quote)) for quote in quotes):
        return False  # it speaks of both
    return len(quotes) >= (1 if shorter.search(max(one.item, other.item, key=len)) else 2)


def searches_for(name: str, fields: Sequence[ItemField], progress: Progress) -> dict[str, list[str]]:
    """A name that only the user's files have is never sent to the web."""
    keywords = dict.fromkeys(word for field in fields for word in analyse(field.question).keywords)
    wanted = " ".join(list(keywords)[:_MOST_KEYWORDS])
    searches = {"file_queries": [f"{name} {wanted}"]} if progress.request.options.local_sources else {}
    if progress.plan.web and _is_public(name, progress):
        searches["web_queries"] = [" ".join([name, *safe_for_web([wanted], progress)]).strip()]
    return searches


def _is_public(name: str, progress: Progress) -> bool:
    if not progress.has_private_words:
        return True
    texts = [progress.whole_question, *progress.plan.queries]
    texts += [reading.page.text for reading in progress.all_readings if is_web_address(reading.page.url)]
    return any(map(as_whole_words(name).search, texts))


def _column(name: str) -> str:
    """The table has columns of its own."""
    return f"{name}_value" if name.casefold() in ("file", "item", "missing") else shorten(name, 60)


def _without_addresses(name: str) -> str:
    return one_line(OPERATOR.sub(" ", ADDRESS.sub(" ", name)))


def _key(name: str) -> str:
    return "".join(_OF_A_NAME.findall(unicodedata.normalize("NFKC", name).casefold()))
