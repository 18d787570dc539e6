"""One seed of the soak: a job, its faults and kills, the resumes that these call for, and the checks."""

import json
import os
import random
import re
import signal
import time
from contextlib import suppress
from pathlib import Path

import soak_checks as checks
from soak_faults import FAMILIES, Faults, Model, Web
from soak_jobs import JOBS, Job
from soak_process import DEADLINE, Kill, by_agent, by_command, run_ods

SETTINGS = {
    "ODS_FETCH__ALLOW_NETWORKS": "127.0.0.1/32",
    "ODS_MODEL__INPUT_PRICE": str(checks.INPUT_PRICE),
    "ODS_MODEL__OUTPUT_PRICE": str(checks.OUTPUT_PRICE),
    # So that something is left to be opened.
    "ODS_RESEARCH__PAGES_PER_ROUND": "4",
    "ODS_RESEARCH__SOURCE_TOKENS": "2500",
    "NO_PROXY": "127.0.0.1",
}
_TIMEOUTS = dict.fromkeys(("ODS_FETCH__TIMEOUT", "ODS_SEARCH__TIMEOUT", "ODS_MODEL__TIMEOUT"), "1.5")
_OPTIONS = {
    "depth": ["quick", "deep"],
    "strict": [True],
    "no_review": [True],
    "recall": [True],
    "max_rounds": [1, 3],
    "lang": ["en", "zh"],
    "since": ["7d", "2020"],
    "site": ["127.0.0.1"],
}
# For each step of the table, the steps of the journal that do its work.
STEPS = {
    "plan": ("plan",),
    "search": ("search",),
    "page": ("fetch_page",),
    "papers": ("read_hit",),
    "open": (),
    "sql": ("query_table",),
    "each": ("ask_item", "read_item"),
    "write": ("write_section", "write"),
    "judge": ("judge",),
    "repair": ("revise",),
}


def set_up(folder, seed, job_class, dice, web, model):
    """Have this process, and so those that it forks, work in `folder` and know only the soak's servers."""
    (folder / "work").mkdir(parents=True)
    os.chdir(folder / "work")
    for name in [name for name in os.environ if re.match(r"(?i)ODS_|OPENAI_|OPENALEX_|.*_PROXY$", name)]:
        del os.environ[name]
    faults = Faults(seed, job_class(dice, web, model), web, model)
    providers = dice.sample(job_class.providers, dice.randint(1, min(2, len(job_class.providers))))
    os.environ.update(SETTINGS | faults.environment, ODS_SEARCH__PROVIDERS=",".join(providers))
    os.environ.update(ODS_HOME=str(Path("home").resolve()), ODS_MODEL__NAME="scripted")
    return faults


def play(seed, folder, deadline=DEADLINE):
    with Web() as web, Model() as model:
        dice = random.Random(seed)
        faults = set_up(folder, seed, dice.choice(JOBS), dice, web, model)
        with Path("output.txt").open("ab") as output:
            os.dup2(output.fileno(), 1)
            os.dup2(output.fileno(), 2)
        played = Seed(dice, faults, deadline)
        played.play()
    return {"problems": played.problems, "met": sorted(played.met)}


