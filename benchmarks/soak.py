"""Seeded runs under random faults from search, pages and the model, on loopback. See docs/measurements.md.

python benchmarks/soak.py [--runs 200] [--first SEED] [--keep FOLDER] [--prove]
"""

import argparse
import importlib
import json
import multiprocessing
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from soak_faults import ECHO, KEYS, Faults, Model, Web, fence

from ods_agent import Agent
from ods_agent.core.errors import OdsError

DEADLINE = 60  # seconds for a seed, with its replay and resume
COMMAND_EVERY = 10
UNSTOPPABLE = ("model: spoilt", "model: wayward", "model: gzip bomb", "model: reasoning", "model: cut off")
FENCED_COMMAND = (
    f"import runpy, sys; sys.path.append({str(Path(__file__).resolve().parent)!r}); import soak_faults; "
    "sys.addaudithook(soak_faults.fence); runpy.run_module('ods_agent', run_name='__main__')"
)
EXIT_STATUS = {"answered": 0, "partial": 0, "failed": 1, "no_evidence": 3, "withheld": 4}
FAULT_RATES = {"search": [0.1, 0.4, 0.8], "pages": [0.3, 0.6, 0.9], "model": [0.3, 0.6, 0.9]}
QUESTIONS = [
    *("How tall is the Larkspur lighthouse?", "When should quince trees be pruned?", "Tell me about Larkspur"),
    *("青岚大桥全长多少米？", "冲泡云栖绿茶用多少度的水？", "介绍一下青岚大桥", "比较青岚大桥和云栖绿茶"),
    *("Compare the Larkspur lighthouse and the Larkspur ferry", "Latest news on the Larkspur ferry"),
    *("How long is the ferry crossing, and when was the lighthouse first lit?", "Summarise the Larkspur pages"),
    *("Who won the zither prize?", "hello", "谢谢", "Larkspur [/bold] <b>lighthouse</b>\nheight? site:127.0.0.1"),
    f"Why does the Larkspur ferry refuse {KEYS['ODS_MODEL__API_KEY']}?",
    "I am planning a long trip along the coast. " * 35 + "How tall is the Larkspur lighthouse?",
]
OPTIONS = {
    "depth": ["quick", "deep"],
    "strict": [True],
    "no_review": [True],
    "recall": [True],
    "max_rounds": [1, 3],
    "max_seconds": [0.05, 1, 3],
    "max_tokens": [50, 1500, 4000],
    "max_cost": [0.0001, 0.01],
    "lang": ["en", "zh"],
    "since": ["7d", "2020"],
    "site": ["127.0.0.1"],
}
SETTINGS = {
    "ODS_NEURAL__ENABLED": "false",
    "ODS_FETCH__ALLOW_NETWORKS": "127.0.0.1/32",
    "ODS_FETCH__TIMEOUT": "1.5",
    "ODS_SEARCH__TIMEOUT": "1.5",
    "ODS_MODEL__TIMEOUT": "1.5",
    "ODS_MODEL__INPUT_PRICE": "1",
    "ODS_MODEL__OUTPUT_PRICE": "2",
    "NO_PROXY": "127.0.0.1",
}
# A key that was cut short, escaped or put in lower case is still found by its pieces.
KEY_PIECES = re.compile("|".join(p for key in KEYS.values() for p in re.findall(r"[^\W_]{6,8}", key)).encode(), re.I)
CRASH = re.compile(
    rb'Traceback \(most recent|"(?:kind|error|stop_reason)": ?"internal"|A bug in ods|Tried to leave the soak'
)


class InProcess:
    def __init__(self):
        self.agent = Agent()

    def __call__(self, action, subject, **options):
        result = getattr(self.agent, action)(subject, on_event=lambda event: print(ascii(event)), **options)
        print(result.model_dump_json())
        return result.model_dump(mode="json"), None


def by_command(action, subject, **options):
    words = [action, subject] if action == "ask" else ["runs", action, subject]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        words += [flag] if value is True else [f"{flag}={v}" for v in (value if isinstance(value, list) else [value])]
    command = [sys.executable, "-c", FENCED_COMMAND, *words, "--json"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, timeout=DEADLINE / 2)
    print(done.stdout.decode())
    if not done.stdout:
        raise OdsError("unreadable", f"ods {action} printed no result, and its exit status was {done.returncode}.")
    return json.loads(done.stdout), done.returncode


