"""ods runs search"""

from itertools import islice
from typing import Annotated

import typer

from ods_agent.cli.options import Config, Json
from ods_agent.cli.output import console, print_json, print_text, tell
from ods_agent.core.text import one_line, shorten

_NO_FOLDER = "(only in memory: search once in the folder where it was made, and its id will work anywhere)"


def search(
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="In any language.", show_default=False)],
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="How many to show; 0 for all.")] = 10,
    as_json: Json = False,
    config: Config = None,
) -> None:
    """\b
    Examples:
      ods runs search wal checkpoint
      ods runs search 软件源 -n 3

    Find runs by question and report, whichever folder they were made in. The best and newest come first.
    """
    from ods_agent.core.config import load_settings
    from ods_agent.runs.search import RunSearch

    runs = RunSearch(load_settings(config), lambda message: tell(f"warning: {message}", "yellow"))
    found = runs.matches(" ".join(words))
    shown = list(islice(found, limit or None))
    if as_json:
        print_json(shown)
        return
    for match in shown:
        head = f"{match.run_id}  {match.day}  {match.status}  {shorten(match.question, 100)}"
        console().print(head, style="bold", soft_wrap=True)
        if match.snippet:
            print_text(f"  {match.snippet}")
        console().print(f"  {one_line(match.run_dir or _NO_FOLDER)}\n", style="dim", soft_wrap=True)
    if not shown:
        tell("No run fits. Try fewer words, or search once in the folder where the run was made.")
    elif next(found, None):
        tell("More runs fit. -n 0 lists all.", "dim")
