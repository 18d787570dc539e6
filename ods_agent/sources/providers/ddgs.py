"""Several search engines through the `ddgs` package. It needs no key."""

import os

from requests.utils import get_environ_proxies, select_proxy

from ods_agent.errors import ErrorKind, OdsError
from ods_agent.records import Hit
from ods_agent.sources.providers.base import Provider, Query, hit
from ods_agent.threads import before_deadline

# Left to itself, ddgs puts encyclopedias first whatever the query.
_ENGINES = "duckduckgo,brave,startpage,yahoo,mojeek"
_ENGINE_ADDRESS = "https://duckduckgo.com"


class Ddgs(Provider):
    def search(self, query: Query) -> list[Hit]:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException, TimeoutException

        proxy = os.environ.get("DDGS_PROXY") or select_proxy(_ENGINE_ADDRESS, get_environ_proxies(_ENGINE_ADDRESS))
        period = query.period()
        try:
            found = before_deadline(
                lambda: DDGS(proxy=proxy).text(
                    query.text, region=query.region, timelimit=period and period[0], max_results=10, backend=_ENGINES
                )
            )
        except (TimeoutError, TimeoutException):
            raise OdsError(ErrorKind.TIMEOUT, "ddgs timed out. Check the network.") from None
        except DDGSException as error:
            if "No results" in str(error):  # it says the same when the engines block it
                return []
            raise OdsError(ErrorKind.UNREACHABLE, "ddgs reached no search engine. Check the network.") from None
        return [hit(item.get("href"), item.get("title"), item.get("body")) for item in found]
