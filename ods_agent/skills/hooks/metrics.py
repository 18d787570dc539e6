"""How often each skill is called, how often it succeeds and how long it takes."""

import math
from collections import defaultdict

from ods_agent.core.base import Record
from ods_agent.core.config.settings import user_folder
from ods_agent.core.records import Envelope
from ods_agent.core.safe_files import Log
from ods_agent.skills.hooks import Call, Hook


class Stats(Record):
    skill: str
    calls: int
    success_rate: float
    p50_seconds: float
    p95_seconds: float
    p99_seconds: float


class Metrics(Hook):
    def __init__(self) -> None:
        self._log = Log(user_folder("data") / "metrics.jsonl")

    def after(self, call: Call, envelope: Envelope) -> None:
        self._log.add([call.skill.name, envelope.success, envelope.seconds])

    def stats(self) -> list[Stats]:
        calls = defaultdict(list)
        for skill, success, seconds in self._log.entries():
            calls[skill].append((seconds, success))
        return [
            Stats(
                skill=skill,
                calls=len(made),
                success_rate=round(sum(success for _, success in made) / len(made), 4),
                **{f"p{p}_seconds": sorted(made)[math.ceil(len(made) * p / 100) - 1][0] for p in (50, 95, 99)},
            )
            for skill, made in sorted(calls.items())
        ]
