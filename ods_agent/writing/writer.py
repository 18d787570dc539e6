"""The seam between the two ways of writing."""

from datetime import date
from typing import Protocol

from ods_agent.records import Evidence, Form, Source
from ods_agent.report import Block, Report
from ods_agent.text import shorten


class Material(Evidence):
    """The evidence, and what a report on it should look like."""

    sources: list[Source] = []
    form: Form = "fact"
    sections: list[str] = []  # that the plan named
    preview: bool = False  # whether the draft may be shown while it is written


class Brief(Material):
    """All that a writer is given."""

    question: str
    language: str
    today: date
    style: str | None = None

    def report(self, body: list[Block]) -> Report:
        return Report(title=title_for(self.question), language=self.language, body=body, sources=self.sources)


def title_for(question: str) -> str:
    return shorten(question, 140)


class Writer(Protocol):
    def write(self, brief: Brief) -> Report:
        """A report from the evidence."""

    def reply(self, brief: Brief) -> Report:
        """A reply to small talk, from no sources."""
