"""What the two writers have in common: one uses a model, and one quotes by rule."""

from typing import Protocol

from ods_agent.core.report import Brief, Draft, Report


class Writer(Protocol):
    def write(self, brief: Brief) -> Draft:
        """A report from the evidence."""

    def summarise(self, brief: Brief, sections: Report) -> Report:
        """The opening of a report whose sections are written and checked, and the gaps that are left of theirs."""

    def reply(self, brief: Brief) -> Report:
        """A reply to small talk, from no sources."""
