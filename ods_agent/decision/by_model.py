"""The decider that asks a model for a second opinion. The model proposes; code decides."""

import re
from collections.abc import Sequence
from typing import TypeVar

from ods_agent.clients.model import Model, stops_the_run
from ods_agent.clients.prompts import fitted, render
from ods_agent.core.cite_styles import shipped_style
from ods_agent.core.errors import OdsError
from ods_agent.core.records import Decision, Earlier
from ods_agent.core.report import Report
from ods_agent.core.steps import Recorder
from ods_agent.core.text import ADDRESS, is_web_address, shorten
from ods_agent.decision.by_rules import RuleDecider
from ods_agent.decision.decider import (
    Assessment,
    Next,
    Offer,
    Plan,
    Progress,
    Request,
    Screening,
    SkillCall,
    Understanding,
)
from ods_agent.decision.model_replies import DeepPlanReply, PlanReply, QuestionReply
from ods_agent.decision.planning.follow_up import subject_after
from ods_agent.decision.planning.lanes import is_greeting
from ods_agent.decision.planning.outline import outline_from, with_queries
from ods_agent.decision.planning.queries import anchored, vetted
from ods_agent.decision.planning.recency import speaks_of_time
from ods_agent.decision.planning.versions import offers_to_compare
from ods_agent.decision.research.assessor import assess_by_model
from ods_agent.decision.research.next_step import next_step
from ods_agent.decision.research.sufficiency import assess_by_rule
from ods_agent.decision.research.tables import tables_to_offer
from ods_agent.decision.review.reviewer import problems_in
from ods_agent.decision.routing.skill_choice import listing, pick_skill
from ods_agent.evidence.packing import inert
from ods_agent.evidence.question import analyse
from ods_agent.evidence.scope import Scope
from ods_agent.language import pattern
from ods_agent.language.detection import is_plainly_english
from ods_agent.language.words import terms

_MOST_CALLS = 4
_ASKS_FOR_PAPERS = pattern("(?i)<<asks_for_papers>>")

D = TypeVar("D", bound=Decision)


