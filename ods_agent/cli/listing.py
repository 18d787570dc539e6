"""The list of commands in a group's help."""

from typing import Any

from typer.core import TyperGroup


class Listing(TyperGroup):
    """Help starts with examples, so the line that sums a command up is taken from the paragraph after them."""

    def __init__(self, **attributes: Any) -> None:
        super().__init__(**attributes)
        _sum_up(self)


def _sum_up(group: TyperGroup) -> None:
    for command in group.commands.values():
        prose = [part for part in (command.help or "").split("\n\n") if not part.lstrip().startswith("\b")]
        command.short_help = " ".join("".join(prose[:1]).split()).partition(". ")[0].rstrip(".") + "."
        if isinstance(command, TyperGroup):
            _sum_up(command)
