"""Showing a draft while it is written. It is as clean as a report, though it arrives in arbitrary pieces."""

import re

from ods_agent.citations.inline_markdown import ANY_ADDRESS
from ods_agent.core.config import Settings
from ods_agent.core.keys import REDACTED
from ods_agent.core.steps import Recorder
from ods_agent.core.text import printable
from ods_agent.evidence.secrets import private_parts

_CONTEXT, _LONGEST_KEY = 80, 8_000  # of text already shown, which may make what follows a secret
# The last word may be half a key, and groups of digits before it half a card's number.
_UNFINISHED_BACKWARDS = re.compile(r"[^\s\u2e80-\U0010ffff]*+(?: [\d()+-]++(?![!-~]))*+")


class Preview:
    """Tells the recorder's listener of `draft` events, whose texts add up, and `draft_erased` when they are void."""

    def __init__(self, recorder: Recorder, settings: Settings) -> None:
        self._recorder, self._settings = recorder, settings
        self._shown = self._waiting = ""

    def add(self, piece: str) -> None:
        self._waiting += piece
        unfinished = _UNFINISHED_BACKWARDS.match(self._waiting[::-1])
        self._show(len(self._waiting) - len(unfinished[0] if unfinished else ""))

    def finish(self) -> None:
        self._show(len(self._waiting))

    def erase(self) -> None:
        if self._shown:
            self._recorder.show("draft_erased")
        self._shown = self._waiting = ""

    def _show(self, count: int) -> None:
        ready, self._waiting = printable(self._waiting[:count]), self._waiting[count:]
        if not ready or (not self._shown and ready.strip() in ("", "NO_ANSWER")):
            return
        text, start = self._shown + ready, len(self._shown)
        in_a_key = text.rfind("-----BEGIN") > text.rfind("-----END") and len(text) < _LONGEST_KEY
        self._shown = text if in_a_key else text[-_CONTEXT:]
        parts = private_parts(text, self._settings.research.redact)
        hidden = sorted(found.span() for part in set(parts) for found in re.finditer(re.escape(part), text))
        clean = ""
        for first, last in hidden:
            if last > start:
                clean, start = clean + text[start:first] + REDACTED, last
        # No address has been checked yet against what was read.
        if clean := ANY_ADDRESS.sub("…", self._settings.redactor.text(clean + text[start:])):
            self._recorder.show("draft", text=clean)
