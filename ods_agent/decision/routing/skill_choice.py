"""A model picks a skill and fills its arguments. If the skill fails, the kind of its error says what follows."""

import json
from collections.abc import Sequence
from typing import Any, Literal

from ods_agent.clients.model import Model
from ods_agent.clients.prompts import fitted
from ods_agent.core.errors import OUTAGES, ErrorKind
from ods_agent.core.records import Decision
from ods_agent.core.text import count_tokens
from ods_agent.decision.decider import Offer, Request
from ods_agent.decision.model_replies import SkillReply
from ods_agent.decision.routing.catalog import SHORT_LIST, WIDE_LIST, Catalog

_FOR_THE_USER = {
    ErrorKind.DENIED,
    ErrorKind.MISCONFIGURED,
    ErrorKind.BAD_KEY,
    ErrorKind.NO_CREDIT,
    ErrorKind.OVER_BUDGET,
}
_MOST_SKILLS = 2


def pick_skill(
    model: Model, catalog: Catalog, request: Request, offers: Sequence[Offer], failed: Sequence[str] = ()
) -> tuple[Offer, dict[str, Any]] | None:
    """From the shortlist or, if the model says "none of these", from one wider list."""
    picked = _pick(model, catalog, request, [offer for offer in offers if offer.name not in failed])
    if picked or not offers:
        return picked
    wider = catalog.offers(request.question, SHORT_LIST, WIDE_LIST)
    return _pick(model, catalog, request, [offer for offer in wider if offer.name not in failed])


def _pick(
    model: Model, catalog: Catalog, request: Request, offers: Sequence[Offer]
) -> tuple[Offer, dict[str, Any]] | None:
    names = [offer.name for offer in offers]

    def check(reply: SkillReply) -> None:
        if reply.skill and reply.skill not in names:
            raise ValueError(f"skill: it must be null or one of {', '.join(names)}")
        if reply.skill and (objection := catalog.objection(reply.skill, reply.arguments)):
            raise ValueError(objection)

    if not offers:
        return None
    prompt = fitted(
        "pick_skill", passages=lambda room: listing(offers, room), question=request.question, today=request.today
    )
    reply = model.ask_for(SkillReply, prompt, check)
    return (offers[names.index(reply.skill)], reply.arguments) if reply.skill else None


def listing(offers: Sequence[Offer], room: int) -> str:
    entries: list[str] = []
    for offer in offers:
        schema = json.dumps(_untitled(offer.input_schema), ensure_ascii=False)
        entry = f"- {offer.name}: {offer.description[:500]}\n  arguments: {schema}"
        room -= count_tokens(entry)
        entries += [entry] if room > 0 or not entries else []
    return "\n".join(entries)


def _untitled(schema: Any) -> Any:
    """Titles only repeat the fields' names."""
    if not isinstance(schema, dict):
        return schema
    return {key: _untitled(value) for key, value in schema.items() if key != "title" or not isinstance(value, str)}


class Recovery(Decision):
    action: Literal["retry", "another", "stop"]


def recover(kind: ErrorKind, failed: list[str], *, side_effects: bool) -> Recovery:
    """`failed` names the skill of each failed call so far."""
    if kind in _FOR_THE_USER:
        return Recovery(action="stop", reason=f"stop: only the user can mend {kind}")
    if side_effects:
        return Recovery(action="stop", reason=f"stop: after {kind}, its side effect may already have happened")
    if kind in OUTAGES and failed.count(failed[-1]) == 1:
        return Recovery(action="retry", reason=f"retry: {kind} may pass")
    if len(set(failed)) < _MOST_SKILLS:
        return Recovery(action="another", reason=f"try another skill after {kind}")
    return Recovery(action="stop", reason="stop: two skills have failed")
