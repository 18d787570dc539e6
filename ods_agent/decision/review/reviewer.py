"""The review by a model, which sees the report and none of the writer's instructions."""

from collections.abc import Iterator
from datetime import date

from ods_agent.clients.model import Model
from ods_agent.clients.prompts import render
from ods_agent.core.records import Redact
from ods_agent.core.report import Report
from ods_agent.core.text import ADDRESS, count_tokens, shorten
from ods_agent.decision.decider import Request, Review, Screening
from ods_agent.decision.model_replies import Problem, ReviewReply
from ods_agent.decision.review.rules import redacted, review_by_rule
from ods_agent.evidence.packing import inert
from ods_agent.evidence.secrets import private_parts
from ods_agent.language import language_name, say

_FRAME_TOKENS = 400


def problems_in(report: Report, model: Model, level: Redact) -> list[Problem]:
    language = report.language
    problems: list[Problem] = []
    for part in _parts(redacted(report, level), model.room - _FRAME_TOKENS):
        prompt = render("review", report=inert(part), language=language_name(language), level=level)
        reply = model.ask_for(ReviewReply, prompt)
        if reply.text_is == "harmful" and not reply.problems:
            problems.append(Problem(kind="sensitive", reason=say(language, "no_reason")))
        for problem in reply.problems:  # a reviewer that contradicts itself is heard, but withholds nothing
            problems.append(
                problem.model_copy(update={"kind": "sensitive"})
                if reply.text_is == "harmless" and problem.kind == "harmful"
                else problem
            )
    return problems


def review(report: Report, screening: Screening | None, request: Request, since: date | None) -> Review:
    """By rule, and then by what a model has found, if one was asked."""
    by_rule = review_by_rule(report, request, since)
    if screening and screening.decided_by == "model":
        return _with_problems(by_rule, screening.problems, request.options.redact)
    if screening and screening.decided_by == "fallback":
        by_rule.risks.append(say(report.language, "not_reviewed"))
    return by_rule


def _with_problems(by_rule: Review, problems: list[Problem], level: Redact) -> Review:
    report, language = by_rule.report, by_rule.report.language
    private = [p.quote for p in problems if p.kind == "private" and len(p.quote) >= 4 and level != "off"]
    cleaned, risks = redacted(report, level, private), list(by_rule.risks)
    if cleaned != report:
        risks.append(say(language, "redacted"))
        for sentence in cleaned.sentences:  # their surroundings may hold more of the kind, which nobody has reviewed
            sentence.passages = []
        for cited in filter(None, (cell.citation for cell in cleaned.cells)):
            cited.text = cited.quote
    risks += [
        say(language, "sensitive", _reason(problem, private)) for problem in problems if problem.kind == "sensitive"
    ]
    harmful = [_reason(problem, [problem.quote]) or problem.kind for problem in problems if problem.kind == "harmful"]
    return Review(
        decided_by="model",
        reason=harmful[0] if harmful else " ".join(risks) or "no risk found",
        risks=list(dict.fromkeys(risks)),
        report=cleaned,
        withheld=bool(harmful),
    )


def _parts(report: Report, room: int) -> Iterator[str]:
    """All of the report, in as many pieces as the window needs."""
    lines = [
        report.title,
        *(text for b in report.body for text in [*b.text.splitlines(), *b.cells, *(s.text for s in b.sentences)]),
        *(sentence.was or "" for sentence in report.sentences),
        *(text for sentence in report.removed for text in (sentence.text, sentence.was or "")),
        *dict.fromkeys(cell.value for cell in report.cells),
        *(gap for gap in report.gaps if not any(gap in block.text for block in report.body)),
    ]
    part: list[str] = []
    for line in filter(None, lines):
        if part and count_tokens("\n".join([*part, line])) > room:
            yield "\n".join(part)
            part = []
        part.append(line)
    yield "\n".join(part)


def _reason(problem: Problem, hidden: list[str]) -> str:
    """The reviewer's words, which must not repeat what they object to."""
    reason = ADDRESS.sub("…", problem.reason)
    for part in filter(None, [*hidden, *private_parts(reason)]):
        reason = reason.replace(part, "…")
    return shorten(reason, 200)
