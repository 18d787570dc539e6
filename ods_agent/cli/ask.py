"""ods ask"""

import os
import re
from pathlib import Path
from typing import Annotated

from typer import Option

from ods_agent.cli import options
from ods_agent.cli.hints import hint_at_files_named, hint_at_piped_input, hint_at_unused_files
from ods_agent.cli.output import tell
from ods_agent.cli.saving import Target


def ask(
    question: options.Question,
    source: options.Sources = None,
    include: options.Included = None,
    exclude: options.Excluded = None,
    web: options.Web = False,
    follow_links: options.FollowLinks = False,
    search: options.Search = None,
    model: options.ModelName = None,
    no_model: options.NoModel = False,
    depth: options.Depth = None,
    max_rounds: options.MaxRounds = None,
    max_seconds: options.MaxSeconds = None,
    max_tokens: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    since: options.Since = None,
    site: options.Sites = None,
    exclude_site: options.ExcludedSites = None,
    lang: options.Lang = None,
    style: options.Style = None,
    cite: options.Cite = None,
    strict: options.Strict = False,
    no_review: options.NoReview = False,
    plan: Annotated[bool, Option("--plan", help="Show the plan, and let you edit it first.")] = False,
    after: options.After = None,
    recall: options.Recall = False,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="Write to .md .html .docx .pdf .json .xlsx .csv .bib .ris"),
    ] = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
    skills_dir: options.SkillsDirs = None,
    config: options.Config = None,
) -> None:
    """\b
    Examples:
      ods ask "When does SQLite checkpoint a WAL file?"
      ods ask "Debian 的软件源写在哪个文件里？"
      ods ask "Summarise these" --source notes/ -o summary.md

    Search, read, and write a short report with numbered sources.
    """
    from ods_agent.agent import Agent
    from ods_agent.cli.follow_run import follow
    from ods_agent.cli.progress import user_prompt

    if source:
        question, source = _with_wildcards(question, source)
    if (include or exclude) and not (source or after):
        tell("Hint: --include and --exclude choose among the files of a folder that --source gives.", "yellow")
    if search and source and not web:
        tell("Hint: with --source, the web is searched only if you add --web.", "yellow")
    hint_at_unused_files(config, skills_dir)
    hint_at_files_named(" ".join(question), source)
    if not quiet:
        hint_at_piped_input(source)
    target = (
        Target.checked(output, config, sources=source, runs=[after], question=" ".join(question)) if output else None
    )
    agent = Agent(config, ask_user=user_prompt(), max_cost=max_cost, **options.for_agent(locals()))
    follow(
        lambda on_event: agent.ask(" ".join(question), after=after, plan=plan, on_event=on_event),
        as_json=as_json,
        output=target,
        config=config,
        skills_dir=skills_dir,
        quiet=quiet,
    )


def _with_wildcards(words: list[str], sources: list[str]) -> tuple[list[str], list[str]]:
    """A shell turns `--source *.md` into one source and more words of the question."""
    paths = [word for word in words if re.search(r"\w[./\\]", word) and os.path.lexists(word)]
    paths = paths if len(paths) < len(words) else []
    return [word for word in words if word not in paths], options.with_wildcards_expanded(sources) + paths
