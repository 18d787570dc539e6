from typing import Any

from pydantic import BaseModel, Field

from ods_agent.core.errors import OdsError
from ods_agent.core.records import Hit, Page, Work
from ods_agent.core.threads import time_limit
from ods_agent.evidence.narrowing import narrowed
from ods_agent.evidence.secrets import redacted_page
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill

_MOST_COPIES = 3


class ReadHitInput(BaseModel):
    hit: Hit = Field(description="As the search gave it")
    whole: bool = Field(False, description="Read a paper's open full text, and not only its abstract")
    fresh: bool = Field(False, description="Read that anew, even if it is in the cache")


class ReadHit(Skill):
    name = "read_hit"
    description = "Give the text that a search provider has for a hit, or a paper's open full text."
    input_model = ReadHitInput
    permissions = ("network",)
    routable = False

    def run(self, args: ReadHitInput, context: Context) -> Page:
        from ods_agent.sources.web.services import page_of

        page = redacted_page(page_of(args.hit), context.settings.research.redact)
        if args.whole and (page.abstract_only or page.snippet_only):
            with time_limit(2 * context.settings.fetch.timeout):  # for all the copies
                page = _in_full(page, args, context)
        return narrowed(page, context.wiring.queries) if context.wiring.queries else page

    def describe(self, data: dict[str, Any]) -> str:
        return f"{data['title']} ({len(data['text']):,} characters)"


def _in_full(page: Page, args: ReadHitInput, context: Context) -> Page:
    from ods_agent.sources.web.pages import PageClient

    reason = "No open copy is known."
    for address in args.hit.full_text[:_MOST_COPIES]:
        try:
            copy = context.client(PageClient).read(address, context.settings.research.redact, fresh=args.fresh)
        except OdsError as error:
            reason = error.message
            continue
        page.retracted |= copy.retracted
        if not copy.abstract_only and len(copy.text) > len(page.text):
            return _as(page, copy)
        reason = "The open copy has no more than the abstract."
        if page.snippet_only and copy.abstract_only:
            page = _as(page, copy)
    return page.model_copy(update={"unread": [f"Its full text was not read. {reason}"]})


def _as(page: Page, copy: Page) -> Page:
    """The copy's text under the provider's facts. The copy fills their gaps, unless it is another form of the paper."""
    facts = {name: getattr(page, name) for name in (*Work.model_fields, "url", "title", "published")}
    if not (copy.doi and page.doi) or copy.doi == page.doi:
        facts = {name: value for name, value in facts.items() if value}
    return copy.model_copy(update=facts)
