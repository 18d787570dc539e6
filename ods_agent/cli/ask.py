"""ods ask"""

import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Unpack

from ods_agent.cli import options
from ods_agent.cli.hints import hint_at_files_named, hint_at_piped_input, hint_at_unused_files
from ods_agent.cli.output import tell
from ods_agent.cli.saving import Target

if TYPE_CHECKING:
    from ods_agent.agent import Agent
    from ods_agent.core.records import Result
    from ods_agent.runs.journal import Listener


@options.of_ask()
def ask(question: options.Question, **flags: Unpack[options.Flags]) -> None:
    """\b
    Examples:
      ods ask "When does SQLite checkpoint a WAL file?"
      ods ask "Debian 的软件源写在哪个文件里？"
      ods ask "Summarise these" --source notes/ -o summary.md

    Search, read, and write a short report with numbered sources.
    """
    if flags["source"]:
        question, flags["source"] = _with_wildcards(question, flags["source"])
    asked, source, after, config = " ".join(question), flags["source"], flags["after"], flags["config"]
    if not flags["quiet"]:
        if (flags["include"] or flags["exclude"]) and not (source or after):
            tell("Hint: --include and --exclude choose among the files of a folder that --source gives.", "yellow")
        if flags["search"] and source and not flags["web"]:
            tell("Hint: with --source, the web is searched only if you add --web.", "yellow")
        hint_at_unused_files(config, flags["skills_dir"])
        hint_at_files_named(asked, source)
        hint_at_piped_input(source)
    output = flags["output"]
    target = Target.checked(output, config, sources=source, runs=[after], question=asked) if output else None
    show_run(lambda agent, events: agent.ask(asked, after=after, plan=flags["plan"], on_event=events), flags, target)


def show_run(start: Callable[["Agent", "Listener"], "Result"], flags: options.Flags, target: Target | None) -> None:
    """Start a run with the agent that the flags describe, and show its progress and its result."""
    from ods_agent.agent import Agent
    from ods_agent.cli.follow_run import follow
    from ods_agent.cli.progress import user_prompt

    agent = Agent(flags["config"], ask_user=user_prompt(), **options.for_agent(flags))
    follow(
        lambda events: start(agent, events),
        as_json=flags["as_json"],
        output=target,
        config=flags["config"],
        skills_dir=flags["skills_dir"],
        quiet=flags["quiet"],
    )


def _with_wildcards(words: list[str], sources: list[str]) -> tuple[list[str], list[str]]:
    """A shell turns `--source *.md` into one source and more words of the question."""
    paths = [word for word in words if re.search(r"\w[./\\]", word) and os.path.lexists(word)]
    paths = paths if len(paths) < len(words) else []
    return [word for word in words if word not in paths], options.with_wildcards_expanded(sources) + paths
