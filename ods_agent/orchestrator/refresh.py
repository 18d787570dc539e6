"""A refreshed report leads with what is new, what changed and what is gone."""

from ods_agent.decision.changes import Changes, Lapsed, compare
from ods_agent.errors import ErrorKind
from ods_agent.orchestrator.run import Run
from ods_agent.phrases import say
from ods_agent.records import Earlier
from ods_agent.report import Block, Report
from ods_agent.writing.markdown import lead_of
from ods_agent.writing.quotes import Quoter


def with_changes_first(run: Run, report: Report, earlier: Earlier) -> Report:
    removed = [url for url, failure in run.lost.items() if failure.error is ErrorKind.NOT_FOUND]
    changes = run.decide(
        "compare", Changes, lambda: compare(earlier, report.claims(), run.readings, removed), earlier=earlier.run_id
    )
    language, quoter = report.language, Quoter(run.question, report.sources)
    unseen = [say(language, "not_compared", source.url) for source in changes.unseen]
    report.gaps += unseen
    run.status = "partial" if changes.unseen and run.status == "answered" else run.status
    # What still stands is carried along unseen, for the next refresh to compare with.
    report.carried = quoter.paragraph(changes.kept).sentences
    if not (changes.new or changes.changed or changes.gone):
        if run.status == "no_evidence" or (run.plan.lane == "skill" and lead_of(report) != earlier.answer):
            return report
        gaps = run.unsearched + unseen
        line = Block(kind="paragraph", text=say(language, "unchanged_as_seen" if gaps else "unchanged", earlier.day))
        return report.model_copy(
            update={"body": [line], "gaps": gaps, "notes": [], "carried": report.carried + report.sentences}
        )
    counts = say(language, "changes", earlier.day, len(changes.new), len(changes.changed), len(changes.gone))
    changed: list[Block] = []
    for item in changes.changed:
        changed += [
            *quoter.items([item.now] if item.now else []),
            Block(kind="item", text=say(language, "was", item.quote)),
        ]
    gone = [_gone(item, language) for item in changes.gone]
    body = [Block(kind="paragraph", text=counts)]
    for name, items in {"new": quoter.items(changes.new), "changed": changed, "gone": gone}.items():
        if items:
            body += [Block(kind="heading", text=say(language, name)), *items]
    report.body = [*body, Block(kind="heading", text=say(language, "today")), *report.body]
    return report


def _gone(item: Lapsed, language: str) -> Block:
    return Block(kind="item", text=say(language, "was_at", item.quote, item.source.url))
