"""What several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="Read settings from this file.")]
Question = Annotated[list[str], typer.Argument(metavar="QUESTION", help="In English or Chinese.", show_default=False)]
SkillsDirs = Annotated[
    list[Path] | None, typer.Option(metavar="DIR", help="Load the skills in this folder. Repeatable.")
]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="An id, the start of one, or 'last'.")]
ModelName = Annotated[str | None, typer.Option("--model", metavar="NAME", help="Use this model.")]
NoModel = Annotated[bool, typer.Option("--no-model", help="Use no model: plan by rule, and quote the sources.")]
Sources = Annotated[
    list[str] | None, typer.Option(metavar="PATH|URL", help="Read this file, folder or page, not the web. Repeatable.")
]


def group(help: str, *, add_completion: bool = False) -> typer.Typer:
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        add_completion=add_completion,
        rich_markup_mode=None,  # plain help takes half the time to start
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
