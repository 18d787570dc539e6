"""`ods` itself: the list of its commands, and telling `ods QUESTION` from a mistyped one."""

from difflib import get_close_matches
from os.path import commonprefix
from typing import Any

from typer import Context
from typer.core import TyperGroup

from ods_agent.core.text import command_line, shorten

_FEWEST_WORDS = 3  # without quotes. Fewer look like a command, such as `ods status` or `ods cache clear`


class AskByDefault(TyperGroup):
    """A doubtful case is refused, since a run costs."""

    def __init__(self, **attributes: Any) -> None:
        super().__init__(**attributes)
        _sum_up(self)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [] if not args or args[0] in self.commands else self._words_among(args)
        if words and words[0] not in self.commands and not words[0].startswith("-"):
            meant = self._command_meant(words)
            if ctx.resilient_parsing or (not meant and _reads_as_a_question(words)):
                args = ["ask", *args]  # while completing, the question may be half typed
            else:
                hint = f" Did you mean {meant}?" if meant else ""
                asking = command_line(["ods", "ask", shorten(" ".join(words), 60)])
                ctx.fail(f"No such command {words[0]!r}.{hint}\nIf it is a question: {asking}")
        elif ctx.resilient_parsing and not words and args[:1] not in ([], ["--config"]) and args[0].startswith("-"):
            args = ["ask", *args]  # to complete an option's value before the question is typed
        return super().parse_args(ctx, args)

    def _words_among(self, args: list[str]) -> list[str]:
        """What is left once `ask` has taken its options and their values."""
        ask = self.commands["ask"]
        parser = ask.make_parser(Context(ask, resilient_parsing=True, ignore_unknown_options=True))
        values, rest, _ = parser.parse_args(list(args))
        return list(values.get("question") or rest)

    def _command_meant(self, words: list[str]) -> str:
        from ods_agent.language.locales.english import STOP_WORDS

        first, following = words[0].lower(), words[1:]
        if first in STOP_WORDS and len(words) >= _FEWEST_WORDS:  # "what" is one slip from "chat"
            return ""
        inner = {name: list(group.commands) for name, group in self.commands.items() if isinstance(group, TyperGroup)}
        paths = [f"{name} {below}" for name in inner for below in inner[name] if first in (below, f"{name} {below}")]
        near = [name for name in self.commands if _one_slip_apart(first, name)]
        for name in get_close_matches(first, self.commands) if " " not in first else []:
            if len(words) < _FEWEST_WORDS or following[0] in inner.get(name, []):
                near.append(name)
        return " or ".join(map(repr, [*near[:1], *paths]))


def _sum_up(group: TyperGroup) -> None:
    """Help starts with examples, so the line that sums a command up is taken from the paragraph after them."""
    for command in group.commands.values():
        prose = [part for part in (command.help or "").split("\n\n") if not part.lstrip().startswith("\b")]
        command.short_help = " ".join("".join(prose[:1]).split()).partition(". ")[0].rstrip(".") + "."
        if isinstance(command, TyperGroup):
            _sum_up(command)


def _reads_as_a_question(words: list[str]) -> bool:
    return len(words[0].split()) > 1 or len(words) >= _FEWEST_WORDS or not "".join(words).isascii()


def _one_slip_apart(typed: str, name: str) -> bool:
    """At most one letter is wrong, missing or extra, or two are swapped."""
    for _ in ("from the start", "from the end"):
        same = len(commonprefix([typed, name]))  # noqa: RUF071 (these are not paths)
        typed, name = typed[same:][::-1], name[same:][::-1]
    return max(len(typed), len(name)) <= 1 or (len(typed) == 2 and typed == name[::-1])
