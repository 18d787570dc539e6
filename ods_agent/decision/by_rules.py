"""The decider that needs no model."""

from collections.abc import Sequence

from ods_agent.core.records import Earlier
from ods_agent.core.report import Report
from ods_agent.core.steps import Recorder
from ods_agent.core.text import ADDRESS, is_web_address
from ods_agent.decision.decider import Next, Offer, Plan, Progress, Request, Screening, Understanding
from ods_agent.decision.planning.follow_up import standing_alone, subject_after
from ods_agent.decision.planning.forms import form_of
from ods_agent.decision.planning.lanes import LaneRuling, rule_on
from ods_agent.decision.planning.outline import outline_by_rule
from ods_agent.decision.planning.queries import first_queries
from ods_agent.decision.planning.recency import since_when
from ods_agent.decision.research.next_step import next_step
from ods_agent.decision.research.sufficiency import assess_by_rule
from ods_agent.decision.routing.catalog import Catalog
from ods_agent.evidence.question import analyse
from ods_agent.evidence.scope import Scope
from ods_agent.language import say
from ods_agent.language.detection import language_of


class RuleDecider:
    def __init__(self, catalog: Catalog, recorder: Recorder) -> None:
        self.catalog = catalog
        self._recorder = recorder

    def ruling(self, request: Request) -> LaneRuling:
        question, has_sources = request.question, bool(request.options.sources or ADDRESS.search(request.question))
        if has_sources and not analyse(question).terms:
            return LaneRuling("summarize", "it gives sources and asks nothing in particular")
        return rule_on(question, has_sources=has_sources, may_clarify=request.may_clarify)

    def understand(self, request: Request, earlier: Earlier) -> Understanding:
        question = standing_alone(request.question, earlier)
        subject = subject_after(question, earlier)
        return Understanding(reason=f"it is taken to mean: {question}", question=question, subject=subject)

    def offers(self, request: Request) -> list[Offer]:
        return [] if request.follows_up else self.catalog.offers(request.question)

    def plan(self, request: Request) -> Plan:
        offers = self.offers(request)
        return self.with_matching_skill(self.without_skills(request, offers), request, offers)

    def with_matching_skill(self, plan: Plan, request: Request, offers: Sequence[Offer]) -> Plan:
        """Rules can name the skill, but only a model can fill in its arguments."""
        offer = next((offer for offer in offers if offer.strong), None)
        if not offer or not self.ruling(request).open_to_skills:
            return plan
        return plan.model_copy(
            update={
                "lane": "skill",
                "offer": offer,
                "queries": [],
                "sections": [],
                "reason": f"its words match {offer.name}",
            }
        )

    def without_skills(self, request: Request, offers: Sequence[Offer]) -> Plan:
        ruling, options = self.ruling(request), request.options
        language = options.lang or language_of(ADDRESS.sub("", request.question))
        form, topics = form_of(request.question)
        plan = Plan(
            form="summary" if ruling.lane == "summarize" else form,
            topics=topics if ruling.lane == "research" else [],
            lane=ruling.lane,
            reason=ruling.reason,
            language=language,
            queries=first_queries(request.question, topics) if ruling.lane in ("research", "clarify") else [],
            clarification=say(language, "what_about") if ruling.lane == "clarify" else None,
            since=Scope(options, request.today).since or since_when(request.question, request.today),
            addresses=[*filter(is_web_address, options.sources), *ADDRESS.findall(request.question)],
            web=options.web or not options.sources,
            candidates=[offer.name for offer in offers],
        )
        deep = options.depth == "deep" and plan.queries
        return plan.with_outline(outline_by_rule(request.question) if deep else [])

    def replan(self, request: Request, plan: Plan, failed: Sequence[str]) -> Plan:
        return plan

    def next_step(self, progress: Progress) -> Next:
        return next_step(progress, assess_by_rule, self._recorder)

    def screen(self, request: Request, report: Report) -> Screening:
        return Screening(reason="only a model can tell")
