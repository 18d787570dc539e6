"""Reading the XML of a workbook, a piece at a time."""

from collections.abc import Iterator
from typing import IO

from lxml import etree

Element = etree._Element


def streamed(source: IO[bytes], *names: str, encoding: str | None = None) -> Iterator[Element]:
    """The elements of these names, in any namespace. Each is emptied once the next is asked for."""
    tags = [f"{{*}}{name}" for name in names]
    for _, element in etree.iterparse(
        source, tag=tags, resolve_entities=False, remove_comments=True, remove_pis=True, encoding=encoding
    ):
        yield element
        element.clear()
        if (before := element.getprevious()) is not None and before.tag == element.tag:
            before.getparent().remove(before)  # type: ignore[union-attr]


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attributes(element: Element | None) -> dict[str, str]:
    """By their names without the namespace."""
    return {} if element is None else {name.rpartition("}")[2]: value for name, value in element.items()}


def is_zero(size: str | None) -> bool:
    """Of a row's height or a column's width, which hides it."""
    return size is not None and size.startswith("0") and not size.strip("0.cimnpt")


def is_on(value: str | None) -> bool:
    return value in ("1", "true")
