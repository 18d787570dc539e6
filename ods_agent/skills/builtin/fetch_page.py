from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field

from ods_agent.core.records import Page
from ods_agent.core.text import is_web_address
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.narrowing import narrowed
from ods_agent.evidence.packing import as_markdown
from ods_agent.evidence.ranking import rank
from ods_agent.evidence.selection import select
from ods_agent.language.detection import accepted_languages
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill

_QUERY_CHARACTERS = 6_000


def _on_the_web(url: str) -> str:
    if not is_web_address(url):
        raise ValueError("must start with http:// or https://")
    return url


class FetchInput(BaseModel):
    url: Annotated[str, AfterValidator(_on_the_web)] = Field(description="An http or https address")
    query: str | None = Field(None, description="Keep only the sections that bear on this")
    fresh: bool = Field(False, description="Read the page anew, even if it is in the cache")


class FetchPage(Skill):
    name = "fetch_page"
    description = "Read the web page at an address and give its title and text."
    input_model = FetchInput
    permissions = ("network",)
    routable = False

    def run(self, args: FetchInput, context: Context) -> Page:
        from ods_agent.sources.web.pages import PageClient

        is_named = args.url in context.settings.research.sources  # like a file, it is read as it is now
        languages = accepted_languages(context.wiring.question or args.query or "")
        page = context.client(PageClient).read(
            args.url, context.settings.research.redact, fresh=args.fresh or is_named, languages=languages
        )
        if not args.query:
            return narrowed(page, context.wiring.queries) if context.wiring.queries else page
        readings = [Reading(1, page)]
        kept = select([rank(args.query, readings)], readings, _QUERY_CHARACTERS)
        return page.model_copy(update={"text": as_markdown(kept, page.title)})

    def describe(self, data: dict[str, Any]) -> str:
        return f"{data['title']} ({len(data['text']):,} characters)"
