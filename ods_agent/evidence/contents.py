"""A source's table of contents: its sections, and the chapters that hold several of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ods_agent.core.records import Excerpt

_LARGEST_SECTION = 12_000  # characters; a source without headings still needs parts that can be opened


@dataclass(frozen=True)
class Chapter:
    """The excerpts under one heading, those of its subheadings included."""

    excerpts: Sequence[Excerpt]
    labels: tuple[str, ...]


def with_sections(excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    """Numbered by section: a run of them under one path of headings."""
    numbered: list[Excerpt] = []
    section, size = 0, 0
    for excerpt in excerpts:
        if numbered and (excerpt.labels != numbered[-1].labels or size > _LARGEST_SECTION):
            section, size = section + 1, 0
        size += len(excerpt.text)
        numbered.append(replace(excerpt, section=section))
    return numbered


def sections_of(excerpts: Sequence[Excerpt]) -> list[list[Excerpt]]:
    return [list(section) for _, section in groupby(excerpts, lambda excerpt: excerpt.section)]


def chapters_of(excerpts: Sequence[Excerpt], depth: int = 0) -> Iterator[Chapter]:
    """In the source's order, each before those within it. Text under no further heading comes by the section."""
    for labels, group in groupby(excerpts, lambda excerpt: excerpt.labels[: depth + 1]):
        own = list(group)
        if len(labels) <= depth:
            yield from (Chapter(section, labels) for section in sections_of(own))
            continue
        if len(own) < len(excerpts) and any(excerpt.labels != own[0].labels for excerpt in own):
            yield Chapter(own, labels)
        yield from chapters_of(own, depth + 1)
