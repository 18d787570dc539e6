"""Seeded runs under random faults and kills, on loopback. The exit status is 1 if any seed fails.

python benchmarks/soak.py [--runs 200] [--first SEED] [--jobs N] [--log FILE] [--keep FOLDER] [--prove [CHECK ...]]
"""

import argparse
import gc
import importlib
import json
import os
import pkgutil
import random
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path

from soak_checks import check_files
from soak_faults import FAMILIES, Model, Web, fence
from soak_jobs import JOBS
from soak_process import FORK
from soak_seed import STEPS, play, set_up

import ods_agent

TOTAL_EVERY = 25  # seeds
ENOUGH_SEEDS = 100  # for every step to be reached


def warm_up(root):
    """Import everything and do each job once, so that no seed pays for compiling patterns, schemas and prompts."""
    for module in pkgutil.walk_packages(ods_agent.__path__, "ods_agent."):
        if not module.name.endswith("__main__"):
            with suppress(ImportError):  # it needs an extra
                importlib.import_module(module.name)
    importlib.import_module("json_repair")  # only a faulty reply calls for it
    for job_class in dict.fromkeys(JOBS):
        with Web() as web, Model() as model:
            job = set_up(root / job_class.__name__, 0, job_class, random.Random(1), web, model).job
            job.errs = True
            ods_agent.Agent().replay(ods_agent.ask(job.question, **job.options).run_id)
    os.chdir(root.parent)
    shutil.rmtree(root)
    for thread in threading.enumerate():  # one that held a lock would leave it locked in every fork
        if thread is not threading.current_thread():
            thread.join(1)
    gc.collect()
    gc.freeze()  # or each fork would copy every page of memory that the collector visits
    gc.set_threshold(50_000, 20, 20)  # as the command does


def _child(seed, folder, plant):
    outcome = play(seed, folder, **(plant() or {}) if plant else {})
    outcome["problems"] += check_files(folder / "work")
    (folder / "outcome.json").write_text(json.dumps(outcome))


def outcomes_of(seeds, root, jobs, plant=None):
    """As they end. Each seed has a process of its own, which holds its servers."""
    waiting, running = list(reversed(seeds)), {}
    while waiting or running:
        while waiting and len(running) < jobs:
            seed = waiting.pop()
            shutil.rmtree(root / str(seed), ignore_errors=True)
            process = FORK.Process(target=_child, args=(seed, root / str(seed), plant))
            process.start()
            running[process.sentinel] = seed, process, time.monotonic()
        for sentinel in wait(running):
            seed, process, began = running.pop(sentinel)
            process.join()
            outcome = {"problems": [("crash", f"the seed's process ended with {process.exitcode}")], "met": []}
            if not process.exitcode:
                outcome = json.loads((root / str(seed) / "outcome.json").read_text())
            yield outcome | {"seed": seed, "seconds": round(time.monotonic() - began, 1)}


def soak(root, seeds, jobs, log, keep):
    """How many failed. Seeds that the log has are counted, and not played again."""
    logged = [json.loads(line) for line in log.read_text().splitlines()] if log and log.exists() else []
    outcomes = {outcome["seed"]: outcome for outcome in logged if outcome["seed"] in seeds}
    for outcome in outcomes.values():
        print_problems(outcome)
    began, left = time.monotonic(), [seed for seed in seeds if seed not in outcomes]
    for played, outcome in enumerate(outcomes_of(left, root, jobs), 1):
        outcomes[outcome["seed"]] = outcome
        print_problems(outcome)
        if log:
            with log.open("a") as lines:
                lines.write(json.dumps(outcome) + "\n")
        if not (keep or outcome["problems"]):
            shutil.rmtree(root / str(outcome["seed"]))
        if played % TOTAL_EVERY == 0 or played == len(left):
            failed, times = sum(bool(one["problems"]) for one in outcomes.values()), os.times()
            spent = f"{time.monotonic() - began:.0f} s, {(times.children_user + times.children_system) / played:.2f} s"
            print(f"{len(outcomes)} of {len(seeds)} seeds, {failed} failed; {spent} of CPU a seed", flush=True)
    return summarise(list(outcomes.values()))


def print_problems(outcome):
    for check, detail in dict(reversed(outcome["problems"])).items():
        print(f"seed {outcome['seed']}, {check}: {detail}", flush=True)


def summarise(outcomes):
    met, columns = Counter(name for outcome in outcomes for name in outcome["met"]), ["kill", *FAMILIES]
    print(f"\n{'Seeds':8}{'reached':>9}" + "".join(f"{column:>15}" for column in columns))
    for step in STEPS:
        print(f"{step:8}{met[f'reached {step}']:9}" + "".join(f"{met[f'{c} at {step}']:15}" for c in columns))
    for kind in ("fault: process", "fault: model", "fault: search", "fault: pages", "end"):
        counts = [f"{name.removeprefix(f'{kind}: ')} {met[name]}" for name in sorted(met) if name.startswith(kind)]
        print(f"\nSeeds by {kind}: {'; '.join(counts)}")
    failed = sum(bool(outcome["problems"]) for outcome in outcomes)
    slowest = max(outcome["seconds"] for outcome in outcomes)
    print(f"\n{len(outcomes) - failed} of {len(outcomes)} seeds passed; the slowest took {slowest} s")
    unreached = [step for step in STEPS if not met[f"reached {step}"]] if len(outcomes) >= ENOUGH_SEEDS else []
    if unreached:
        print(f"No seed reached {', '.join(unreached)}, so nothing was shown about that.")
    return failed + len(unreached)


def prove(root, seeds, jobs, checks):
    """Plant a fault in the product for each check, and play seeds until that check fails. How many never did."""
    from soak_plants import PLANTS

    missed = 0
    for check, plant in (pair for pair in PLANTS if pair[0] in checks or not checks):
        caught = None
        for start in range(0, len(seeds), jobs):
            for outcome in outcomes_of(seeds[start : start + jobs], root, jobs, plant):
                found = [f"seed {outcome['seed']}: {what[:90]}" for name, what in outcome["problems"] if name == check]
                caught = caught or next(iter(found), None)
            if caught:
                break
        print(
            f"{check} ({plant.__name__.replace('_', ' ')}): {f'caught by {caught}' if caught else 'MISSED'}", flush=True
        )
        missed += not caught
    return missed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=200, help="how many seeds")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--jobs", type=int, default=1, help="how many at a time; a seed waits for half of its time")
    parser.add_argument("--log", type=Path, help="a file of outcomes; the same command goes on where it stopped")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave every seed's files")
    parser.add_argument("--prove", nargs="*", metavar="CHECK", help="show that each check can fail, or these")
    arguments = parser.parse_args()
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists; name a new folder")
    if arguments.runs < 1 or arguments.jobs < 1:
        parser.error("--runs and --jobs must be at least 1")
    root = (arguments.keep or Path(tempfile.mkdtemp(prefix="ods-soak-"))).resolve()
    log = arguments.log and arguments.log.resolve()
    seeds = range(arguments.first, arguments.first + arguments.runs)
    sys.addaudithook(fence)  # every fork inherits it
    warm_up(root / "warm-up")
    if arguments.prove is not None:
        failed = prove(root, seeds, arguments.jobs, arguments.prove)
    else:
        failed = soak(root, seeds, arguments.jobs, log, arguments.keep)
    if failed or arguments.keep:
        print(f"The files are in {root}")
    else:
        shutil.rmtree(root)
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
