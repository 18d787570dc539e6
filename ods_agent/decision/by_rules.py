"""The decider that needs no model."""

from ods_agent.decision.decider import Assessment, Plan, Progress, Request
from ods_agent.decision.lanes import Ruling, rule_on
from ods_agent.decision.queries import first_queries
from ods_agent.decision.recency import since_when
from ods_agent.decision.sufficiency import assess_by_rule
from ods_agent.evidence.question import ADDRESS, analyse
from ods_agent.evidence.words import language_of
from ods_agent.text import is_web_address


class RuleDecider:
    def ruling(self, request: Request) -> Ruling:
        question, has_sources = request.question, bool(request.options.sources or ADDRESS.search(request.question))
        if has_sources and not analyse(question).terms:
            return Ruling("summarize", "it gives sources and asks nothing in particular")
        return rule_on(question, has_sources=has_sources)

    def plan(self, request: Request) -> Plan:
        ruling, options = self.ruling(request), request.options
        return Plan(
            lane=ruling.lane,
            reason=ruling.reason,
            language=options.lang or language_of(ADDRESS.sub("", request.question)),
            queries=first_queries(request.question) if ruling.lane == "research" else [],
            since=since_when(request.question, request.today),
            addresses=[*filter(is_web_address, options.sources), *ADDRESS.findall(request.question)],
            web=options.web or not options.sources,
        )

    def assess(self, progress: Progress) -> Assessment:
        return assess_by_rule(progress)
