"""Where the user may steer a run. Their replies are recorded like any other effect."""

import re

from ods_agent.core.text import one_line
from ods_agent.decision.decider import Plan
from ods_agent.decision.planning.outline import with_titles
from ods_agent.evidence.secrets import without_private_parts
from ods_agent.language import say
from ods_agent.orchestrator.run import Run

_LONGEST_REPLY, _MOST_QUERIES = 400, 10


def clarification(run: Run) -> str:
    """The user's reply to the plan's one question, or nothing."""
    return _ask(run, "clarify", run.plan.clarification or "")


def may_spend(run: Run, prompt: str) -> bool:
    return _ask(run, "may_spend", prompt).lower() in ("y", "yes", "是", "好")


def on_assumption(run: Run) -> Plan:
    """With nobody to ask, say what was assumed and go on."""
    assumption = say(run.plan.language, "assumed", run.plan.clarification, "; ".join(run.plan.queries))
    run.outcome.notes.append(assumption)
    run.journal.warn(assumption)
    return run.plan.model_copy(update={"lane": "research"})


def as_edited(run: Run) -> Plan:
    plan = run.plan
    outline = [section.model_dump(include={"title", "queries"}) for section in plan.sections]
    run.journal.note("plan", lane=plan.lane, since=plan.since, queries=plan.queries, sections=outline, calls=plan.calls)
    if plan.lane != "research":
        return plan
    if not plan.sections:
        queries = _edited(plan.queries, _ask(run, "edit_plan", say(plan.language, "edit_plan")))
        return plan.model_copy(update={"queries": queries[:_MOST_QUERIES]})
    titles = _edited([s.title for s in plan.sections], _ask(run, "edit_plan", say(plan.language, "edit_outline")))
    return with_titles(plan, titles, run.question)


def _edited(before: list[str], reply: str) -> list[str]:
    """As it was, if the edits would leave nothing."""
    items, own = list(before), []
    for edit in filter(None, map(str.strip, re.split("[;；]", reply))):
        numbered = re.fullmatch(r"(\d) ?[=:：] ?(.*)", edit)
        if numbered and 0 < int(numbered[1]) <= len(items):
            items[int(numbered[1]) - 1] = numbered[2]
        elif edit.startswith("+"):
            items.append(edit[1:].strip())
        else:
            own.append(edit)
    return list(dict.fromkeys(filter(None, own + items[len(before) :] if own else items))) or before


def _ask(run: Run, name: str, prompt: str) -> str:
    ask_user = run.context.wiring.ask_user

    def ask() -> str:
        return (
            without_private_parts(one_line(ask_user(prompt)), run.options.redact)[:_LONGEST_REPLY] if ask_user else ""
        )

    reply = run.observe(name, str, ask, prompt=prompt)
    return "" if reply.lower() in ("y", "yes", "ok") and name == "edit_plan" else reply
