"""What must hold after a run of the soak. Each check yields its name and what is wrong.

What was paid is taken from the servers' own record, and what is true from the job.
"""

import json
import re
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from soak_faults import FAMILIES, KEYS, Call
from soak_jobs import CLOSING, OPENING, Job

INPUT_PRICE, OUTPUT_PRICE = 1, 2  # dollars for a million tokens
EXIT_STATUS = {"answered": 0, "partial": 0, "failed": 1, "no_evidence": 3, "withheld": 4}
# Such a reply is whole, and says something else than the script. No client could know.
_LIES = ("spoilt", "wayward")
# Such a reply may ignore its limit within one body, or misstate its size.
_UNSTOPPABLE = (*_LIES, "gzip bomb", "reasoning", "noise", "broken gzip")
_LAST_PIECE = 100  # tokens of a stream, which arrive before it can be stopped
# A key that was cut short, escaped or put in lower case is still found by its pieces.
_KEY_PIECES = [piece.lower().encode() for key in KEYS.values() for piece in re.findall(r"[^\W_]{6,8}", key)]
_CRASH = re.compile(
    rb'Traceback \(most recent|"(?:kind|error|stop_reason)": ?"internal"|A bug in ods|a bug in ods|Tried to leave'
)


@dataclass
class Story:
    """One run, over all the processes that worked on it."""

    job: Job
    options: dict
    calls: list[Call] = field(default_factory=list)
    # For each process that was killed, the names of the steps that it had begun and not finished.
    in_flight: dict[int, list[str]] = field(default_factory=dict)
    result: dict = field(default_factory=dict)
    queries: int = 0  # how many different ones it searched for

    def excused(self, party, process):
        """How many of a process's calls were in flight when it was killed."""
        return self.in_flight.get(process, []).count(party)

    def met(self, faults, *where):
        return any((call.fault or "").startswith(faults) and {call.party, call.step} & {*where} for call in self.calls)

    @property
    def rows(self):
        """The job's items, each with its cell."""
        for table in self.result["tables"]:
            for at, asked in enumerate(table["fields"]):
                if self.job.values and asked == self.job.field:
                    yield from ((Path(row["item"]).name, row["cells"][at]) for row in table["rows"])


def check_nothing_lost(story, undisturbed):
    """`undisturbed` is the result of the same job with no fault and no kill, if all the faults were passing ones."""
    result = story.result
    # A crowded server may turn one call away at every try, and the run then says that it is degraded.
    is_comparable = undisturbed and not (result["degraded"] and story.met(("crowded",), "model"))
    if is_comparable and (result["status"], result["report"]) != (undisturbed["status"], undisturbed["report"]):
        yield "lost", f"the report ({result['status']}) is not that of an undisturbed run ({undisturbed['status']})"
    items = {item for item, _ in story.rows}
    if items and not story.met(_LIES, "model") and (missing := story.job.values.keys() - items):
        yield "lost", f"the table has no row for {sorted(missing)}"
    charged, usage = _charged(story), result["usage"]
    if len(charged) > usage["model_calls"] or sum(call.input_tokens for call in charged) > usage["input_tokens"]:
        yield "lost", f"{len(charged)} model calls were charged, but the run's account is {usage}"


def check_nothing_paid_twice(story):
    """No prompt or search is sent again once it has had a good reply."""
    answered, repeats = {}, Counter()
    # OpenAlex is sent keywords, in which two queries may be alike. So only requests beyond one a query are repeats.
    papers = [call for call in story.calls if call.step == "papers" and call.fault is None]
    for call in story.calls:
        if call.step == "papers" and len(papers) <= story.queries:
            continue
        if call.party != "pages" and call.asked in answered:
            repeats[call.party, answered.pop(call.asked), call.step] += 1
        if call.fault is None:
            answered[call.asked] = call.process
    for party, process in {key[:2] for key in repeats}:
        steps = {key[2]: count for key, count in repeats.items() if key[:2] == (party, process)}
        if sum(steps.values()) > story.excused(party, process):
            yield "paid twice", f"{steps}, with {story.excused(party, process)} in flight at a kill"


def check_follow_up(earlier, story):
    """It takes over the cells that the run before has filled."""
    for item, cell in earlier.rows:
        asked = any(call.step == "each" and f"{item}" in call.asked for call in story.calls)
        if cell["state"] == "found" and asked and not story.met(_LIES, "model"):
            yield "paid twice", f"the follow-up asked about {item} again"


def check_caps(story):
    usage = story.result["usage"]
    yield from (("past a cap", f"charged {over}") for over in past_a_cap(story.options, story.calls))
    if not story.met(_UNSTOPPABLE, "model"):
        own = Call("model", "", "", None, 0, usage["input_tokens"], usage["output_tokens"])
        endless = sum(call.fault in ("endless stream", "only thinking") for call in story.calls)
        own.output_tokens -= _LAST_PIECE * endless
        yield from (("past a cap", f"by its own account, {over}") for over in past_a_cap(story.options, [own]))


