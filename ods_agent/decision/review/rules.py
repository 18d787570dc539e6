"""The review by rule: a report's risks, and what it must not repeat."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import cache
from typing import Any

from ods_agent.citations.inline_markdown import escape
from ods_agent.core.keys import REDACTED
from ods_agent.core.records import Redact
from ods_agent.core.report import Report
from ods_agent.decision.decider import Request, Review
from ods_agent.decision.research.source_quality import newest_if_stale
from ods_agent.evidence.secrets import private_parts, replacing
from ods_agent.language import pattern, say
from ods_agent.report.markdown import to_markdown

_OLD = timedelta(days=5 * 365)  # for a question that does not ask for anything recent
_OPENING = 12  # characters
_MANY = 1 / 3
_TEXT_FIELDS = "question title text was label markup cells quote calculation reason gaps notes headings".split()
_TEXT_FIELDS += "sql columns rows context".split()  # of a query
_TEXT_FIELDS += "name item other_names value place".split()  # of a table of items
_TEXT_FIELDS += "old new moved old_place new_place".split()  # of a comparison
# A false alarm costs only the preview, so these are wide.
_RISKY = pattern("(?i)<<risky_subject>>")


def review_by_rule(report: Report, request: Request, since: date | None) -> Review:
    language, report = report.language, report.model_copy(update={"notes": list(report.notes)})
    if request.options.strict:
        if failed := sum(sentence.verdict == "unsupported" for sentence in report.sentences):
            report.notes.append(say(language, "removed", failed))
        report = report.without_unsupported()
    cited = [source for source in report.marked_sources() if source.cited]
    unsupported = sum(sentence.verdict == "unsupported" for sentence in report.sentences)
    # Where the user's documents are themselves the subject, no other source and no newer one would do better.
    on_documents = bool(report.comparisons) or any(table.of == "files" for table in report.tables)
    has_one_source = len({source.copy_of or source.id for source in cited}) == 1
    risks = [say(language, "one_source")] if has_one_source and not on_documents else []
    newest = None if on_documents else newest_if_stale(cited, since or request.today - _OLD)
    if newest and (since or all(source.published for source in cited)):
        risks.append(say(language, "stale", newest))
    # A refresh does not show again what has not changed, but the reader still relies on it.
    relied_on = {source.id for source in cited}.union(*(sentence.sources for sentence in report.carried))
    retracted = [source for source in report.sources if source.retracted and source.id in relied_on]
    risks += [say(language, "retracted_source", source.id, source.title) for source in retracted]
    if unsupported >= max(2, _MANY * len(report.sentences)):
        risks.append(say(language, "many_unsupported", unsupported, len(report.sentences)))
    cleaned = redacted(report, request.options.redact)  # a model may know a secret from elsewhere
    if REDACTED in (shown := to_markdown(cleaned)) or escape(REDACTED) in shown:
        risks.append(say(language, "redacted"))
    if report.judge_failed:
        risks.append(say(language, "not_judged"))
    return Review(reason=" ".join(risks) or "no risk found", risks=risks, report=cleaned)


def redacted(report: Report, level: Redact, also: Sequence[str] = ()) -> Report:
    """Without what is private at that level, nor the words in `also`."""
    found = set(also)

    def note(text: str) -> str:
        found.update(private_parts(text, level))
        return text

    texts = _with_texts(report.model_dump(), cache(note))
    hidden = Report.model_validate(_with_texts(texts, cache(_hiding(found))) if found else texts)
    for difference in (one for comparison in hidden.comparisons for one in comparison.differences):
        if REDACTED in difference.old + difference.new:  # its pieces may each hold a part of what was private
            difference.marked = []
    return hidden


def _hiding(private: set[str]) -> Callable[[str], str]:
    """A large table may hold thousands of them, so a text is searched only for those whose opening it has."""
    forms = {form for part in private for form in (part, escape(part)) if form}
    size = min([_OPENING, *map(len, forms)])
    by_opening: dict[str, list[str]] = {}
    for form in forms:
        by_opening.setdefault(form[:size], []).append(form)

    def hide(text: str) -> str:
        openings = by_opening.keys() & (text[at : at + size] for at in range(len(text)))
        return replacing(text, [form for opening in openings for form in by_opening[opening] if form in text])

    return hide


def _with_texts(value: Any, change: Callable[[str], str], field: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _with_texts(item, change, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_texts(item, change, field) for item in value]
    return change(value) if isinstance(value, str) and field in _TEXT_FIELDS else value


def is_risky(question: str) -> bool:
    """Whether the review may well withhold or redact its report. Nobody sees such a draft before the review has."""
    return bool(_RISKY.search(question) or private_parts(question, "secrets"))
