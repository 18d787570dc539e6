"""Several search engines through the `ddgs` package. It needs no key."""

import os

from requests.utils import get_environ_proxies, select_proxy

from ods_agent.errors import ErrorKind, OdsError
from ods_agent.records import Hit
from ods_agent.sources.providers import Provider, Query, Rate, hit

# Left to itself, ddgs puts encyclopedias first whatever the query.
_ENGINES = "duckduckgo,brave,startpage,yahoo,mojeek"
_ENGINE_ADDRESS = "https://duckduckgo.com"


class Ddgs(Provider):
    service = "ddgs"
    rate = Rate(3, 1)
    note_when_empty = (
        "ddgs found nothing for a query. It cannot tell that from being blocked: if this keeps happening, "
        "choose another provider with --search."
    )

    def search(self, query: Query) -> list[Hit]:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException, TimeoutException

        text, period = query.with_operators(), query.period()
        try:
            found = DDGS(proxy=_proxy()).text(
                text,
                region=query.region,
                timelimit=period and period[0],
                max_results=max(10, query.count),
                backend=_ENGINES,
            )
        except TimeoutException:
            raise TimeoutError from None
        except DDGSException as error:
            if "No results" in str(error):  # it says the same when the engines block it
                return []
            raise OdsError(
                ErrorKind.UNREACHABLE, "ddgs reached no search engine. Check the network and HTTPS_PROXY."
            ) from None
        return [hit(item.get("href"), item.get("title"), item.get("body")) for item in found]


def _proxy() -> str | None:
    """ddgs connects from native code and takes one proxy for all its engines."""
    proxy = os.environ.get("DDGS_PROXY") or select_proxy(_ENGINE_ADDRESS, get_environ_proxies(_ENGINE_ADDRESS))
    if not proxy or proxy == "tb":  # its own name for Tor Browser
        return proxy
    return proxy.replace("socks://", "socks5h://") if "://" in proxy else f"http://{proxy}"