def choose_options(dice, web):
    options = {name: dice.choice(values) for name, values in OPTIONS.items() if dice.random() < 0.13}
    if dice.random() < 0.2:
        notes = Path("../notes").resolve()
        notes.mkdir()
        (notes / "trip.md").write_text(f"# Larkspur\n\nThe Larkspur lighthouse has 212 steps.\n\nKeys: {ECHO}\n")
        (notes / "桥.txt").write_bytes("青岚大桥全长1860米，于2009年建成通车。".encode("gbk"))
        (notes / "torn.pdf").write_bytes(b"%PDF-1.7\n" + dice.randbytes(500))
        options["source"] = dice.sample([str(notes), f"{web.url}/lighthouse", f"{web.url}/bridge"], dice.randint(1, 2))
        options |= {"web": True} if dice.random() < 0.5 else {}
    return options


def play(seed, sabotage):
    """One seed: a question, a resume on mended servers if it failed, and at times a follow-up."""
    dice = random.Random(seed)
    rates = {} if sabotage else {party: dice.choice(chances) for party, chances in FAULT_RATES.items()}
    problems, ends = [], []
    with Web() as web, Model() as model:
        faults = Faults(seed, rates, web, model)
        if not sabotage and dice.random() < 0.12:
            faults.down = {dice.choice(["pages", "model"])}
        os.environ.update(faults.environment)
        os.environ["ODS_SEARCH__PROVIDERS"] = ",".join(dice.sample(["searxng", "tavily", "bocha"], dice.randint(1, 2)))
        os.environ.update({"ODS_MODEL__NAME": "scripted"} if dice.random() < 0.75 else {})

        def run(action, subject, **options):
            ods = by_command if seed % COMMAND_EVERY == 0 else InProcess()
            outages = faults.dealt.copy()
            result, exit_status = ods(action, subject, **options)
            problems.extend(check_outage(result, faults.dealt - outages))
            problems.extend(check_spending(result, options, faults.dealt - outages))
            if sabotage:
                SABOTAGE[sabotage](Path(result["run_dir"]))
            ends.append(f"{action}: {result['status']}")
            problems.extend([*check_status(result, exit_status), *check_replay(ods, result)])
            return result

        result = run("ask", dice.choice(QUESTIONS), **choose_options(dice, web))
        if result["status"] == "failed":
            faults.rates, faults.down = {}, set()
            result = run("resume", result["run_id"])
            faults.rates = rates
            if result["status"] == "failed":
                problems.append(("resume", result["error"]))
        if result["status"] != "failed" and dice.random() < 0.15:
            run("ask", dice.choice(["And when was it first lit?", "它是哪一年建成的？"]), after=result["run_id"])
    return {"problems": problems, "ends": ends, "faults": faults.dealt}


def check_status(result, exit_status):
    folder = Path(result["run_dir"])
    said = [json.loads((folder / name).read_bytes())["status"] for name in ("run.json", "report.json")]
    said.append(json.loads((folder / "events.jsonl").read_bytes().splitlines()[-1]).get("status"))
    if set(said) != {result["status"]} or exit_status not in (None, EXIT_STATUS[result["status"]]):
        yield "status", f"the result is {result['status']}, the folder says {said}, the exit status is {exit_status}"
    if not result["report"].strip() or (folder / "report.md").read_bytes().decode() != result["report"]:
        yield "status", "report.md is empty, or is not the result's report"


def check_outage(result, dealt):
    """A run that met nothing but 429s from the model, or read no page for them, must say so."""
    read = any(not source["snippet_only"] for source in result["sources"])
    out = dealt["model: outage"] or (dealt["pages: outage"] and not read)
    cut_short = result["status"] == "failed" or result["stop_reason"] == "max_seconds"
    if out and not (result["degraded"] or cut_short):
        yield "outage", f"{result['status']} ({result['stop_reason']}), and not degraded"


def check_spending(result, options, dealt):
    """Broken and endless streams count too. A server that ignores the limit in one body cannot be stopped."""
    usage = result["usage"]
    if usage["model_calls"] < sum(count for name, count in dealt.items() if name.endswith(" stream")):
        yield "spending", "a broken stream was not counted"
    if not any(name.startswith(UNSTOPPABLE) for name in dealt):
        tokens, margin = usage["input_tokens"] + usage["output_tokens"], 100  # the last piece of a stream
        if tokens > options.get("max_tokens", tokens) + margin:
            yield "spending", f"{tokens} tokens"
        if (usage["cost_usd"] or 0) > options.get("max_cost", 1e9) + margin * 2e-6:
            yield "spending", f"${usage['cost_usd']}"


def check_replay(ods, result):
    try:
        if ods("replay", result["run_id"])[0]["report"] != result["report"]:
            yield "replay", "it gave another report"
    except OdsError as error:
        yield "replay", error.message


