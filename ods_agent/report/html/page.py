"""A run as one HTML page that loads nothing, and in which text from users, pages and models stays text."""

import base64
import hashlib
from functools import partial
from pathlib import Path

from ods_agent.citations.inline_markdown import CODE_SPAN
from ods_agent.core.report import Sentence
from ods_agent.core.text import printable, shorten
from ods_agent.evidence.places import say_place
from ods_agent.language import label, say
from ods_agent.report.html.chart_svg import svg_of
from ods_agent.report.html.panels import Surroundings, link_to, panel_for, panel_of_cell
from ods_agent.report.layout import claims_by_state, filled, inline_html, is_mostly_unchecked, nested
from ods_agent.report.markdown import facts_of_sources, legend, sign_of
from ods_agent.report.references.entries import cautions_of, entries_of
from ods_agent.report.results import shown_result
from ods_agent.report.sharing import SharedRun, scrubbed
from ods_agent.runs.timeline import StepSummary, folded, timeline, without_words


def page_of(run: SharedRun) -> str:
    info, report, language, steps, guarded = run.info, run.report, run.language, run.steps, run.guarded
    stages, states = timeline(run.folder, steps) if info else [], claims_by_state(report)
    sources = {source.id: source for source in report.marked_sources() if source.cited or not guarded}
    around = Surroundings([] if guarded else steps)

    def has_own_panel(sentence: Sentence) -> bool:
        """Besides those of its citations: for its sign, or for what no citation would open."""
        has_more = sentence.inference or (not guarded and (sentence.was or sentence.calculation))
        return bool(sign_of(sentence) or (has_more and not sources.keys() & sentence.sources))

    style, script = _packaged("page.css"), _packaged("page.js")
    queries = {step.number: step.input.get("sql") for step in steps if step.name == "query_table" and not guarded}
    values = {
        "info": info,
        "report": report,
        "sources": sources,
        "guarded": guarded,
        "nodes": nested(report.body),
        "tables": run.tables,
        "comparisons": run.comparisons,
        "states": states,
        "mostly_unchecked": is_mostly_unchecked(states),
        "legend": legend(report),
        "anchor": lambda spot: f"p{spot[0] + 1}-{spot[1] + 1}",
        "has_own_panel": has_own_panel,
        "panel_for": partial(panel_for, around=around, language=language),
        "panel_of_cell": partial(panel_of_cell, around=around, language=language, guarded=guarded),
        "origin_of": run.origin_of,
        "link_to": link_to,
        "shown_result": partial(shown_result, run=run),
        "facts_of": facts_of_sources(report),
        "entries": entries_of(report),
        "cautions_of": partial(cautions_of, language=language),
        "sign_of": sign_of,
        "say": partial(say, language),
        "say_place": partial(say_place, language),
        "label": partial(label, language),
        "stages": folded(without_words(stages) if guarded else stages),
        "stopped": _stopped(language, info.stop_reason) if info and info.stop_reason else "",
        "name_of": partial(_name_of, language),
        "sql_of": queries.get,
        "summary_of": partial(_summary_of, language),
        "style": style,
        "script": script,
        "policy": f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'",
    }
    page = filled(
        Path(__file__).with_name("page.html.j2"),
        values,
        scrubbed=scrubbed,
        pathless=run.pathless,
        code_spans=CODE_SPAN.split,
        inline=inline_html,
        shorten=shorten,
        svg=svg_of,
    )
    return printable(page).lstrip() + "\n"


def _packaged(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _name_of(language: str, step: StepSummary) -> str:
    """A skill of the user's own goes by its name."""
    return label(language, step.name) if step.kind == "skill" else _first_label(language, step.name, "other_step")


def _summary_of(language: str, step: StepSummary) -> str:
    """A step's own summary is English and may hold a raw error, so this is made from its facts."""
    facts = step.facts
    if step.error:
        return _first_label(language, f"error_{step.error}", "error")
    if "items" in facts:
        return label(language, "did_ask_item", facts["items"], facts["failed"])
    if "count" in facts:
        return scrubbed(label(language, f"did_{step.name}", facts["count"], facts.get("title")))
    if "stop_reason" in facts:
        return _stopped(language, facts["stop_reason"]) if facts["stop_reason"] else label(language, "go_on")
    if facts.get("sufficient"):
        return label(language, "sufficient")
    if "sufficient" in facts:
        return scrubbed(" ".join(facts.get("gaps", []))) or label(language, "insufficient")
    if "risks" in facts:
        return scrubbed(" ".join(facts["risks"])) or label(language, "no_risks")
    return _first_label(language, f"lane_{facts.get('lane')}")


def _stopped(language: str, reason: str) -> str:
    return label(language, "stopped", _first_label(language, f"stop_{reason}", f"error_{reason}", "error"))


def _first_label(language: str, *names: str) -> str:
    return next((words for name in names if (words := label(language, name)) != name), "")
