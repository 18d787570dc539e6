"""The skill lane's part of `fetch_detail` and `report`: call the chosen skill, and show what it gave."""

import re
from functools import partial
from typing import Any

from ods_agent.decision.decider import Plan
from ods_agent.decision.recovery import Recovery, recover
from ods_agent.orchestrator.run import Run
from ods_agent.phrases import say
from ods_agent.report import Block, Report
from ods_agent.text import command_line
from ods_agent.writing.writer import title_for

_MOST_LINES = 200


def call_chosen_skill(run: Run) -> None:
    failed: list[str] = []
    while run.plan.offer and run.plan.arguments is not None:
        offer = run.plan.offer
        run.skill_result = reply = run.acting_for("model").run_skill(offer.name, run.plan.arguments)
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


def skill_report(run: Run) -> Report:
    language, name = run.plan.language, run.plan.skill
    if run.skill_result:
        run.status, run.stop_reason = "answered", "skill"
        lines = [line.strip() for line in run.skill_result.message.splitlines() if line.strip()]
        body = [_block(line) for line in lines[:_MOST_LINES]]
        notes = [say(language, "from_skill", name), *[say(language, "cut_short")] * (len(lines) > _MOST_LINES)]
    else:
        run.status, run.stop_reason, notes = "partial", "needs_arguments", []
        body = [
            Block(kind="paragraph", text=say(language, "run_it_yourself", name)),
            Block(kind="code", text=_command(run)),
        ]
    return Report(title=title_for(run.question), language=language, body=body, notes=notes)


def _block(line: str) -> Block:
    mark, _, rest = line.partition(" ")
    if set(mark) == {"#"} or mark == "-":
        return Block(kind="item" if mark == "-" else "heading", text=rest)
    return Block(kind="paragraph", text=line)


def _command(run: Run) -> str:
    assert run.plan.offer
    schema = run.plan.offer.input_schema
    values = {field: field.upper() for field in schema.get("required", [])} | _named_choices(schema, run.question)
    fields = [f"{field}={value}" for field, value in values.items()]
    folders = [part for folder in run.context.settings.skills_dirs for part in ("--skills-dir", folder.as_posix())]
    return command_line(["ods", "skill", "run", run.plan.offer.name, *fields, *folders])


def _named_choices(schema: dict[str, Any], question: str) -> dict[str, str]:
    """Optional fields of which the question names one choice. Left out, they would answer another question."""
    said, named = set(re.findall(r"\w{3,}", question.casefold())), {}
    for field, about in schema.get("properties", {}).items():
        forms = [about, *about.get("anyOf", [])] if isinstance(about, dict) else []
        choices = [str(choice) for form in forms if isinstance(form, dict) for choice in form.get("enum", [])]
        found = [choice for choice in choices if choice.casefold() in said]
        if len(found) == 1 and field not in schema.get("required", []):
            named[field] = found[0]
    return named
