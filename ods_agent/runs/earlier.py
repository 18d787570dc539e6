"""What a new run may take over from an earlier one."""

from ods_agent.core.records import Earlier, Page
from ods_agent.runs.folder import RunFolder


def earlier_run(folder: RunFolder) -> Earlier:
    info, result, steps = folder.finished_info(), folder.result(), folder.steps()
    read: dict[str, Page] = {}
    queries = [step.input["query"] for step in steps if step.name in ("search", "search_files") and not step.error]
    for step in steps:
        if step.kind == "skill" and step.name in ("fetch_page", "read_file") and step.output:
            page = Page(**step.output["data"])
            read[page.url] = page.model_copy(update={"read_on": page.read_on or step.started.astimezone().date()})
        elif step.name == "earlier_run" and step.output:
            before = Earlier(**step.output)
            read |= {page.url: page for page in before.pages}
            queries += before.queries
    return Earlier(
        run_id=info.run_id,
        day=info.started.astimezone().date(),
        question=folder.outline().question or info.question,
        answer=result.answer,
        claims=[claim for claim in result.claims if claim.verdict != "unsupported"],
        sources=result.sources,
        pages=[read[source.url] for source in result.sources if source.url in read],
        queries=list(dict.fromkeys(queries)),
    )
