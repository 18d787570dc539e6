"""ods init"""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ods_agent.cli.options import Json
from ods_agent.cli.output import print_json, print_text, tell
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import printable


def init(
    preset: Annotated[str | None, Option(metavar="NAME", help="The model's provider, such as ollama; or none.")] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="The model's name on its server.")] = None,
    base_url: Annotated[str | None, Option(metavar="URL", help="The model's address, if not the preset's.")] = None,
    search: Annotated[list[str] | None, Option(metavar="PROVIDER", help="Search with this. Repeatable.")] = None,
    searxng_url: Annotated[str | None, Option(metavar="URL", help="Your SearXNG server.")] = None,
    force: Annotated[bool, Option("--force", help="Replace the file if there is one.")] = False,
    as_json: Json = False,
    config: Annotated[Path | None, Option(metavar="FILE", help="Write here, not in your config folder.")] = None,
) -> None:
    """\b
    Examples:
      ods init
      ods init --preset ollama --model qwen3 --search ddgs
      ods init --preset none --search wikipedia --config work.toml

    Write a commented settings file. In a terminal it asks for what the flags leave open; elsewhere it takes the
    defaults. It never writes a key, but names the variable to set.
    """
    from ods_agent.cli.init_questions import Interview, still_to_do, to_toml
    from ods_agent.core.config.loading import config_path
    from ods_agent.core.safe_files import private_folder, write_whole
    from ods_agent.sources.local.overwriting import check_writable

    path, asking = config_path(config), bool(sys.stdin and sys.stdin.isatty())
    if path.exists() and not (force or (asking and typer.confirm(f"Replace {path}?", err=True))):
        raise OdsError(ErrorKind.INVALID_INPUT, f"{path} is left as it was. Edit it, or add --force to replace it.")
    if path.parent.exists():
        check_writable(path, {}, _unless_settings, "--config")
    interview = Interview(asking)
    interview.about_the_model(preset, model, base_url)
    interview.about_search(",".join(search or []), searxng_url)
    try:
        if not path.parent.exists():
            private_folder(path.parent)
        if path.exists() and not path.is_file():  # such as /dev/null
            path.write_text(to_toml(interview.settings), encoding="utf-8")
        else:
            write_whole(path.resolve(), to_toml(interview.settings))
    except OSError as error:
        message = f"Cannot write {path}: {error.strerror}. Give --config another path."
        raise OdsError(ErrorKind.INVALID_INPUT, message) from None
    steps = still_to_do(interview.settings)
    if as_json:
        print_json({"path": str(path), "to_do": steps})
    else:
        print_text(printable("\n".join([f"Wrote {path}.", *steps])))
    tell(f'Next: ods doctor --config "{path}"' if config else "Next: ods doctor")


def _unless_settings(file: Path) -> str | None:
    """--force replaces settings, however broken, but no file of another kind."""
    import tomllib

    if file.suffix.lower() != ".toml":
        try:
            tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except ValueError:
            return "is no settings file, so it is never replaced"
    return None
