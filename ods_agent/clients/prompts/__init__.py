"""One template file a prompt. What stands above a line of `=====` is sent as instructions, the rest as material."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ods_agent.core.text import count_tokens

if TYPE_CHECKING:
    from jinja2 import Template


@dataclass(frozen=True)
class Prompt:
    name: str
    instructions: str
    material: str

    @property
    def tokens(self) -> int:
        return count_tokens(self.instructions) + count_tokens(self.material)

    def messages(self) -> list[dict[str, str]]:
        parts = {"system": self.instructions, "user": self.material}
        return [{"role": role, "content": content} for role, content in parts.items() if content]


def render(name: str, /, **values: Any) -> Prompt:
    instructions, material = (template.render(values).strip() for template in _templates(name))
    return Prompt(name, instructions, material)


def fitted(name: str, /, passages: Callable[[int], str], **values: Any) -> Callable[[int], Prompt]:
    """A prompt as a function of its room in tokens: `passages` fills whatever the rest of it leaves."""
    frame = render(name, passages="", **values).tokens
    return lambda room: render(name, passages=passages(room - frame), **values)


def compile_all() -> None:
    """For when there is time to spare."""
    for path in Path(__file__).parent.glob("*.md.j2"):
        _templates(path.name.removesuffix(".md.j2"))


@cache
def _templates(name: str) -> tuple["Template", "Template"]:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    source = Path(__file__).with_name(f"{name}.md.j2").read_text(encoding="utf-8")
    instructions, _, material = source.rpartition("\n=====\n")
    return environment.from_string(instructions), environment.from_string(material)