class Seed:
    """`met` names what it really came to: steps, faults, and faults at steps."""

    def __init__(self, dice, faults, deadline):
        self.dice, self.faults, self.job, self.deadline = dice, faults, faults.job, deadline
        self.way = dice.choice([by_agent, by_agent, by_command])
        self.aim = dice.choice(self.job.aims)
        self.problems, self.met = [], set()

    def play(self):
        dice, undisturbed = self.dice, None
        chance = 0.13 if type(self.job) is Job else 0.05
        options = {name: dice.choice(values) for name, values in _OPTIONS.items() if dice.random() < chance}
        options |= self.job.options
        if type(self.job) is Job and dice.random() < 0.3:
            del os.environ["ODS_MODEL__NAME"]
        if dice.random() < 0.3:
            undisturbed = self._undisturbed(options)
            self.faults.only_passing, self.faults.rates = True, {"model": 0.3, "search": 0.3, self.aim: 0.8}
            self.met.add("end: compared with an undisturbed run")
        else:
            options |= self._caps()
            self._roughen(is_capped=bool(_caps_among(options)))
        self.faults.crowded = dice.random() < 0.2
        story = self._run(self.job.question, options, undisturbed)
        if story and dice.random() < 0.12:
            follow_up = self._run(self.job.follow_up, {"after": story.result["run_id"]} | _caps_among(options), None)
            self.problems += checks.check_follow_up(story, follow_up) if follow_up else []

    def _caps(self):
        tokens = int(2 ** self.dice.uniform(9, 15.5))
        caps = [{"max_tokens": tokens}, {"max_cost": tokens / 1e6}] * 3
        return self.dice.choice([*caps, {"max_seconds": self.dice.choice([0.05, 1, 3])}, *[{}] * 8])

    def _roughen(self, is_capped):
        dice, faults = self.dice, self.faults
        os.environ.update(_TIMEOUTS)
        # Faults everywhere would keep most runs from their later steps.
        chances = [0.1, 0.4, 0.8] if type(self.job) is Job and dice.random() < 0.6 else [0, 0.1]
        faults.rates = {party: dice.choice(chances) for party in ("search", "pages", "model")}
        faults.rates[self.aim] = dice.choice([0.4, 0.7, 0.9])
        if is_capped and dice.random() < 0.5:  # only replies that take all that they may put a cap to the test
            faults.habit, faults.rates["model"] = "long-winded", 0.3
        elif dice.random() < 0.3:  # so that the second try meets it too
            faults.habit = dice.choice(
                ["cut off", "cut off for good", "cut off in silence", "broken stream", "no credit"]
            )
            faults.rates["write"] = 0.7
        if dice.random() < 0.12:
            faults.down = {dice.choice(["pages", "model", self.aim, self.aim])}

    def _undisturbed(self, options):
        """In a home of its own, so that the run proper finds nothing cached."""
        home = os.environ["ODS_HOME"]
        os.environ.update(ODS_HOME=f"{home}-undisturbed", ODS_RUNS_DIR="undisturbed")
        result = run_ods(by_agent, "ask", self.job.question, options, deadline=self.deadline).result
        os.environ.update(ODS_HOME=home, ODS_RUNS_DIR="runs")
        self.faults.forget()
        if not result:
            self.problems.append(("crash", "an undisturbed run gave no result"))
        return result

    def _kill(self, chance):
        """Mostly at the step that the faults are aimed at: as it is being recorded, or a little later."""
        dice = self.dice
        if dice.random() >= chance:
            return None
        sent = dice.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT])
        if dice.random() < 0.7:
            name = STEPS[self.aim][-1] if STEPS[self.aim] else "next"
            return Kill(sent, f"-{name}.json", dice.choice([0, 1, 2, dice.randrange(12)]))
        return dice.choice([Kill(sent, "run.json", dice.randrange(150)), Kill(sent, "report.md", dice.randrange(16))])

    def _run(self, question, options, undisturbed):
        """Ask, and resume until the run is finished. None if it never is."""
        story, faults = checks.Story(self.job, options), self.faults
        faults.calls, earlier, folder = story.calls, set(Path().glob("runs/*")), None
        kills, is_mended = [self._kill(0.65), self._kill(0.3), None, None], False
        for faults.process, kill in enumerate(kills):
            begun = len(_events(folder))
            what = ("resume", folder.name, {}) if folder else ("ask", question, options)
            ending = run_ods(self.way, *what, kill, self.deadline)
            folder = next((f for f in Path().glob("runs/*") if f not in earlier and (f / "run.json").exists()), None)
            if kill and ending.was_killed:
                self._note_kill(story, kill, folder, _events(folder)[begun:])
                time.sleep(0.3)  # its last requests may still wait at the server, and must not count as the next one's
                continue
            if not ending.result:
                check = "deadline" if ending.hung else "lost" if what[0] == "resume" else "crash"
                self.problems.append((check, f"{what[0]} gave no result, and ended with {ending.exit_status}"))
                return None
            story.result = ending.result
            exit_status = ending.exit_status if self.way is by_command else None
            self.problems += checks.check_status(story.result, exit_status, bool(story.in_flight))
            self._replay(story.result)
            if story.result["status"] != "failed":
                break
            if is_mended:
                self.problems.append(("lost", f"it fails on healthy servers: {story.result['error']}"))
                return None
            self.met.add("end: failed, and was resumed")
            faults.mend()
            is_mended = True
        story.queries = len({event["input"] for event in _events(folder) if event.get("name") == "search"})
        self.problems += checks.check_nothing_lost(story, undisturbed)
        self.problems += checks.check_nothing_paid_twice(story)
        self.problems += checks.check_caps(story)
        self.problems += checks.check_nothing_passed_off(story)
        self._note_what_it_met(story, folder)
        return story

    def _replay(self, result):
        replayed = run_ods(self.way, "replay", result["run_id"], {}, deadline=self.deadline).result
        if not replayed or replayed["report"] != result["report"]:
            said = Path("output.txt").read_text(errors="replace").strip()[-300:]
            self.problems.append(("replay", "it gave another report" if replayed else said))

    def _note_kill(self, story, kill, folder, events):
        begun = {event["step"]: event for event in events if event["event"] == "step_started"}
        for event in (event for event in events if event["event"] == "step_finished"):
            begun.pop(event["step"], None)
        story.in_flight[self.faults.process] = ["model" if e["kind"] == "model" else e["name"] for e in begun.values()]
        names = {event["name"] for event in begun.values()}
        self.met.add(f"fault: process: {kill.signal.name}")
        self.met.update(f"kill at {step}" for step, own in STEPS.items() if names.intersection(own))
        if events and events[-1]["state"] in ("need_more_check", "fetch_detail") and _opens(_assessments(folder)[-1:]):
            self.met.add("kill at open")

    def _note_what_it_met(self, story, folder):
        result = story.result
        done = {event["name"] for event in _events(folder) if event["event"] == "step_finished" and not event["error"]}
        self.met.update(f"reached {step}" for step, own in STEPS.items() if done.intersection(own))
        self.met.update(["reached open"] if _opens(_assessments(folder)) else [])
        for call in (call for call in story.calls if call.fault):
            self.met.add(f"fault: {call.party}: {call.fault}")
            self.met.update(f"{family} at {call.step}" for family, names in FAMILIES.items() if call.fault in names)
        self.met.add(f"end: {result['status']}")
        if result["stop_reason"].startswith("max_"):
            self.met.add(f"end: stopped by {result['stop_reason']}")


def _caps_among(options):
    return {name: value for name, value in options.items() if name in ("max_tokens", "max_cost")}


def _events(folder):
    events = []
    with suppress(OSError, ValueError):  # a kill may leave no file, or half of a last line
        for line in (folder / "events.jsonl").read_bytes().splitlines() if folder else []:
            events.append(json.loads(line))
    return events


def _assessments(folder):
    steps = [json.loads(path.read_bytes()) for path in sorted(folder.glob("steps/*-assess.json"))]
    return [step["output"] or {} for step in steps if step["kind"] == "decision"]


def _opens(assessments):
    return any(assessment.get("pages") or assessment.get("spans") for assessment in assessments)
