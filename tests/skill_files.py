"""Skills written to a folder, as a user would."""

import json
from pathlib import Path
from textwrap import indent

HEAD = """\
from pathlib import Path
from pydantic import BaseModel
from ods_agent import OdsError, Skill

class Input(BaseModel):
    text: str = ""
    count: int = 0
    password: str = ""
"""


def write_skill(name, body="return args.text", *, file=None, **members):
    """Into ./extra. Each run of it adds its name to the list that `calls` gives."""
    members = {"name": name, "description": f"Handle {name}.", **members}
    lines = [f"{key} = {value!r}" for key, value in members.items()]
    lines += ["input_model = Input", "def run(self, args, context):"]
    lines += ["    with open('calls.txt', 'a') as log: log.write(self.name + ' ')", indent(body, "    ")]
    path = Path("extra", file or f"{name}.py").resolve()
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"{HEAD}\nclass Made(Skill):\n" + indent("\n".join(lines), "    "), encoding="utf-8")
    return path


def calls():
    return Path("calls.txt").read_text().split() if Path("calls.txt").exists() else []


def audit_log():
    return [json.loads(line) for line in Path("home/audit.jsonl").read_text(encoding="utf-8").splitlines()]


def all_written():
    """The text of the logs and the run folders."""
    files = [*Path("home").glob("*.jsonl"), *Path("runs").rglob("*.*")]
    return "".join(path.read_text(encoding="utf-8") for path in files if path.is_file())
