"""What the two writers have in common: one uses a model, and one quotes by rule."""

from typing import Protocol

from ods_agent.core.report import Brief, Report


class Writer(Protocol):
    def write(self, brief: Brief) -> Report:
        """A report from the evidence."""

    def reply(self, brief: Brief) -> Report:
        """A reply to small talk, from no sources."""
