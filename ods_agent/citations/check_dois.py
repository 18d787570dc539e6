"""Looking up a report's DOIs: which do not exist, belong to another paper or were retracted."""

from collections.abc import Callable, Sequence
from typing import Literal

from ods_agent.citations.same_work import is_another_work
from ods_agent.citations.written_dois import WrittenDoi
from ods_agent.core.base import Record
from ods_agent.core.errors import ErrorKind
from ods_agent.core.records import Envelope, Page
from ods_agent.core.text import shorten
from ods_agent.core.threads import side_by_side

DoiStatus = Literal["found", "not_found", "other_paper", "retracted", "not_checked"]


class CheckedDoi(Record):
    doi: str
    status: DoiStatus
    source: int | None = None  # that gives it
    title: str | None = None  # as it is registered
    reason: str | None = None

    @property
    def is_wrong(self) -> bool:
        return self.status not in ("found", "not_checked")


def check_dois(
    written: Sequence[WrittenDoi], look_up: Callable[[str], Envelope]
) -> tuple[list[CheckedDoi], dict[str, Page]]:
    """Also the works that were found, by their DOIs. Each is asked for once."""
    replies: dict[str, Envelope] = {}
    found: dict[int, CheckedDoi] = {}
    for turn in (0, 1):  # a second reading is tried only where the first does not fit
        open_ = {at: one for at, one in enumerate(written) if one.readings[turn:] and not _fits(found.get(at))}
        wanted = list(dict.fromkeys(one.readings[turn] for one in open_.values() if one.readings[turn] not in replies))
        replies.update(zip(wanted, side_by_side(look_up, wanted), strict=True))
        for at, one in open_.items():
            checked = _checked(one, one.readings[turn], replies[one.readings[turn]])
            if at not in found or _fits(checked) or (found[at].status == "not_found" != checked.status):
                found[at] = checked
    distinct = {(one.doi, one.source): one for one in found.values()}
    return list(distinct.values()), {doi: Page(**reply.data) for doi, reply in replies.items() if reply.success}


def _fits(checked: CheckedDoi | None) -> bool:
    return bool(checked and checked.status in ("found", "retracted"))


def _checked(written: WrittenDoi, doi: str, reply: Envelope) -> CheckedDoi:
    checked = CheckedDoi(doi=doi, status="not_checked", source=written.source, reason=reply.message)
    if reply.error == ErrorKind.NOT_FOUND and written.is_guess:
        checked.reason = "It was taken from a page's address, and may not be the paper's DOI. Give that in the entry."
    elif reply.error == ErrorKind.NOT_FOUND:
        checked.status = "not_found"
    elif reply.success:
        work = Page(**reply.data)
        checked.title = work.title or None
        if is_another_work(written.words, work):
            checked.status = "other_paper"
            checked.reason = f"It belongs to {_named(work)}{', which was retracted' * work.retracted}."
        elif work.retracted:
            checked.status, checked.reason = "retracted", f"{_named(work)} was retracted."
        else:
            checked.status = "found"
            checked.reason = None if work.title else "It is registered, but no title was had to compare."
    return checked


def _named(work: Page) -> str:
    who = work.authors[0] + " et al." * (len(work.authors) > 1) if work.authors else ""
    details = ", ".join(filter(None, [who, str(work.year or "")]))
    return f"“{shorten(work.title or work.doi, 300)}”" + f" ({details})" * bool(details)
