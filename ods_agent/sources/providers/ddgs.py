"""Several search engines through the `ddgs` package. It needs no key."""

import os
from typing import Any

from requests.utils import get_environ_proxies, select_proxy

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit
from ods_agent.sources.providers import Provider, Query, Rate, hit

# Left to itself, ddgs puts encyclopedias first whatever the query.
_ENGINES = "duckduckgo,brave,startpage,yahoo,mojeek"
_COMMON_WORD = "weather"
_ENGINE_ADDRESS = "https://duckduckgo.com"


class Ddgs(Provider):
    service = "ddgs"
    rate = Rate(3, 1)

    def search(self, query: Query) -> list[Hit]:
        period = query.period()
        options = {"region": query.region, "timelimit": period and period[0], "max_results": max(10, query.count)}
        found = _text(query.with_operators(), **options)
        # ddgs says "No results found." when the engines block it too. A word that must have hits tells the two apart.
        if not found and not _text(_COMMON_WORD, max_results=1):
            message = "ddgs is blocked by its search engines. Wait some minutes, or choose another provider."
            raise OdsError(ErrorKind.BLOCKED, message)
        return [hit(item.get("href"), item.get("title"), item.get("body")) for item in found]


def _text(words: str, **options: Any) -> list[dict[str, Any]]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException
    from ddgs.results import TextResult

    # It would unquote each address, which turns %20 into + and %23 into #.
    TextResult._normalizers = {name: how for name, how in TextResult._normalizers.items() if name != "href"}
    try:
        return DDGS(proxy=_proxy()).text(words, backend=_ENGINES, **options)
    except TimeoutException:
        raise TimeoutError from None
    except DDGSException as error:
        if "No results" in str(error):
            return []
        message = "ddgs reached no search engine. Check the network and HTTPS_PROXY."
        raise OdsError(ErrorKind.UNREACHABLE, message) from None


def _proxy() -> str | None:
    """ddgs connects from native code and takes one proxy for all its engines."""
    proxy = os.environ.get("DDGS_PROXY") or select_proxy(_ENGINE_ADDRESS, get_environ_proxies(_ENGINE_ADDRESS))
    if not proxy or proxy == "tb":  # its own name for Tor Browser
        return proxy
    return proxy.replace("socks://", "socks5h://") if "://" in proxy else f"http://{proxy}"
