"""ods skill list, show, docs and stats"""

from ods_agent.cli.options import Config, Json, SkillsDirs
from ods_agent.cli.output import FAILED, print_json, print_markdown, print_table, print_text, tell
from ods_agent.cli.skill.loading import SkillName, load_skills
from ods_agent.core.text import printable, shorten


def list_skills(as_json: Json = False, skills_dir: SkillsDirs = None, config: Config = None) -> None:
    """\b
    Example:
      ods skill list --skills-dir skills

    List the skills. Fields in brackets are optional.
    """
    from ods_agent.cli.skill.manual import entries

    context = load_skills(config, skills_dir)
    skills = entries(context)
    if as_json:
        print_json(skills)
    else:
        rows = [(skill.name, shorten(skill.signature, 30), shorten(skill.description, 200)) for skill in skills]
        print_table(["Skill", "Fields", "What it does"], rows)


def show(name: SkillName, as_json: Json = False, skills_dir: SkillsDirs = None, config: Config = None) -> None:
    """\b
    Example:
      ods skill show fetch_page

    Show what a skill does and the fields it takes. With --json, its whole schema too.
    """
    from ods_agent.cli.skill.manual import HEADER, entry_for

    context = load_skills(config, skills_dir)
    skill = entry_for(name, context)
    if as_json:
        print_json(skill)
    else:
        print_text(printable("\n".join([f"{skill.name}: {skill.description}", *skill.needs, f"Usage: {skill.usage}"])))
        if skill.fields:
            print_text()
            print_table(HEADER, [field.row for field in skill.fields])
    if skill.input_schema is None:
        raise SystemExit(FAILED)


def docs(as_json: Json = False, skills_dir: SkillsDirs = None, config: Config = None) -> None:
    """\b
    Example:
      ods skill docs --skills-dir skills > skills.md

    Print Markdown that describes every skill.
    """
    from ods_agent.cli.skill.manual import entries, markdown

    context = load_skills(config, skills_dir)
    text = markdown(entries(context))
    if as_json:
        print_json({"markdown": text})
    else:
        print_markdown(text)


def stats(as_json: Json = False, skills_dir: SkillsDirs = None, config: Config = None) -> None:
    """\b
    Example:
      ods skill stats --json

    Show how often each skill was called, how often it succeeded, and percentiles of how long it took.
    """
    from ods_agent.skills.hooks import Metrics

    load_skills(config, skills_dir)
    found = Metrics().stats()
    if as_json:
        print_json(found)
    elif not found:
        tell("No skill has been called yet. To see what there is: ods skill list")
    else:
        rows = []
        for one in found:
            durations = (f"{seconds * 1000:,.1f}" for seconds in (one.p50_seconds, one.p95_seconds, one.p99_seconds))
            rows.append((one.skill, one.calls, f"{one.success_rate:.1%}", *durations))
        print_table(["Skill", "Calls", "Success", "p50 ms", "p95 ms", "p99 ms"], rows)
