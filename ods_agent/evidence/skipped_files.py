"""Telling the reader what a folder held that was not read."""

from collections.abc import Sequence

from ods_agent.core.records import SkipCount
from ods_agent.language import say


def account_of(skipped: Sequence[SkipCount], language: str) -> str:
    """A sentence that says how many files were skipped, and why; or nothing."""
    if not skipped:
        return ""
    files, folders = sum(count.files for count in skipped), sum(count.folders for count in skipped)
    totals = [
        say(language, f"one_{unit}" if number == 1 else f"many_{unit}s", number)
        for unit, number in (("file", files), ("folder", folders))
        if number
    ]
    reasons = [say(language, f"skipped_{count.reason}", count.files + count.folders) for count in skipped]
    return say(language, "skipped", say(language, "and").join(totals), say(language, "comma").join(reasons))
