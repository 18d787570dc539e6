"""The report of a run that found nothing: why, and what it tried."""

from collections.abc import Mapping, Sequence

from ods_agent.core.records import Envelope, Page
from ods_agent.core.report import Block
from ods_agent.language import say

_MOST_LISTED = 15


def what_was_tried(
    reason: str,
    queries: Sequence[str],
    read: Sequence[Page],
    lost: Mapping[str, Envelope],
    left_out: int,
    language: str,
) -> list[Block]:
    tried = [say(language, "searched", query) for query in queries]
    tried += [say(language, "read", page.title) for page in read[:_MOST_LISTED]] + not_read(lost, language)
    if left_out:
        tried.append(say(language, "out_of_scope", left_out))
    body = [Block(kind="paragraph", text=say(language, reason))]
    if tried:
        body += [Block(kind="heading", text=say(language, "tried")), *(Block(kind="item", text=line) for line in tried)]
    return body


def not_read(lost: Mapping[str, Envelope], language: str) -> list[str]:
    return [say(language, "not_read", url, why.message) for url, why in list(lost.items())[:_MOST_LISTED]]
