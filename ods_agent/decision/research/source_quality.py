"""Whether sources are recent and authoritative enough for a question."""

import re
from collections.abc import Sequence
from datetime import date
from urllib.parse import urlsplit

from ods_agent.core.records import Source
from ods_agent.language import pattern

# Places where anyone may post.
_OPEN_TO_ALL = re.compile(
    r"(^|\.)((reddit|quora|medium|twitter|x|facebook|tiktok|youtube|zhihu|weibo|douban|jianshu|blogspot)\.com|csdn\.net)$"
    r"|^(forums?|bbs|community|discuss|answers|tieba|zhidao)\."
)
_ASKS_FOR_OPINION = pattern("(?i)<<asks_for_opinions>>")


def newest_if_stale(sources: Sequence[Source], since: date | None) -> date | None:
    """The newest date of the sources, if some are dated and none is from `since` or later."""
    newest = max((source.published for source in sources if source.published), default=None)
    return newest if newest and since and newest < since else None


def only_hearsay(sources: Sequence[Source], question: str) -> bool:
    hosts = [urlsplit(source.url).hostname or "" for source in sources]
    return bool(hosts) and all(map(_OPEN_TO_ALL.search, hosts)) and not _ASKS_FOR_OPINION.search(question)