def past_a_cap(options, calls):
    read, written = sum(call.input_tokens for call in calls), sum(call.output_tokens for call in calls)
    spent = {"max_tokens": read + written, "max_cost": (read * INPUT_PRICE + written * OUTPUT_PRICE) / 1e6}
    return [f"{spent[cap]} with {cap} {options[cap]}" for cap in spent if spent[cap] > options.get(cap, spent[cap])]


def _charged(story):
    """The model calls that were, less the dearest of each killed process, as many as it had in flight."""
    kept = []
    for process in {call.process for call in story.calls}:
        own = [call for call in story.calls if call.process == process and call.input_tokens]
        own.sort(key=lambda call: -call.input_tokens)
        kept += own[story.excused("model", process) :]
    return kept


def check_nothing_passed_off(story):
    result = story.result
    is_answer, report = result["status"] == "answered", result["report"]
    if not story.met(_LIES, "write", "judge", "repair"):
        claims = [claim for claim in result["claims"] if "7,319" in claim["text"]]
        if "7,319" in report and not any(claim["verdict"] == "unsupported" for claim in claims):
            yield "passed off", "the draft's false sentence stands unmarked"
        said = report + json.dumps(result["claims"])
        if is_answer and OPENING in said and CLOSING.rstrip(".") not in said:
            yield "passed off", "a draft that was cut off is given as an answer"
    yield from _check_cells(story, is_answer)
    for query in filter(None, (source.get("query") for source in result["sources"])):
        true = story.job.true_rows(query["sql"], [cell["value"] for _, cell in story.rows])
        if true and query["rows"] != true and not story.met(_LIES, "model"):
            yield "passed off", f"{query['sql']} gave {query['rows']}, and not {true}"
    # A run that met nothing but 429s from the model, or read no page for them, must say so.
    read = any(not source["snippet_only"] for source in result["sources"])
    out = story.met("outage", "model") or (story.met("outage", "pages") and not read)
    cut_short = result["stop_reason"] == "max_seconds" or story.in_flight
    if out and not (result["degraded"] or result["status"] == "failed" or cut_short):
        yield "passed off", f"{result['status']} ({result['stop_reason']}) after an outage, and not degraded"


def _check_cells(story, is_answer):
    # The reader cannot tell a page that was changed on its way, or a search that left it out, from the true one.
    web_erred = any(call.party != "model" and call.fault for call in story.calls if call.fault not in _PLAIN_FAILURES)
    for item, cell in story.rows:
        true = story.job.values.get(item)
        if is_answer and cell["state"] in ("not_reached", "unreadable", "unconfirmed"):
            yield "passed off", f"the run is answered, though {item} is {cell['state']}"
        if true is None or story.met(_LIES, "each") or web_erred:
            continue
        if cell["state"] in ("found", "not_stated") and cell["value"] != true:
            yield "passed off", f"{item} is {cell['state']} as {cell['value']!r}, and is truly {true!r}"


_PLAIN_FAILURES = (*FAMILIES["throttling"], "hang", "drip", "slow", "cut", "not HTTP", "bad chunks", "bot check")


def check_status(result, exit_status, was_killed):
    folder = Path(result["run_dir"])
    said = [json.loads((folder / name).read_bytes())["status"] for name in ("run.json", "report.json")]
    last_event = json.loads((folder / "events.jsonl").read_bytes().splitlines()[-1])
    if not was_killed:  # a kill may come between the result and its event
        said.append(last_event.get("status"))
    if set(said) != {result["status"]} or exit_status not in (None, EXIT_STATUS[result["status"]]):
        yield "status", f"the result is {result['status']}, the folder says {said}, the exit status is {exit_status}"
    if not result["report"].strip() or (folder / "report.md").read_bytes().decode() != result["report"]:
        yield "status", "report.md is empty, or is not the result's report"


def check_files(work):
    """Everything that ods wrote: the runs, its home, and its output."""
    for path in sorted(filter(Path.is_file, work.rglob("*"))):
        if not path.exists():  # SQLite has cleared away its log
            continue
        data, name = path.read_bytes(), path.relative_to(work)
        if found := _CRASH.search(data):
            yield "crash", f"{name}: {data[found.start() :][:200]}"
        lower = data.lower()
        for at in (lower.find(piece) for piece in _KEY_PIECES if piece in lower):
            yield "key", f"{name}: {data[max(0, at - 40) : at + 8]}"
        try:
            _parse(path, data)
        except (ValueError, sqlite3.Error) as error:
            yield "parse", f"{name}: {error}"


def _parse(path, data):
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
