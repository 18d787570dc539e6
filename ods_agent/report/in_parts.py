"""Making one report of sections that were written side by side."""

from collections.abc import Sequence

from ods_agent.core.report import Block, Report, title_for, without_empty_sections
from ods_agent.evidence.packing import inert
from ods_agent.language import say


def joined(question: str, sections: Sequence[tuple[str, Report]]) -> Report:
    """Each under its title."""
    body: list[Block] = []
    notes = []
    for title, section in sections:
        body.append(Block(kind="heading", text=title))
        body += [block.model_copy(update={"level": max(3, block.level)}) for block in section.body]
        notes += [f"{title}{say(section.language, 'colon')}{note}" for note in section.notes]
    first = sections[0][1]
    return Report(
        title=title_for(question),
        language=first.language,
        body=without_empty_sections(body),
        gaps=list(dict.fromkeys(gap for _, section in sections for gap in section.gaps)),
        notes=notes,
        sources=first.sources,
        complete=all(section.complete for _, section in sections),
    )


def with_summary(report: Report, summary: Report) -> Report:
    """The summary leads. What it has on disagreements follows the sections."""
    titles = {say(code, "disagreement").casefold() for code in (report.language, "en")}
    headings = (at for at, b in enumerate(summary.body) if b.kind == "heading" and b.text.casefold() in titles)
    cut = next(headings, len(summary.body))
    body = [*summary.body[:cut], *report.body, *summary.body[cut:]]
    both = {
        "complete": report.complete and summary.complete,
        "judge_failed": report.judge_failed or summary.judge_failed,
        "removed": summary.removed + report.removed,
    }
    return report.model_copy(update={"body": body, "gaps": summary.gaps, "notes": report.notes + summary.notes, **both})


def as_findings(report: Report, share: float = 1) -> str:
    """For the writer of the summary: what passed its check, cut to the first `share` of each section."""
    sections: list[list[str]] = []
    for block in report.body:
        if block.kind == "heading" and block.level == 2:
            sections.append([f"## {inert(block.text)}"])
        elif block.kind == "header":
            sections[-1].append(inert(" | ".join(block.cells)))
        elif block.kind != "code":
            sound = [s for s in block.sentences if s.is_claim and s.verdict != "unsupported"]
            sections[-1] += [f"- {inert(s.text)} {''.join(f'[{n}]' for n in s.sources)}" for s in sound]
    return "\n".join(line for lines in sections for line in lines[: max(2, round(len(lines) * share))])
