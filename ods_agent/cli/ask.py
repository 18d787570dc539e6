"""ods ask"""

from pathlib import Path
from typing import Annotated

from typer import Option

from ods_agent.cli.hints import hint_at_unused_files
from ods_agent.cli.options import Config, Json, ModelName, NoModel, Question, SkillsDirs, Sources


def ask(
    question: Question,
    source: Sources = None,
    web: Annotated[bool, Option("--web", help="Search the web as well as the given sources.")] = False,
    search: Annotated[list[str] | None, Option(metavar="PROVIDER", help="Search with this. Repeatable.")] = None,
    model: ModelName = None,
    no_model: NoModel = False,
    depth: Annotated[str | None, Option(metavar="quick|standard|deep", help="How far to go.")] = None,
    max_rounds: Annotated[int | None, Option(metavar="N", help="Search at most this many times over.")] = None,
    max_seconds: Annotated[float | None, Option(metavar="N", help="Report what there is after this long.")] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", help="Spend at most this many model tokens.")] = None,
    max_cost: Annotated[float | None, Option(metavar="USD", help="Spend at most this much on the model.")] = None,
    since: Annotated[str | None, Option(metavar="7d|DATE", help="Leave out pages known to be older.")] = None,
    site: Annotated[list[str] | None, Option(metavar="HOST", help="Use only this site. Repeatable.")] = None,
    exclude_site: Annotated[list[str] | None, Option(metavar="HOST", help="Never use this site. Repeatable.")] = None,
    lang: Annotated[str | None, Option(metavar="CODE", help="Write in this language, such as en or zh.")] = None,
    style: Annotated[str | None, Option(metavar="TEXT", help="Tell the model how to write.")] = None,
    strict: Annotated[bool, Option("--strict", help="Remove unsupported sentences instead of marking them.")] = False,
    no_review: Annotated[bool, Option("--no-review", help="Skip the model's review of the report.")] = False,
    plan: Annotated[bool, Option("--plan", help="Show the plan, and let you edit its queries first.")] = False,
    after: Annotated[str | None, Option(metavar="RUN", help="Follow up on this run, reusing what it read.")] = None,
    recall: Annotated[bool, Option("--recall", help="Start from what earlier runs found.")] = False,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Write the report here.")] = None,
    as_json: Json = False,
    skills_dir: SkillsDirs = None,
    config: Config = None,
) -> None:
    """\b
    Examples:
      ods ask "When does SQLite checkpoint a WAL file?"
      ods ask "Debian 的软件源写在哪个文件里？"
      ods ask "Summarise these" --source notes/ -o summary.md

    Search, read, and write a short report with numbered sources.
    """
    from ods_agent.agent import Agent
    from ods_agent.cli.outcome import follow
    from ods_agent.cli.progress import user_prompt

    hint_at_unused_files(config, skills_dir)
    agent = Agent(
        config,
        source=source,
        web=web or None,
        search=search and ",".join(search),
        model=model,
        no_model=no_model,
        skills_dir=skills_dir,
        depth=depth,
        max_rounds=max_rounds,
        max_seconds=max_seconds,
        max_tokens=max_tokens,
        max_cost=max_cost,
        since=since,
        site=site and ",".join(site),
        exclude_site=exclude_site and ",".join(exclude_site),
        lang=lang,
        style=style,
        strict=strict or None,
        no_review=no_review,
        recall=recall or None,
        ask_user=user_prompt(),
    )
    follow(
        lambda on_event: agent.ask(" ".join(question), after=after, plan=plan, on_event=on_event),
        as_json=as_json,
        output=output,
        config=config,
        skills_dir=skills_dir,
    )
