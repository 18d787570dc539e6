"""Calling the skill that the plan chose, and another if that one fails."""

from functools import partial

from ods_agent.decision.decider import Plan
from ods_agent.decision.routing.recovery import Recovery, recover
from ods_agent.orchestrator.run import Run


def call_chosen_skill(run: Run) -> None:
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
