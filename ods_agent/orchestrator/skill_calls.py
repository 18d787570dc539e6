"""Calling the skills that the plan chose: one in place of research, or several as its sources."""

from functools import partial

from ods_agent.core.threads import side_by_side
from ods_agent.core.versions import Comparison
from ods_agent.decision.decider import Plan, SkillCall
from ods_agent.decision.routing.skill_choice import Recovery, recover
from ods_agent.evidence.indexed_page import Reading
from ods_agent.orchestrator.querying import add_result
from ods_agent.orchestrator.run import Run
from ods_agent.report.from_skill import as_page


def call_for_sources(run: Run, calls: list[SkillCall]) -> None:
    """Each result becomes a source of every section. One that fails leaves a gap."""
    research = run.research
    replies = side_by_side(lambda call: run.acting_for("model").run_skill(call.skill, call.arguments), calls)
    for call, reply in zip(calls, replies, strict=True):
        if reply.success:
            page = as_page(call.skill, call.arguments, reply.message, run.request.today)
            research.common.append(research.add_reading(Reading(0, page), run.question))
            if call.skill == "compare":
                research.comparisons.append(Comparison(**reply.data))
                for section in research.sections:
                    add_result(run, section, page)
        elif run.plan.lane == "compare":
            reply.unwrap()
        else:
            run.journal.warn(f"The skill {call.skill} failed: {reply.message}")
            research.failed_skills.append((call.skill, reply))


def call_chosen_skill(run: Run) -> None:
    """And another, if that one fails."""
    failed: list[str] = []
    while run.plan.offer and run.plan.arguments is not None:
        offer = run.plan.offer
        run.outcome.skill_result = reply = run.acting_for("model").run_skill(offer.name, run.plan.arguments)
        if not reply.error:
            return
        failed.append(offer.name)
        next_move = partial(recover, reply.error, failed, side_effects=offer.side_effects)
        action = run.decide("recover", Recovery, next_move, error=reply.error, failed=failed).action
        if action == "another":
            replan = partial(run.decider.replan, run.request, run.plan, failed)
            run.plan = run.decide("replan", Plan, replan, failed=failed)
        if action == "stop" or (action == "another" and run.plan.skill in failed):
            reply.unwrap()
        run.journal.warn(f"The skill {offer.name} failed: {reply.message}")
