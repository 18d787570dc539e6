"""Make this round's searches side by side. One that several sections want is made once."""

from itertools import zip_longest

from ods_agent.core.records import Envelope, Hits
from ods_agent.core.text import is_web_address
from ods_agent.core.threads import side_by_side
from ods_agent.decision.decider import SkillCall
from ods_agent.decision.research.pages import page_key
from ods_agent.decision.research.searches import search_filters
from ods_agent.orchestrator.limits import limit_reached
from ods_agent.orchestrator.research import Section
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.transitions import State


def handle(run: Run) -> State:
    research, sections = run.research, run.research.open_sections
    wanted = list(dict.fromkeys(_key(call) for section in sections for call in section.searches))
    in_vain = bool(research.rounds) and not research.evidence.excerpts
    filters = search_filters(run.request, run.plan, [query for _, query in wanted], in_vain=in_vain)
    # The first round brings every file that is to get a share. A later one looks for something in particular.
    shares = {"tokens": run.budget.source_tokens} if run.budget.source_tokens and not research.rounds else {}

    def reply_to(search: tuple[str, str]) -> Envelope:
        skill, query = search
        return research.replies.get(search) or run.call(
            skill, query=query, **(filters if skill == "search" else shares)
        )

    research.rounds += 1
    for section in sections:
        run.announce(section, "searching")
    replies = side_by_side(reply_to, wanted)
    research.replies.update(zip(wanted, replies, strict=True))
    at_hand = research.given or research.evidence.excerpts or run.plan.calls
    if not (at_hand or any(reply.success for reply in replies) or limit_reached(run)):
        replies[0].unwrap()  # there is nothing to go on with, and only the user can mend that
    for section in sections:
        _take_in(run, section)
    found = {page_key(hit.url) for section in research.sections for hit in section.hits if is_web_address(hit.url)}
    research.totals.unreadable = sum(count.files for count in research.skipped if count.reason == "unreadable")
    research.totals.pages = len(found)
    return State.FETCH_DETAIL


def _key(call: SkillCall) -> tuple[str, str]:
    return call.skill, call.arguments["query"]


def _take_in(run: Run, section: Section) -> None:
    research, searches = run.research, section.searches
    on_web = [research.replies[_key(call)] for call in searches if call.skill == "search"]
    was_needed = research.rounds == 1 or run.context.has_model  # the rules search again on the off chance
    if was_needed and on_web and not any(reply.success for reply in on_web) and not limit_reached(run):
        research.unsearched = on_web[0].message
    section.searched += searches
    section.calls = [call for call in section.calls if not call.is_search]
    for reply in (research.replies[_key(call)] for call in searches):
        found = Hits(**reply.data) if reply.success else Hits(hits=[], notes=[reply.message])
        research.out_of_scope |= {hit.url for hit in found.hits if run.scope.objection(hit.url, hit.published)}
        section.rankings.append([hit for hit in found.hits if hit.url not in research.out_of_scope])
        research.papers |= {page_key(hit.url): hit for hit in found.hits if hit.text or hit.full_text or hit.doi}
        research.skipped = found.skipped or research.skipped
        research.totals.files = found.files or research.totals.files
        for note in found.notes:
            run.journal.warn(note)
    section.hits[:0] = [hit for turn in zip_longest(*section.rankings) for hit in turn if hit]
