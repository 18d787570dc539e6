"""What a run takes over from an earlier one: as a follow-up, as another question on its subject, or as a refresh."""

from dataclasses import dataclass, field

from ods_agent.core.config.settings import ResearchSettings
from ods_agent.core.items import ItemTable
from ods_agent.core.records import Earlier, Hit, Page, Source
from ods_agent.core.text import is_skill_result, is_web_address
from ods_agent.decision.decider import SkillCall
from ods_agent.decision.planning.follow_up import pages_at_hand
from ods_agent.decision.research.pages import page_key


@dataclass(frozen=True)
class Background:
    """By default, nothing."""

    at_hand: list[Page] = field(default_factory=list)  # to weigh before anything is searched
    read: dict[str, Page] = field(default_factory=dict)  # by key: not to be fetched again
    searched: list[SkillCall] = field(default_factory=list)  # not to be made again
    to_read_again: list[Hit] = field(default_factory=list)
    tables: list[ItemTable] = field(default_factory=list)  # whose cells need not be asked again
    sources: list[Source] = field(default_factory=list)  # that those cite
    fresh: bool = False  # no cache and no memory may answer
    compare_with: Earlier | None = None


def building_on(earlier: Earlier, question: str, options: ResearchSettings) -> Background:
    """Only pages that a search found are taken over. The user's own sources may have changed, or been replaced."""
    on_web = options.web or not options.sources
    own = set(map(page_key, options.sources))
    pages = [
        page for page in earlier.all_pages if on_web and is_web_address(page.url) and page_key(page.url) not in own
    ]
    return Background(
        at_hand=pages_at_hand(question, pages),
        read={page_key(page.url): page for page in pages},
        searched=[SkillCall(skill="search", arguments={"query": query}) for query in earlier.queries],
        tables=[table for table in earlier.tables if table.of == "files" or not options.sources],
        sources=earlier.sources,
    )


def refreshing(earlier: Earlier) -> Background:
    """Only a second look at a page can tell whether a fact is gone from it."""
    cited = {number for claim in earlier.claims for number in claim.sources}
    again = [
        Hit(url=source.url) for source in earlier.sources if source.id in cited and not is_skill_result(source.url)
    ]
    return Background(to_read_again=again, fresh=True, compare_with=earlier)
