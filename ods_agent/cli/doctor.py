"""ods doctor"""

from typing import Annotated

import typer

from ods_agent.cli.hints import hint_at_unused_files
from ods_agent.cli.options import Config, Json, SkillsDirs
from ods_agent.cli.output import FAILED, WRONG_USAGE, print_json, print_text, tell


def doctor(
    timeout: Annotated[float, typer.Option(metavar="N", min=0.1, max=3600, help="Seconds for each check.")] = 30,
    as_json: Json = False,
    skills_dir: SkillsDirs = None,
    config: Config = None,
) -> None:
    """\b
    Examples:
      ods doctor
      ods doctor --config work.toml --json

    Try the settings, each search provider and each model. It makes one search with each provider and one short
    call to each model, and says how to mend what fails. The exit status is 0 only if all is well.
    """
    from ods_agent.cli.doctor_checks import check_up

    tell("Checking...", "dim")
    findings = check_up(config, skills_dir, timeout)
    well, settings_read = all(finding.ok for finding in findings), findings[0].ok
    if settings_read:
        hint_at_unused_files(config, skills_dir)
    if as_json:
        print_json({"ok": well, "checks": findings})
    else:
        width = max(len(finding.name) for finding in findings)
        for finding in findings:
            print_text(f"{'ok' if finding.ok else 'FAIL':4}  {finding.name:{width}}  {finding.message}")
    raise typer.Exit(0 if well else FAILED if settings_read else WRONG_USAGE)
