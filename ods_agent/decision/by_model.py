"""The decider that asks a model for a second opinion. The model proposes; code decides."""

from typing import TypeVar

from ods_agent.clients.model import Model, stops_the_run
from ods_agent.decision.by_rules import RuleDecider
from ods_agent.decision.decider import Assessment, Decision, Plan, Progress, Request
from ods_agent.decision.queries import vetted
from ods_agent.decision.replies import AssessmentReply, PlanReply
from ods_agent.errors import OdsError
from ods_agent.evidence.packing import pack
from ods_agent.evidence.question import ADDRESS
from ods_agent.phrases import language_name
from ods_agent.prompts import fitted, render
from ods_agent.recorder import Recorder
from ods_agent.text import shorten

D = TypeVar("D", bound=Decision)

_EVIDENCE_TOKENS = 1_000


class ModelDecider:
    def __init__(self, rules: RuleDecider, model: Model, recorder: Recorder) -> None:
        self._rules = rules
        self._model = model
        self._recorder = recorder

    def plan(self, request: Request) -> Plan:
        by_rule, firm = self._rules.plan(request), self._rules.ruling(request).firm
        if firm and by_rule.lane != "research":
            return by_rule

        def queries(reply: PlanReply) -> list[str]:
            return vetted(reply.queries, request, recent=by_rule.since is not None)

        def check(reply: PlanReply) -> None:
            if reply.lane == "research" and not queries(reply):
                raise ValueError("queries: give one to three real search queries")

        try:
            reply = self._model.ask_for(
                PlanReply, render("plan", question=request.question, today=request.today), check
            )
        except OdsError as error:
            return self._fall_back(by_rule, error, "planned the search")
        opinion = {} if firm else {"decided_by": "model", "reason": "the model chose it"}
        if reply.lane == "direct" and not firm:
            return by_rule.model_copy(update={**opinion, "lane": "direct", "queries": []})
        since = by_rule.since or reply.since_date(request.today)
        return by_rule.model_copy(update={**opinion, "queries": queries(reply) or by_rule.queries, "since": since})

    def assess(self, progress: Progress) -> Assessment:
        # A model may see an answer in passages whose words differ from the question's.
        by_rule = self._rules.assess(progress).model_copy(update={"worth_writing": bool(progress.passages)})
        if not progress.may_go_on:
            return by_rule
        request, sources = progress.request, [reading.as_source() for reading in progress.readings]
        prompt = fitted(
            "assess",
            passages=lambda room: pack(progress.passages, sources, min(room, _EVIDENCE_TOKENS)),
            question=request.question,
            today=request.today,
            queries=progress.queries,
            language=language_name(progress.plan.language),
        )
        try:
            reply = self._model.ask_for(AssessmentReply, prompt)
        except OdsError as error:
            return self._fall_back(by_rule, error, "assessed the evidence")
        enough = reply.sufficient and bool(progress.passages)
        gaps = (
            []
            if enough
            else [shorten(ADDRESS.sub("…", gap), 200) for gap in reply.gaps[:5] if gap.strip()] or by_rule.gaps
        )
        queries = vetted(reply.queries, request, progress.queries, recent=progress.plan.since is not None)
        opinion = {
            "decided_by": "model",
            "reason": "the model finds the evidence sufficient"
            if enough
            else "; ".join(gaps) or "the model wants more",
            "sufficient": enough,
            "conclusions": reply.conclusions[:5],
            "gaps": gaps,
            "queries": [] if enough else queries or by_rule.queries,
        }
        return by_rule.model_copy(update=opinion)

    def _fall_back(self, by_rule: D, error: OdsError, did: str) -> D:
        if stops_the_run(error):
            raise error
        self._recorder.warn(f"{error} The rules {did} instead.")
        return by_rule.model_copy(update={"decided_by": "fallback"})
