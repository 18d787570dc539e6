"""The seam between the two ways of writing."""

from datetime import date
from typing import Protocol

from ods_agent.records import Form, Page, Passage, Record, Source, Topic
from ods_agent.report import Block, Report
from ods_agent.text import shorten


class Evidence(Record):
    passages: list[Passage] = []  # best first
    sources: list[Source] = []
    pages: list[Page] = []  # the sources whole, for checking a draft; they never reach a prompt
    form: Form = "fact"
    topics: list[Topic] = []
    doubtful: bool = False  # on the subject, but the rules found no answer in it; only a model can tell


class Brief(Evidence):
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
        """A report from the passages."""

    def reply(self, brief: Brief) -> Report:
        """A reply to small talk, from no sources."""
