"""Measure the check and repair of drafts: planted errors that go, and right claims that are left alone.

    python benchmarks/repair.py [--misses]                         # with the recorded replies
    python benchmarks/repair.py --record BASE_URL MODEL [--misses]   # ask this model for any that are not recorded

Each case in benchmarks/repair/ has sources, a right draft and five errors to plant in it. The real pipeline runs on the
right draft and on the wrong one. Only the judge's and the reviser's replies are a model's. A reply is filed under the
claims that it is about, so delete replies.jsonl to measure a new prompt or another model.
"""

import argparse
import hashlib
import json
import os
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import requests

from ods_agent import Agent, Result
from ods_agent.core.threads import side_by_side

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import Model, Request, Response, kind_of, prompt_of, refusal

CASES = Path(__file__).with_suffix("")
REPLIES = CASES / "replies.jsonl"
MARKED = ("unchecked", "unsupported")


class Replies:
    def __init__(self, base_url: str | None, name: str | None) -> None:
        self.base_url, self.name, self.missing = base_url, name, 0
        lines = REPLIES.read_text("utf-8").splitlines() if REPLIES.exists() else []
        self.recorded = {row["key"]: row["reply"] for row in map(json.loads, lines)}

    def __call__(self, request: Request) -> str | Response:
        claims = re.findall(r"(?s)<claim id=.*?</claim>", prompt_of(request))
        key = f"{kind_of(request)}-{hashlib.sha256(''.join(claims).encode()).hexdigest()[:12]}"
        if key not in self.recorded and self.base_url:
            body = {"model": self.name, "messages": request.json["messages"]}
            headers = {"Authorization": f"Bearer {os.environ.get('OPENAI_API_KEY', 'none')}"}
            reply = requests.post(f"{self.base_url}/chat/completions", json=body, headers=headers, timeout=1800)
            self.recorded[key] = reply.json()["choices"][0]["message"]["content"]
            with REPLIES.open("a", encoding="utf-8") as file:
                file.write(json.dumps({"key": key, "reply": self.recorded[key]}, ensure_ascii=False) + "\n")
        self.missing += key not in self.recorded
        return self.recorded.get(key) or refusal(400, "No reply is recorded.")


def ask(case: Path, draft: str, replies: Replies) -> Result:
    with Model() as model:
        model.defaults |= {"text": draft, "JudgeReply": replies, "RevisionReply": replies}
        config = Path(os.environ["ODS_HOME"], f"{model.server_address[1]}.toml")
        settings = f'name = "scripted"\nbase_url = "{model.base_url}"\ncontext_tokens = 128000\ntimeout = 1800'
        config.write_text(f"[model]\n{settings}\n", encoding="utf-8")
        agent = Agent(config, source=[str(path) for path in sorted((case / "sources").iterdir())])
        return agent.ask(json.loads((case / "case.json").read_text("utf-8"))["question"])


def measure(case: Path, replies: Replies) -> tuple[Counter[str], list[str]]:
    right = wrong = (case / "draft.md").read_text("utf-8")
    errors = json.loads((case / "case.json").read_text("utf-8"))["errors"]
    for error in errors:
        wrong = wrong.replace(error["right"], error["wrong"])
    clean, planted = side_by_side(lambda draft: ask(case, draft, replies), [right, wrong])
    counts, misses = Counter(errors=len(errors), claims=len(clean.claims)), []
    for error in errors:
        if error["wrong"] not in planted.report.replace("\\", ""):
            counts["gone"] += 1
            continue
        is_marked = any(error["wrong"] in claim.text and claim.state in MARKED for claim in planted.claims)
        counts["marked" if is_marked else "unmarked"] += 1
        misses.append(f"{case.name}: still there, {'marked' if is_marked else 'unmarked'}: {error['wrong']}")
    for claim in clean.claims:
        if claim.was or claim.state in MARKED:
            counts["altered" if claim.was or claim.removed else claim.state] += 1
            misses.append(f"{case.name}: right, but {claim.state}: {claim.was or ''} → {claim.text} ({claim.reason})")
    code = re.findall(r"(?s)```\w*\n(.*?)```", right)
    counts["code"] = len(code)
    counts["code kept"] = sum("".join(block.split()) in "".join(clean.report.split()) for block in code)
    return counts, misses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--record", nargs=2, metavar=("BASE_URL", "MODEL"), default=(None, None))
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    replies = Replies(*arguments.record)
    for variable in [variable for variable in os.environ if variable.startswith("ODS_")]:
        del os.environ[variable]
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(ODS_HOME=home, ODS_RUNS_DIR=f"{home}/runs")
        cases = sorted(path.parent for path in CASES.glob("*/case.json"))
        measured = side_by_side(lambda case: measure(case, replies), cases)
    total = sum((counts for counts, _ in measured), Counter())
    if arguments.misses:
        print(*(miss for _, misses in measured for miss in misses), sep="\n")
    print("Of {errors} planted errors: {gone} gone, {marked} marked, {unmarked} there with no mark".format_map(total))
    print("Of {claims} right claims: {unsupported} warned, {unchecked} unchecked, {altered} altered".format_map(total))
    print("Of {code} right code blocks: {code kept} kept as written".format_map(total))
    if replies.missing:
        raise SystemExit(f"{replies.missing} replies are not recorded, so these figures do not hold. Use --record.")


if __name__ == "__main__":
    main()
