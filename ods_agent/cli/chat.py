"""ods chat"""

import sys
from typing import Unpack

import typer

from ods_agent.cli import options
from ods_agent.cli.hints import hint_at_unused_files
from ods_agent.core.errors import ErrorKind, OdsError


@options.of_ask()
def chat(**flags: Unpack[options.Flags]) -> None:
    """\b
    Examples:
      ods chat --source notes/
      ods chat --after last
      ods chat --json < questions.txt

    Ask one question after another, each following on from the last. Type /help for the commands.
    """
    from ods_agent.agent import Agent
    from ods_agent.cli.conversation import Conversation, piped_lines, typed_lines
    from ods_agent.cli.progress import user_prompt

    if "-" in (flags["source"] or []):
        raise OdsError(ErrorKind.INVALID_INPUT, "chat reads its questions from standard input. Give --source a file.")
    hint_at_unused_files(flags["config"], flags["skills_dir"])
    flags["source"] = flags["source"] and options.with_wildcards_expanded(flags["source"])
    agent = Agent(flags["config"], ask_user=user_prompt(), **options.for_agent(flags))
    in_terminal = bool(sys.stdin and sys.stdin.isatty())
    conversation = Conversation(agent, flags, in_terminal=in_terminal)
    raise typer.Exit(conversation.hold(typed_lines(flags["config"]) if in_terminal else piped_lines()))
