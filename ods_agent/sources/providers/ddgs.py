"""Several search engines through the `ddgs` package. It needs no key."""

import math
import os
import time
from collections import defaultdict
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import Any
from urllib.parse import unquote

from requests.utils import get_environ_proxies, select_proxy

from ods_agent.clients.http import own_certificates
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit
from ods_agent.core.threads import start
from ods_agent.sources.providers import Provider, Query, Rate, hit

# Left to itself, ddgs puts encyclopedias first whatever the query. The second group is asked if the first gave too few.
_ENGINES = (("duckduckgo", "brave", "startpage"), ("yahoo", "mojeek"))
_PATIENCE_SECONDS = 1  # for the other engines, once one has hits
_COMMON_WORD = "weather"
_ENGINE_ADDRESS = "https://duckduckgo.com"

_Found = list[dict[str, Any]]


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


def _text(words: str, **options: Any) -> _Found:
    """Each engine is asked apart. Given several, ddgs waits for the slowest, and reports one's error as that of all."""
    from ddgs.engines import ENGINES

    asked: list[Future[_Found]] = []
    items: dict[str, dict[str, Any]] = {}
    scores: dict[str, float] = defaultdict(float)
    for engines in _ENGINES:
        # Its releases turn engines off. Asked for such a one, it would ask all the others instead.
        group = [start(partial(_ask, engine, words, options)) for engine in engines if engine in ENGINES["text"]]
        asked += group
        give_up = math.inf
        while (waiting := [future for future in group if not future.done()]) and time.monotonic() < give_up:
            if any(map(_hits_of, asked)):
                give_up = min(give_up, time.monotonic() + _PATIENCE_SECONDS)
            wait(waiting, 0.1, FIRST_COMPLETED)
        for found in map(_hits_of, group):
            for rank, item in enumerate(found):
                items.setdefault(item["href"], item)
                scores[item["href"]] += 1 / (10 + rank)
        if len(items) >= options["max_results"]:
            break
    if not items and asked and all(future.exception() for future in asked):
        asked[0].result()  # raises
    return sorted(items.values(), key=lambda item: -scores[item["href"]])


def _hits_of(future: Future[_Found]) -> _Found:
    return future.result() if future.done() and not future.exception() else []


def _ask(engine: str, words: str, options: dict[str, Any]) -> _Found:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException
    from ddgs.results import TextResult

    # It would unquote each address, which turns %20 into + and %23 into #. The name is private, and may go.
    normalizers = getattr(TextResult, "_normalizers", {})
    TextResult._normalizers = {name: how for name, how in normalizers.items() if name != "href"}
    try:
        found = DDGS(proxy=_proxy(), verify=own_certificates() or True).text(words, backend=engine, **options)
    except TimeoutException:
        raise TimeoutError from None
    except DDGSException as error:
        if "No results" in str(error):
            return []
        message = "ddgs reached no search engine. Check the network and HTTPS_PROXY."
        raise OdsError(ErrorKind.UNREACHABLE, message) from None
    for item in found:
        if item["href"].lower().startswith(("http%3a", "https%3a")):  # it was taken from the query of a redirect
            item["href"] = unquote(item["href"])
    return found


def _proxy() -> str | None:
    """ddgs connects from native code and takes one proxy for all its engines."""
    proxy = os.environ.get("DDGS_PROXY") or select_proxy(_ENGINE_ADDRESS, get_environ_proxies(_ENGINE_ADDRESS))
    if not proxy or proxy == "tb":  # its own name for Tor Browser
        return proxy
    return proxy.replace("socks://", "socks5h://") if "://" in proxy else f"http://{proxy}"
