"""How two versions of a document differ."""

from collections import Counter
from typing import Any

from pydantic import BaseModel, Field

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.keys import REDACTED
from ods_agent.core.records import Page
from ods_agent.core.text import is_sheet, is_web_address, is_workbook, one_line
from ods_agent.core.versions import Comparison, Difference
from ods_agent.skills.builtin.files import read_whole
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill


class CompareInput(BaseModel):
    old: str = Field(min_length=1, description="The earlier version: a file or an address within the given sources")
    new: str = Field(min_length=1, description="The later version, in the same format or another")


class Compare(Skill):
    name = "compare"
    description = "List every addition, removal and change between two versions of a document."
    input_model = CompareInput
    permissions = ("read_files",)
    routable = False

    def run(self, args: CompareInput, context: Context) -> Comparison:
        from ods_agent.versions.comparison import compare_pages

        are_sheets = is_sheet(args.old) and is_sheet(args.new)
        old, new = _read(args.old, context, are_sheets), _read(args.new, context, are_sheets)
        comparison = compare_pages(old, new)
        if REDACTED in old.text and REDACTED in new.text:
            comparison.notes.append("What is redacted in both, such as a key or a card number, was not compared.")
        return comparison

    def describe(self, data: dict[str, Any]) -> str:
        found = Comparison.model_validate(data)
        counts = Counter(difference.kind for difference in found.differences)
        lines = [
            f"Differences from the old version ({found.old}) to the new version ({found.new}): {counts.total():,}, "
            f"of which {counts['changed']:,} changed, {counts['added']:,} added and {counts['removed']:,} removed. "
            f"Passages that are the same: {found.same:,}.",
            *(f"\n{note}" for note in found.notes),
        ]
        headings: list[str] = []
        for difference in found.differences:
            if difference.headings != headings or len(lines) == 1 + len(found.notes):
                headings = difference.headings
                lines += ["", f"# {' > '.join(headings) or 'Under no heading'}", ""]
            lines.append(_item(difference))
        if found.moved:
            lines += ["", "# Sections that were moved", "", *(f'- Moved: "{title}"' for title in found.moved)]
        return "\n".join(lines)


def _item(difference: Difference) -> str:
    sides = (("Old", difference.old, difference.old_place), ("New", difference.new, difference.new_place))
    said = [f'{name} wording{place and f" ({place})"}: "{one_line(text)}"' for name, text, place in sides if text]
    return f"- {difference.kind.title()}. {' '.join(said)}"


def _read(address: str, context: Context, are_sheets: bool) -> Page:
    """Between sheets, values are compared: a cell's look may round a change away."""
    research = context.settings.research
    try:
        if not is_web_address(address):
            return read_whole(address, context, in_full=are_sheets and is_workbook(address))
        if address not in research.sources:
            raise OdsError(ErrorKind.DENIED, "It is not among the given sources. Add it with --source.")
        from ods_agent.sources.web.pages import PageClient

        return context.client(PageClient).read(address, research.redact, fresh=True)
    except OdsError as error:
        raise OdsError(error.kind, f"Cannot read {address}: {error.message}") from None