def check_files(work):
    """Everything that ods wrote: the runs, its home, and its output."""
    for path in sorted(filter(Path.is_file, work.rglob("*"))):
        data, name = path.read_bytes(), path.relative_to(work)
        if found := CRASH.search(data):
            yield "crash", f"{name}: {data[found.start() :][:200]}"
        if found := KEY_PIECES.search(data):
            yield "key", f"{name}: {data[max(0, found.start() - 40) : found.end()]}"
        try:
            parse(path, data)
        except (ValueError, sqlite3.Error) as error:
            yield "parse", f"{name}: {error}"


def parse(path, data):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    if data.startswith(b"SQLite format"):
        with closing(sqlite3.connect(path)) as database:
            if database.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                raise ValueError("the database is damaged")
    elif path.suffix in (".json", ".jsonl"):
        for document in data.splitlines() if path.suffix == ".jsonl" else [data]:
            json.loads(document.decode(), parse_constant=refuse)
    elif "runs" in path.parts[-4:]:
        data.decode()


def child(seed, folder, sabotage):
    os.chdir(folder / "work")
    with Path("output.txt").open("ab") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    for name in [name for name in os.environ if re.match(r"(?i)ODS_|OPENAI_|.*_PROXY$", name)]:
        del os.environ[name]
    os.environ.update(SETTINGS, ODS_HOME=str(folder / "work/home"))
    sys.addaudithook(fence)
    (folder / "outcome.json").write_text(json.dumps(play(seed, sabotage)))


def soak(seed, folder, sabotage=None, deadline=DEADLINE):
    """Play a seed in a process of its own, so that a hang can be ended and all its output is seen."""
    (folder / "work").mkdir(parents=True)
    process = multiprocessing.get_context("fork").Process(target=child, args=(seed, folder, sabotage))
    began = time.monotonic()
    process.start()
    process.join(deadline)
    outcome = {"problems": [], "ends": [], "faults": {}}
    if process.is_alive():
        process.kill()
        process.join()
        outcome["problems"].append(("deadline", f"no end in {deadline} s"))
    elif process.exitcode:
        outcome["problems"].append(("crash", f"the process ended with {process.exitcode}"))
    else:
        outcome = json.loads((folder / "outcome.json").read_text())
    outcome["problems"] += check_files(folder / "work")
    return outcome | {"seconds": time.monotonic() - began}


def edit(path, old, new):
    path.write_bytes(re.sub(old, new, path.read_bytes(), count=1))


SABOTAGE = {
    "crash": lambda run: edit(min(run.glob("steps/*")), b'"error": null', b'"error": {"kind": "internal"}'),
    "deadline": lambda run: time.sleep(DEADLINE),
    "parse": lambda run: (run / "outline.json").write_text("{"),
    "status": lambda run: edit(run / "run.json", rb'"status": "\w+"', b'"status": "withheld"'),
    "replay": lambda run: edit(run / "report.json", b'"report": "', b'"report": "Not '),
    "key": lambda run: (run.parents[1] / "home/stray").write_text(ECHO[:20].lower()),
}


def prove(root):
    """Damage a run that has no faults in one way for each check, which must then fail."""
    missed = 0
    for check in SABOTAGE:
        problems = soak(1, root / check, check, deadline=3 if check == "deadline" else DEADLINE)["problems"]
        caught = [detail for name, detail in problems if name == check]
        print(f"{check}: {'caught: ' + caught[0][:100] if caught else 'MISSED'}", flush=True)
        missed += not caught
    return missed


def soak_all(root, seeds):
    ends, faults, failed, slowest, began = Counter(), Counter(), 0, 0, time.monotonic()
    for seed in seeds:
        outcome = soak(seed, root / str(seed))
        ends.update(outcome["ends"])
        faults.update(outcome["faults"])
        failed, slowest = failed + bool(outcome["problems"]), max(slowest, outcome["seconds"])
        for check, detail in dict(reversed(outcome["problems"])).items():
            print(f"seed {seed}, {check}: {detail}", flush=True)
    print(", ".join(f"{end} {count}" for end, count in sorted(ends.items())))
    print(f"{faults.total()} faults of {len(faults)} kinds; {time.monotonic() - began:.0f} s, slowest {slowest:.1f} s")
    print(f"{len(seeds) - failed} of {len(seeds)} seeds passed")
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=200, help="how many seeds")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave every seed's files")
    parser.add_argument("--prove", action="store_true", help="show that each check can fail")
    arguments = parser.parse_args()
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists; name a new folder")
    for module in ("httpx2", "httpcore2", "trafilatura", "pypdfium2"):  # once, rather than in every process
        importlib.import_module(module)
    root = (arguments.keep or Path(tempfile.mkdtemp(prefix="ods-soak-"))).resolve()
    seeds = range(arguments.first, arguments.first + arguments.runs)
    failed = prove(root) if arguments.prove else soak_all(root, seeds)
    if failed or arguments.keep:
        print(f"The files are in {root}")
    else:
        shutil.rmtree(root)
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
