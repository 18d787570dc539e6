"""A run as one HTML page that loads nothing, and in which text from users, pages and models stays text."""

import base64
import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ods_agent.citations.inline_markdown import CODE_SPAN
from ods_agent.core.report import Sentence
from ods_agent.core.text import printable, shorten
from ods_agent.evidence.places import say_place
from ods_agent.language import label, say
from ods_agent.report.attached import shown_comparisons, shown_tables
from ods_agent.report.exports import readable_parts
from ods_agent.report.html.chart_svg import svg_of
from ods_agent.report.html.layout import inline_html, nested
from ods_agent.report.html.panels import link_to, panel_for, panel_of_cell
from ods_agent.report.html.step_summaries import name_of, summary_of, why_it_stopped
from ods_agent.report.html.surroundings import Surroundings
from ods_agent.report.markdown import facts_of_sources, legend, sign_of
from ods_agent.report.references.entries import cautions_of, entries_of
from ods_agent.report.results import origin_of, shown_result
from ods_agent.report.sharing import folders_of, is_guarded, scrubbed, without_folders
from ods_agent.report.states import claims_by_state, is_mostly_unchecked
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.timeline import folded, timeline, without_words


def page_of(folder: RunFolder, warn: Callable[[str], None], cite: str | None = None) -> str:
    """As much of the run as can be read. Its report.md alone is enough."""
    info, report = readable_parts(folder, warn, cite)
    steps = folder.steps() if info else []
    guarded = is_guarded(info, report, steps)
    stages = timeline(folder, steps) if info else []
    language, states = report.language, claims_by_state(report)
    folders = folders_of(info.settings if info else {}, report)
    sources = {source.id: source for source in report.marked_sources() if source.cited or not guarded}
    pathless, around = partial(without_folders, folders=folders), Surroundings([] if guarded else steps)

    def has_own_panel(sentence: Sentence) -> bool:
        """Besides those of its citations: for its sign, or for what no citation would open."""
        has_more = sentence.inference or (not guarded and (sentence.was or sentence.calculation))
        return bool(sign_of(sentence) or (has_more and not sources.keys() & sentence.sources))

    style, script = _packaged("page.css"), _packaged("page.js")
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "scrubbed": scrubbed,
        "pathless": pathless,
        "code_spans": CODE_SPAN.split,
        "inline": inline_html,
        "shorten": shorten,
        "svg": svg_of,
    }
    environment.globals |= {
        "sources": sources,
        "guarded": guarded,
        "anchor": lambda spot: f"p{spot[0] + 1}-{spot[1] + 1}",
        "has_own_panel": has_own_panel,
        "panel_for": partial(panel_for, around=around, language=language),
        "panel_of_cell": partial(panel_of_cell, around=around, language=language, guarded=guarded),
        "origin_of": partial(origin_of, folders=folders, guarded=guarded),
        "shown_result": partial(shown_result, folders=folders, language=language),
        "facts_of": facts_of_sources(report),
        "entries": entries_of(report),
        "cautions_of": partial(cautions_of, language=language),
        "sign_of": sign_of,
        "say": partial(say, language),
        "say_place": partial(say_place, language),
        "label": partial(label, language),
    }
    page = environment.get_template("page.html.j2").render(
        info=info,
        report=report,
        nodes=nested(report.body),
        tables=shown_tables(report, pathless),
        comparisons=shown_comparisons(report, pathless),
        states=states,
        mostly_unchecked=is_mostly_unchecked(states),
        legend=legend(report),
        stages=folded(without_words(stages) if guarded else stages),
        stopped=why_it_stopped(language, info) if info else "",
        name_of=partial(name_of, language),
        sql_of={step.number: step.input.get("sql") for step in steps if step.name == "query_table" and not guarded}.get,
        summary_of=partial(summary_of, language),
        link_to=link_to,
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'",
    )
    return printable(page).lstrip() + "\n"


def _packaged(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
