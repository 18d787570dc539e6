"""The second gate, by rule: a report's risks, and what it must not repeat."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

from ods_agent.decision.decider import Review
from ods_agent.decision.standing import newest_if_stale
from ods_agent.evidence.private import without_private_parts
from ods_agent.phrases import say
from ods_agent.report import Report

_OLD = timedelta(days=5 * 365)  # for a question that does not ask for anything recent
_MANY = 1 / 3
_TEXT_FIELDS = {"question", "title", "text", "label", "markup", "cells", "quote", "reason", "gaps", "notes"}


def review_by_rule(report: Report, today: date, since: date | None) -> Review:
    language, cited = report.language, [source for source in report.marked_sources() if source.cited]
    unsupported = sum(sentence.verdict == "unsupported" for sentence in report.sentences)
    risks = [say(language, "one_source")] * (len(cited) == 1)
    newest = newest_if_stale(cited, since or today - _OLD)
    if newest and (since or all(source.published for source in cited)):
        risks.append(say(language, "stale", newest))
    if unsupported >= max(2, _MANY * len(report.sentences)):
        risks.append(say(language, "many_unsupported", unsupported, len(report.sentences)))
    cleaned = redacted(report)
    risks += [say(language, "redacted")] * (cleaned != report)
    return Review(reason=" ".join(risks) or "no risk found", risks=risks, report=cleaned)


def redacted(report: Report, also: Iterable[str] = ()) -> Report:
    """Without secrets and personal identifiers, nor the words in `also`."""
    named = list(also)

    def clean(value: Any, field: str) -> Any:
        if isinstance(value, dict):
            return {name: clean(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [clean(item, field) for item in value]
        return without_private_parts(value, named) if isinstance(value, str) and field in _TEXT_FIELDS else value

    return Report.model_validate(clean(report.model_dump(), ""))
