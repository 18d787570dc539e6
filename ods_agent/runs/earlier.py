"""What a new run may take over from an earlier one, and from the thread that led up to that."""

from ods_agent.core.records import Earlier, Page
from ods_agent.core.text import is_web_address
from ods_agent.runs.folder import RunFolder

_MOST_QUESTIONS, _MOST_OLDER_PAGES = 10, 60


def earlier_run(folder: RunFolder) -> Earlier:
    info, result, steps = folder.finished_info(), folder.result(), folder.steps()
    outputs = {step.name: step.output for step in steps if step.kind != "model" and step.output}
    before = Earlier(**outputs["earlier_run"]) if "earlier_run" in outputs else None
    if before and info.task.after and result.lane == "direct":
        return before  # small talk is no turn of the thread
    read = {page.url: page for page in before.all_pages} if before else {}
    for step in steps:
        if step.kind == "skill" and step.name in ("fetch_page", "read_file", "read_hit") and step.output:
            page = Page(**step.output["data"])
            read[page.url] = page.model_copy(update={"read_on": page.read_on or step.started.astimezone().date()})
    queries = [step.input["query"] for step in steps if step.name == "search" and not step.error]
    own = [read.pop(source.url) for source in result.sources if source.url in read]
    in_thread = before if before and not info.task.refreshes else None
    return Earlier(
        run_id=info.run_id,
        day=info.started.astimezone().date(),
        question=folder.outline().question or info.question,
        answer=result.answer,
        claims=[claim for claim in result.claims if claim.verdict != "unsupported"],
        sources=result.sources,
        pages=own,
        tables=result.tables,
        queries=list(dict.fromkeys(queries + (before.queries if before else []))),
        subject=outputs.get("understand", {}).get("subject", ""),
        older_questions=[*in_thread.older_questions, in_thread.question][-_MOST_QUESTIONS:] if in_thread else [],
        older_pages=[p for p in read.values() if is_web_address(p.url)][:_MOST_OLDER_PAGES] if in_thread else [],
    )
