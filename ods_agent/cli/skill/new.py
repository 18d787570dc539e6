"""ods skill new"""

import keyword
import os
import re
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from ods_agent.cli.options import Config, Json
from ods_agent.cli.output import print_json, print_text
from ods_agent.cli.skill.loading import load_skills
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import command_line


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The skill's name.", show_default=False)],
    as_json: Json = False,
    skills_dir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write into this folder, not ./skills.")
    ] = None,
    config: Config = None,
) -> None:
    """\b
    Example:
      ods skill new greet

    Write a working skill and its test. No file is ever overwritten.
    """
    from ods_agent.skills.registry import registry_of

    if not re.fullmatch(r"[a-zA-Z][\w-]{0,63}", name, re.ASCII):
        message = "A name is a letter, then up to 63 letters, digits, _ or -. Try: ods skill new word_count"
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    folder, module = (skills_dir or Path("skills")).expanduser(), _module_for(name)
    paths = {"skill": folder / f"{module}.py", "test": folder / f"test_{module}.py"}
    for path in filter(os.path.lexists, paths.values()):
        raise OdsError(ErrorKind.INVALID_INPUT, f"{path} exists already. Choose another name.")
    context = load_skills(config, [folder] if skills_dir and folder.is_dir() else None)
    if name in registry_of(context).skills:
        raise OdsError(ErrorKind.INVALID_INPUT, f"There is a skill named {name} already. Choose another name.")
    _write(paths, name=name, module=module, Name=re.sub("[-_]", "", name.title()))
    if as_json:
        print_json({"name": name, **paths})
        return
    print_text(f"Wrote {paths['skill']} and {paths['test']}.")
    print_text(
        "Run it:  " + command_line(["ods", "skill", "run", name, "text=one two", "--skills-dir", folder.as_posix()])
    )
    print_text("Test it: " + command_line(["pytest", paths["test"].as_posix()]))


def _module_for(name: str) -> str:
    """The test imports the file, so it must hide no other module. And discovery passes over tests."""
    module = name.lower().replace("-", "_")
    awkward = keyword.iskeyword(module) or module.startswith(("test_", "conftest")) or find_spec(module)
    return f"skill_{module}" if awkward else module


def _write(paths: dict[str, Path], **names: str) -> None:
    from ods_agent.core.safe_files import write_whole
    from ods_agent.sources.local.overwriting import check_writable

    for kind, path in paths.items():
        template = (Path(__file__).parent / "templates" / f"{kind}.py.tmpl").read_text(encoding="utf-8")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            check_writable(path, {}, lambda _: "exists already", "--skills-dir")
            write_whole(path, Template(template).substitute(names), private=False)
        except OSError as error:
            message = f"Cannot write {path}: {error.strerror}. Give --skills-dir another folder."
            raise OdsError(ErrorKind.INVALID_INPUT, message) from None
