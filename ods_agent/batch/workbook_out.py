"""A batch's lines as a new workbook."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from ods_agent.batch import exact_json
from ods_agent.batch.lines import OutputLine
from ods_agent.batch.shown import Shown
from ods_agent.report.sheets.grid import Formatted, Grid, GridRow, number_in
from ods_agent.report.sheets.workbook import workbook_of


def new_workbook(widths: Mapping[str, int], lines: Iterable[OutputLine]) -> bytes:
    """`widths` names the columns, in order."""
    column = {name: at for at, name in enumerate(widths)}
    rows = (
        GridRow(
            [_value(line.values.get(name)) for name in widths],
            {column[name]: address for name, address in line.links.items()},
            [column[name] for name in line.doubtful],
        )
        for line in lines
    )
    return workbook_of([Grid("Results", list(widths.items()), rows)])


def _value(value: Any) -> Any:
    if isinstance(value, Shown):
        return Formatted(value.value, value.number_format)
    if isinstance(value, exact_json.JsonNumber):
        return number_in(value.text)
    is_plain = math.isfinite(value) if isinstance(value, float) else isinstance(value, str | int | None)
    return value if is_plain else exact_json.dumps(value)
