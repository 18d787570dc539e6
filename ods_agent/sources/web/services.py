"""Addresses whose text comes from an API, since the pages themselves refuse programs."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from ods_agent.clients.http import HttpClient
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit, Page, Work
from ods_agent.sources.providers.pacing import NoTurn, Rate

_POST = re.compile(
    r"https?://(?:www\.)?(?:([\w.-]+)\.stackexchange\.com|((?:\w+\.)?stackoverflow|serverfault|superuser"
    r"|askubuntu)\.com|(mathoverflow\.net))/(questions|q|a)/(\d{1,10})(?:[/?#].*)?",
    re.I,
)
_PACES = {
    _POST: Rate(4, 1),
    re.compile(r"https?://(?:\w+\.)?arxiv\.org/(?:html|pdf)/.*"): Rate(2, 15),  # even where robots.txt is not heeded
}


def page_of(hit: Hit) -> Page:
    """What the provider itself gave."""
    return Page(
        **hit.model_dump(include={*Work.model_fields, "url", "published"}),
        title=hit.title or hit.url,
        text=hit.text or hit.snippet or hit.title,
        abstract_only=bool(hit.text) and hit.is_abstract,
        snippet_only=not hit.text,
    )


@contextmanager
def paced(url: str) -> Iterator[None]:
    """Waits for a turn at a service that turns away rapid clients."""
    known = next((pair for pair in _PACES.items() if pair[0].fullmatch(url)), None)
    try:
        with known[1].turn(known[0], lambda: None) if known else nullcontext():
            yield
    except NoTurn:
        raise OdsError(ErrorKind.THROTTLED, "The site's rate limit left no time for it. Wait a while.") from None


def read_through_api(url: str, settings: Settings) -> Page | None:
    """These reach only the addresses that the settings give, so they need no guard."""
    if post := _POST.fullmatch(url):
        return _thread(post, settings)
    if re.fullmatch(rf"{re.escape(settings.search.europepmc_url)}/PMC\d+/fullTextXML", url):
        return _paper(url, settings)
    return None


def _thread(post: re.Match[str], settings: Settings) -> Page:
    from ods_agent.sources.providers.stackexchange import Stackexchange

    service, site = Stackexchange(settings), (post[1] or post[2] or post[3]).lower()
    try:
        found = service.read(site, post[5], is_answer=post[4].lower() == "a")
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
        raise OdsError(ErrorKind.UNREADABLE, "Stack Exchange sent a reply of an unexpected shape.") from error
    return page_of(found).model_copy(update={"url": post[0]})


def _paper(url: str, settings: Settings) -> Page:
    from ods_agent.sources.formats import read_page
    from ods_agent.sources.formats.detection import JATS

    client = HttpClient(settings)
    client.service, client.timeout, client.max_bytes = "Europe PMC", settings.fetch.timeout, settings.fetch.max_bytes
    body = client.request("GET", url).body
    if not JATS.match(body[:4096].decode("utf-8-sig", "replace")):
        raise OdsError(ErrorKind.UNREADABLE, "Europe PMC sent something other than the paper.")
    return read_page(url, body)
