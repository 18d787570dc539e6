"""ods runs export and view"""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from ods_agent.cli.options import Cite, Config, Json, RunName
from ods_agent.cli.output import print_json, print_text, results, tell
from ods_agent.cli.saving import ENDINGS, Target, format_of, rendered
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import printable

_TEXT_BROWSERS = {"www-browser", "sensible-browser", "links", "links2", "elinks", "lynx", "w3m"}


def export(
    run: RunName = "last",
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE", help=f"A {ENDINGS} file.")] = None,
    form: Annotated[
        Literal["html", "md", "json", "bib", "ris"] | None,
        typer.Option("--format", help="By default that of FILE, or md on standard output."),
    ] = None,
    cite: Cite = None,
    as_json: Json = False,
    config: Config = None,
) -> None:
    """\b
    Examples:
      ods runs export last -o report.docx
      ods runs export last -o report.html
      ods runs export last --format md --cite apa
      ods runs export last -o refs.bib

    Write a run's report as a Word file, a PDF, one self-contained page, Markdown or JSON,
    its tables as XLSX or CSV, or its cited sources as BibTeX or RIS.
    """
    from ods_agent.core.config import load_settings
    from ods_agent.runs.history import find_run

    folder = find_run(load_settings(config).runs_dir, run)
    cite = cite and load_settings(config, cite=cite).research.cite
    if not output:
        if as_json and form not in (None, "json"):
            raise OdsError(ErrorKind.INVALID_INPUT, f"--json and --format {form} cannot both be printed. Add -o FILE.")
        print_text(printable(str(rendered(folder, form or ("json" if as_json else "md"), cite))), end="")
        return
    if not (chosen := form or format_of(output)):
        message = f"Cannot tell a format from the name {output}. End it in {ENDINGS}, or give --format."
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    Target.checked(output, config, runs=[run], form=chosen).write(rendered(folder, chosen, cite), folder)
    if as_json:
        print_json({"run_id": folder.id, "path": output, "format": chosen})
    tell(f"Wrote {output}.")


def view(run: RunName = "last", as_json: Json = False, config: Config = None) -> None:
    """\b
    Example:
      ods runs view last

    Open a run in the browser: the report, the passage behind each citation, and the timeline.
    """
    import tempfile

    from ods_agent.core.config import load_settings
    from ods_agent.core.safe_files import write_whole
    from ods_agent.runs.history import find_run

    folder = find_run(load_settings(config).runs_dir, run)
    page, path = rendered(folder, "html"), folder.path.absolute() / "report.html"
    try:
        write_whole(path, page)
    except OSError:  # someone else's run, or a read-only copy
        write_whole(path := Path(tempfile.mkdtemp(prefix="ods-"), path.name), page)
    if as_json:
        print_json({"run_id": folder.id, "path": path, "format": "html"})
    else:
        print_text(str(path))
    if not _open_in_browser(path):
        tell("No browser could be started. Open that file in one.", "yellow")


def _open_in_browser(path: Path) -> bool:
    import webbrowser

    try:
        browser = webbrowser.get()
        in_terminal = sys.stdin and sys.stdin.isatty() and results().isatty()
        if not in_terminal and _TEXT_BROWSERS & {Path(word).name for word in browser.name.split()}:
            return False  # it would wait for keys that never come
        return browser.open(path.as_uri())
    except webbrowser.Error:
        return False
