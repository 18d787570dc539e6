"""The reports that stand in when there is none to give: nothing was found, it was withheld, or the run failed."""

from collections.abc import Mapping, Sequence

from ods_agent.core.records import Envelope, Page, Source
from ods_agent.core.report import Block, Report, title_for
from ods_agent.language import say
from ods_agent.report.remarks import on_lost

_MOST_LISTED = 15


def notice(question: str, language: str, sources: list[Source], phrase: str, *values: object) -> Report:
    body = [Block(kind="paragraph", text=say(language, phrase, *values))]
    return Report(title=title_for(question), language=language, body=body, sources=sources)


def what_was_tried(
    queries: Sequence[str], read: Sequence[Page], lost: Mapping[str, Envelope], left_out: int, language: str
) -> list[Block]:
    tried = [say(language, "searched", query) for query in queries]
    tried += [say(language, "read", page.title) for page in read[:_MOST_LISTED]] + on_lost(lost, language)
    if left_out:
        tried.append(say(language, "out_of_scope", left_out))
    items = [Block(kind="item", text=line) for line in tried]
    return [Block(kind="heading", text=say(language, "tried")), *items] if tried else []
