"""The lines of a conversation: typed, with editing and history, or piped."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ods_agent.cli.conversation import COMMANDS
from ods_agent.cli.output import tell
from ods_agent.core.config import load_settings
from ods_agent.core.config.settings import user_folder
from ods_agent.core.safe_files import private_file, private_folder


def piped_lines() -> Iterator[str]:
    for line in sys.stdin.buffer if sys.stdin else ():
        yield line.decode("utf-8-sig", errors="replace")


def typed_lines(config: Path | None) -> Iterator[str]:
    """Until Ctrl-D. Ctrl-C only clears the line."""
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import WordCompleter
    from prompt_toolkit.history import FileHistory
    from prompt_toolkit.output import create_output

    settings, path = load_settings(config), user_folder("data") / "chat-history"

    class History(FileHistory):
        def store_string(self, string: str) -> None:
            with suppress(OSError):
                private_folder(path.parent)
                private_file(path)
                super().store_string(settings.redactor.text(string))

    session: PromptSession[str] = PromptSession(
        history=History(path) if settings.memory.enabled else None,
        completer=WordCompleter([usage.split()[0] for usage in COMMANDS], sentence=True),
        complete_while_typing=False,
        output=create_output(sys.stderr),  # standard output is for results
    )
    tell("Ask a question. /help lists the commands, and Ctrl-D leaves.", "dim")
    while True:
        try:
            yield session.prompt("ods> ")
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
