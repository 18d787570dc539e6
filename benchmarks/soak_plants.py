"""Faults that `soak.py --prove` plants in the product, to show that each check can fail.

Each is planted in the process of one seed, and goes with it. One may give arguments for `play`.
"""

import time
from pathlib import Path
from unittest.mock import patch

from soak_faults import ECHO

from ods_agent.citations import judge
from ods_agent.clients import allowance, model
from ods_agent.clients.chat_stream import Completion
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.journal import Journal


def _after(owner, name, change):
    """Pass the result of a function through `change`, which is also given its arguments."""
    real = getattr(owner, name)
    patch.object(owner, name, lambda *given, **named: change(real(*given, **named), *given)).start()


def a_broken_stream_is_not_tried_again():
    patch.object(model, "_BROKEN_TRIES", 1).start()


def the_account_leaves_out_a_call():
    _after(Journal, "usage", lambda usage, _: usage.model_copy(update={"model_calls": max(0, usage.model_calls - 1)}))


def a_resume_forgets_the_replies_about_items():
    _after(RunFolder, "steps", lambda steps, _: [step for step in steps if step.name not in ("ask_item", "read_item")])


def a_reply_may_be_of_any_length():
    """The limits still refuse a call for which no room is left."""
    _after(allowance, "_longest_reply", lambda most, limits, tokens, cost, prompt, wanted, price: wanted)


def a_cut_reply_counts_as_whole():
    patch.object(Completion, "is_whole", True).start()


def the_judge_always_approves():
    _after(judge, "ruled", lambda sentence, *_: sentence.model_copy(update={"verdict": "matches"}))


def saving_raises():
    patch.object(RunFolder, "save_step", side_effect=KeyError).start()


def saving_hangs():
    _after(RunFolder, "save_step", lambda *_: time.sleep(60))
    return {"deadline": 2}


def _leaving(name, text):
    _after(RunFolder, "save_report", lambda _, folder, *__: Path(folder.path, name).write_text(text))


def a_file_is_half_written():
    _leaving("outline.json", "{")


def another_report_is_saved():
    _leaving("report.md", "Another.")


def a_key_is_written():
    _leaving("stray", ECHO[:20].lower())


def the_record_loses_its_last_step():
    _after(RunFolder, "steps", lambda steps, _: steps[:-1])


PLANTS = [
    ("lost", a_broken_stream_is_not_tried_again),
    ("lost", the_account_leaves_out_a_call),
    ("paid twice", a_resume_forgets_the_replies_about_items),
    ("past a cap", a_reply_may_be_of_any_length),
    ("passed off", a_cut_reply_counts_as_whole),
    ("passed off", the_judge_always_approves),
    ("crash", saving_raises),
    ("deadline", saving_hangs),
    ("parse", a_file_is_half_written),
    ("status", another_report_is_saved),
    ("key", a_key_is_written),
    ("replay", the_record_loses_its_last_step),
]