class ModelDecider:
    def __init__(self, rules: RuleDecider, model: Model, recorder: Recorder) -> None:
        self._rules = rules
        self._model = model.for_job("plan")
        self._reviewer = model.for_job("review")
        self._recorder = recorder

    def understand(self, request: Request, earlier: Earlier) -> Understanding:
        by_rule, asked = self._rules.understand(request, earlier), set(analyse(request.question).terms)
        if is_greeting(request.question):
            return by_rule

        def check(reply: QuestionReply) -> None:
            kept = asked.intersection(terms(reply.question))
            if ADDRESS.search(reply.question) or 2 * len(kept) < len(asked) or not terms(reply.question):
                raise ValueError("question: it must keep the follow-up's own words, and hold no address")

        # The rewritten question becomes web queries, so an answer from the user's files must not shape it.
        answer = inert(earlier.answer) if all(is_web_address(page.url) for page in earlier.all_pages) else ""
        try:
            thread = [shorten(asked, 400) for asked in [*earlier.older_questions, earlier.question]]
            prompt = render("understand", question=request.question, earlier=thread, answer=answer)
            question = shorten(self._model.ask_for(QuestionReply, prompt, check).question, 400)
        except OdsError as error:
            return self._fall_back(by_rule, error, "read the follow-up")
        reason, subject = f"it is taken to mean: {question}", subject_after(question, earlier)
        return Understanding(decided_by="model", reason=reason, question=question, subject=subject)

    def plan(self, request: Request) -> Plan:
        offers = self._rules.offers(request)
        plain, ruling = self._rules.without_skills(request, offers), self._rules.ruling(request)
        by_rule = self._rules.with_matching_skill(plain, request, offers)
        if ruling.firm and plain.lane != "research":
            return plain
        try:
            if by_rule.offer and (with_skill := self._with_skill(plain, request, offers)):
                return with_skill
            open_offers = offers if ruling.open_to_skills and not by_rule.offer else []
            sources = [offer for offer in offers if offer.as_source and plain.web]
            sources += offers_to_compare(request.options)
            reply = self._ask_for_plan(request, plain, open_offers, sources)
            if reply.lane == "skill" and (with_skill := self._with_skill(plain, request, open_offers)):
                return with_skill
        except OdsError as error:
            return self._fall_back(by_rule, error, "made the plan")
        plan = _amended(plain, reply, request, firm=ruling.firm)
        if reply.cite and not (plan.cite or request.options.cite):
            self._recorder.warn(f"The style {shorten(reply.cite, 40)} is not built in. Give its .csl file to --cite.")
        return plan.model_copy(update={"calls": self._calls(reply, sources) if plan.lane != "direct" else []})

    def replan(self, request: Request, plan: Plan, failed: Sequence[str]) -> Plan:
        try:
            return self._with_skill(plan, request, self._rules.catalog.offers(request.question), failed) or plan
        except OdsError as error:
            return self._fall_back(plan, error, "chose to stop")

    def _ask_for_plan(
        self, request: Request, by_rule: Plan, offers: Sequence[Offer], sources: Sequence[Offer]
    ) -> PlanReply:
        def vet(reply: PlanReply) -> None:
            sections = getattr(reply, "sections", [])
            for part in [reply, *sections]:
                part.queries = vetted(part.queries, request, recent=by_rule.since is not None)
            if reply.lane == "research" and not (reply.queries or sections):
                raise ValueError("queries: give one to three real search queries")

        deep, others = request.options.depth == "deep", [offer for offer in offers if offer not in sources]
        facts = {"question": request.question, "today": request.today, "deep": deep, "may_hand_over": bool(offers)}
        facts |= {"has_sources": bool(request.options.sources), "web": by_rule.web}
        prompt = fitted("plan", lambda room: listing(sources, room // 2), offers=others, sources=bool(sources), **facts)
        return self._model.ask_for(DeepPlanReply if deep else PlanReply, prompt, vet)

    def _calls(self, reply: PlanReply, sources: Sequence[Offer]) -> list[SkillCall]:
        """Only of skills that were offered as sources, and with arguments that they accept."""
        calls: list[SkillCall] = []
        for use in reply.skills[:_MOST_CALLS] if sources else []:
            call = SkillCall(skill=use.skill, arguments=use.arguments)
            if use.skill not in (offer.name for offer in sources):
                self._recorder.warn(f"The plan named {shorten(use.skill, 60)}, which research may not call.")
            elif objection := self._rules.catalog.objection(use.skill, use.arguments):
                self._recorder.warn(f"The plan's call of {use.skill} was left out: {objection}")
            elif call not in calls:
                calls.append(call)
        return calls

    def _with_skill(
        self, plan: Plan, request: Request, offers: Sequence[Offer], failed: Sequence[str] = ()
    ) -> Plan | None:
        if not (picked := pick_skill(self._model, self._rules.catalog, request, offers, failed)):
            return None
        offer, arguments = picked
        opinion = {"decided_by": "model", "reason": f"the model chose {offer.name}", "lane": "skill", "queries": []}
        return plan.model_copy(update={**opinion, "sections": [], "offer": offer, "arguments": arguments})

    def next_step(self, progress: Progress) -> Next:
        return next_step(progress, self._assess, self._recorder)

    def _assess(self, progress: Progress) -> Assessment:
        is_over = progress.request.options.depth == "quick" and not progress.may_search
        if progress.limit or (
            is_over and not any(not is_web_address(one.address) for one in tables_to_offer(progress))
        ):
            return assess_by_rule(progress)
        try:
            return assess_by_model(progress, self._model.for_thread() if progress.section else self._model)
        except OdsError as error:
            return self._fall_back(assess_by_rule(progress), error, "assessed the evidence")

    def screen(self, request: Request, report: Report) -> Screening:
        try:
            problems = problems_in(report, self._reviewer.for_thread(), request.options.redact)
        except OdsError as error:
            return self._fall_back(Screening(reason="the model failed"), error, "alone reviewed the report")
        return Screening(decided_by="model", reason=f"problems found: {len(problems)}", problems=problems)

    def _fall_back(self, by_rule: D, error: OdsError, did: str) -> D:
        if stops_the_run(error):
            raise error
        self._recorder.warn(f"{error} The rules {did} instead.")
        return by_rule.model_copy(update={"decided_by": "fallback"})


def _language(plan: Plan, reply: PlanReply, request: Request) -> str:
    """A script or English grammar is sure evidence. Among the other languages a model tells a short text better."""
    named = (reply.language or "").lower()
    if request.options.lang or plan.language in ("zh", "ja", "ko") or is_plainly_english(request.question):
        return plan.language
    return named if re.fullmatch("[a-z]{2}", named) and named != "en" else plan.language


def _amended(plan: Plan, reply: PlanReply, request: Request, *, firm: bool) -> Plan:
    """The rules' plan with the model's queries and, unless a rule was firm about it, the model's lane."""
    # The rules' date only stands in for one that the model gave and that cannot be used.
    named = (reply.since_date(request.today) or plan.since) if reply.since else None
    since = Scope(request.options, request.today).since or (named if speaks_of_time(request.question) else None)
    proposed = [(section.title, section.queries) for section in getattr(reply, "sections", [])]
    outline = outline_from(proposed, request.question, plan.form) or with_queries(plan.sections, reply.queries)
    queries = anchored(reply.queries, request.question)
    plan = plan.model_copy(update={"queries": queries, "since": since}).with_outline(outline)
    plan.language = _language(plan, reply, request)
    plan.literature, plan.cite = reply.literature, shipped_style(reply.cite or "")
    if "literature" not in reply.model_fields_set and _ASKS_FOR_PAPERS.search(request.question):  # it did not say
        plan.literature = "general"
    if firm:
        return plan
    opinion = {"decided_by": "model", "reason": "the model chose it", "lane": "research", "clarification": None}
    if reply.lane == "direct" and not reply.literature:  # references from a model's memory may be invented
        return plan.model_copy(update={**opinion, "lane": "direct", "queries": []})
    if reply.lane == "clarify" and reply.clarification and request.may_clarify:
        opinion |= {"lane": "clarify", "clarification": shorten(reply.clarification, 200)}
    return plan.model_copy(update=opinion)
