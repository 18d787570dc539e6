"""A run as one HTML page that loads nothing, and in which text from users, pages and models stays text."""

import base64
import hashlib
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from ods_agent.citations.inline_markdown import CODE_SPAN
from ods_agent.core.keys import REDACTED
from ods_agent.core.report import Report
from ods_agent.core.text import printable
from ods_agent.evidence.places import say_place
from ods_agent.language import label, say
from ods_agent.report.exports import readable_parts
from ods_agent.report.html.layout import inline_html, nested
from ods_agent.report.html.panels import link_to, panel_for
from ods_agent.report.html.step_summaries import is_translated, summary_of
from ods_agent.report.markdown import legend, sign_of, source_facts
from ods_agent.report.sharing import folders_of, scrubbed, shareable, without_folders
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.schema import Step
from ods_agent.runs.timeline import timeline, without_words


def page_of(folder: RunFolder, warn: Callable[[str], None]) -> str:
    """As much of the run as can be read. Its report.md alone is enough."""
    info, report = readable_parts(folder, warn)
    steps = folder.steps() if info else []
    guarded = not info or info.status == "withheld" or _struck_out_by_model(report, steps)
    stages = []
    if info:
        stages = timeline(folder, steps)
        stages = without_words(stages) if guarded else shareable(stages, info.settings)

    style, script = _packaged("page.css"), _packaged("page.js")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    folders = folders_of(info.settings if info else {}, report.sources)
    environment.filters |= {
        "scrubbed": scrubbed,
        "pathless": partial(without_folders, folders=folders),
        "code_spans": CODE_SPAN.split,
        "inline": inline_html,
    }
    page = environment.from_string(_packaged("page.html.j2")).render(
        info=info,
        report=report,
        nodes=nested(report.body),
        sources={source.id: source for source in report.marked_sources() if source.cited or not guarded},
        stages=stages,
        guarded=guarded,
        panel_for=panel_for,
        sign_of=sign_of,
        translated=is_translated(report.language),
        legend=legend(report),
        verdicts=Counter(claim.verdict for claim in report.model_copy(update={"removed": [], "carried": []}).claims()),
        summary_of=partial(summary_of, report.language),
        facts_of=partial(source_facts, report=report),
        link_to=link_to,
        say=partial(say, report.language),
        say_place=partial(say_place, report.language),
        label=partial(label, report.language),
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'",
    )
    return printable(page).lstrip() + "\n"


def _struck_out_by_model(report: Report, steps: list[Step]) -> bool:
    """A reviewing model may redact words that no pattern knows. They must not come back from the sources."""
    if REDACTED not in report.model_dump_json():
        return False
    replies = [str(step.output) for step in steps if step.kind == "model" and step.name in ("review", "repair")]
    by_rule = any(step.name == "review" and step.decided_by in ("rule", "fallback") for step in steps)
    return not by_rule and (not replies or any("private" in reply for reply in replies))


def _packaged(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
