"""The files that were passed over, and how to tell the user of them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ods_agent.core.records import SkipCount, SkipReason

_MOST_NAMED, _MOST_PROBLEMS = 5, 8


@dataclass(frozen=True)
class Skipped:
    name: str  # a folder's ends in a slash
    reason: SkipReason
    problem: str = ""  # if it is worth a warning that names it


def tally(skipped: Iterable[Skipped]) -> list[SkipCount]:
    counts = Counter((item.reason, item.name.endswith("/")) for item in skipped)
    reasons = sorted({reason for reason, _ in counts})
    return [SkipCount(reason=reason, files=counts[reason, False], folders=counts[reason, True]) for reason in reasons]


def warnings_about(skipped: Iterable[Skipped]) -> list[str]:
    """One for each problem, however many files have it."""
    names: dict[str, list[str]] = {}
    for item in sorted(skipped, key=lambda item: item.name):
        if item.problem:
            name = f"part of {item.name}" if item.reason == "in_part" else item.name
            names.setdefault(item.problem, []).append(name)
    warnings = []
    for problem, all_named in sorted(names.items(), key=lambda pair: -len(pair[1]))[:_MOST_PROBLEMS]:
        rest = f" and {len(all_named) - _MOST_NAMED:,} more" if len(all_named) > _MOST_NAMED else ""
        warnings.append(f"Skipped {', '.join(all_named[:_MOST_NAMED])}{rest}: {problem}")
    return warnings
