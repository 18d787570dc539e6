"""A thread of ordinary runs, each after the last, the commands between them, and reading both from the user."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ods_agent.agent import Agent
from ods_agent.cli.follow_run import run_with_progress, show_result
from ods_agent.cli.options import Flags
from ods_agent.cli.output import FAILED, INTERRUPTED, complain, console, print_json, tell
from ods_agent.cli.saving import Target
from ods_agent.core.config import load_settings
from ods_agent.core.config.settings import user_folder
from ods_agent.core.errors import ErrorKind, OdsError, did_you_mean
from ods_agent.core.records import Result
from ods_agent.core.safe_files import private_file, private_folder
from ods_agent.core.text import printable
from ods_agent.evidence.places import say_place
from ods_agent.runs.folder import RunFolder

COMMANDS = {
    "/sources": "List what the last answer read",
    "/open N": "Show the passages behind citation N",
    "/deep [QUESTION]": "Research a question in depth, or else the last one",
    "/save FILE": "Save the last report as .md, .html, .docx, .pdf, .json, .xlsx, .csv, .bib or .ris",
    "/new": "Start a new thread",
    "/help": "Show this list",
    "/quit": "Leave",
}
_COMMAND = re.compile(r"(/[A-Za-z]+)(?:\s+(.*))?")  # a path such as /etc/fstab opens a question


class Conversation:
    def __init__(self, agent: Agent, flags: Flags, *, in_terminal: bool) -> None:
        self._agent, self._flags, self._in_terminal = agent, flags, in_terminal
        self._last: Result | None = None
        self._status = 0
        self._began_after: str | None = None
        if flags["after"]:
            folder = agent.find(flags["after"])
            self._began_after = str(folder.path)
            folder.finished_info()  # or it says how to finish it
            self._last = folder.result()
            tell(f"Going on from: {self._last.question}", "dim")
        self._output = self._target(flags["output"], "-o") if flags["output"] else None

    def hold(self, lines: Iterable[str]) -> int:
        """The exit status. With nobody there to see it, a turn that failed is reported by that."""
        for line in filter(None, map(str.strip, lines)):
            command = _COMMAND.fullmatch(line)
            if command and command[1].lower() in ("/quit", "/exit"):
                break
            try:
                if command:
                    self._obey(command[1].lower(), command[2] or "")
                else:
                    self._ask(line)
            except OdsError as error:
                self._status = FAILED
                complain(error.message)
                if self._flags["as_json"] and not command:  # so that results and questions stay line for line
                    print_json({"status": "failed", "error": error.message}, one_line=True)
            except KeyboardInterrupt:
                self._status = INTERRUPTED
            if self._status == INTERRUPTED and not self._in_terminal:
                break
        return 0 if self._in_terminal else self._status

    def _ask(self, question: str, **options: Any) -> None:
        flags, after = self._flags, self._last.run_dir if self._last else None
        if self._output:
            self._output.check()
        result = run_with_progress(
            lambda on_event: self._agent.ask(question, after=after, plan=flags["plan"], on_event=on_event, **options),
            quiet=flags["quiet"],
        )
        if result.error:
            self._status = INTERRUPTED if result.stop_reason == "interrupted" else FAILED
        else:
            self._last = result
        if flags["as_json"]:
            print_json(result, one_line=True)
        show_result(result, printed=not flags["as_json"], output=self._output, quiet=flags["quiet"])

    def _obey(self, command: str, argument: str) -> None:
        match command:
            case "/sources":
                for source in self._answer().sources:
                    remarks = " (retracted)" * source.retracted + " (not cited)" * (not source.cited)
                    self._say(f"[{source.id}] {source.title}, {source.url}{remarks}")
            case "/open":
                self._open(argument.strip("[] "))
            case "/deep":
                understood = argument or RunFolder(Path(self._answer().run_dir)).outline().question
                self._ask(understood or self._answer().question, depth="deep")
            case "/save" if argument:
                path, result = Path(argument.strip("\"'")).expanduser(), self._answer()
                self._target(path, "/save").save(result)
                tell(f"Wrote {path}.")
            case "/save":
                raise OdsError(ErrorKind.INVALID_INPUT, "Name a file, as in: /save report.docx")
            case "/new":
                self._last = None
                tell("The next question starts a new thread.", "dim")
            case "/help":
                self._say("\n".join(f"{usage:<18}{meaning}" for usage, meaning in COMMANDS.items()))
            case _:
                hint = did_you_mean(command, (usage.split()[0] for usage in COMMANDS))
                raise OdsError(
                    ErrorKind.INVALID_INPUT, f"There is no command {command}.{hint} Type /help for the list."
                )

    def _open(self, number: str) -> None:
        result = self._answer()
        cited = {str(source.id): source for source in result.sources if source.cited}
        if number not in cited:
            message = f"Give the number of a citation: {', '.join(cited)}." if cited else "That answer cites nothing."
            raise OdsError(ErrorKind.INVALID_INPUT, message)
        source = cited[number]
        self._say(f"[{source.id}] {source.title}, {source.url}", "bold")
        passages: dict[str, str] = {}
        for claim in (claim for claim in result.claims if source.id in claim.sources):
            for passage in claim.passages_from(source.id):
                where = filter(None, [" › ".join(passage.headings), say_place("en", passage.place)])
                passages.setdefault(passage.text, ", ".join(where))
        for text, heading in passages.items():
            if not any(text in other for other in passages if other != text):
                self._say(f"\n{heading}".rstrip(" "), "dim")
                self._say(text)

    def _target(self, path: Path, flag: str) -> Target:
        runs = [self._began_after, self._last.run_dir if self._last else None]
        return Target.checked(path, self._flags["config"], sources=self._flags["source"], runs=runs, flag=flag)

    def _answer(self) -> Result:
        if not self._last:
            raise OdsError(ErrorKind.INVALID_INPUT, "There is no answer yet. Ask a question first.")
        return self._last

    def _say(self, text: str, style: str = "") -> None:
        """Under --json, standard output holds results and nothing else."""
        console(stderr=self._flags["as_json"]).print(printable(text), style=style, soft_wrap=True)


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
