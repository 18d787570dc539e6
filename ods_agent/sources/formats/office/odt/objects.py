"""What an ODT holds besides text: charts and the entries of forms."""

from ods_agent.sources.formats import writing
from ods_agent.sources.formats.office.odt.styles import OFFICE, TABLE, TEXT
from ods_agent.sources.formats.office.packages import Element, local_name
from ods_agent.sources.formats.signs import box


def chart_of(chart: Element) -> list[str]:
    """Its titles, and the table of values that it keeps. These have no number format."""
    titles = (" ".join(title.itertext()) for title in chart.iter("{*}title", "{*}subtitle"))
    rows = [[_value(cell) for cell in row] for row in chart.iter(f"{TABLE}table-row")]
    return [*filter(None, map(writing.paragraph, titles)), *writing.table(rows, has_header=True)] if rows else []


def _value(cell: Element) -> str:
    return "" if cell.get(f"{OFFICE}value") == "NaN" else cell.findtext(f"{TEXT}p") or cell.get(f"{OFFICE}value", "")


def entry_of(field: Element) -> str:
    """The state of a form's control, or of a field that came from Word."""
    own = _attributes(field)
    settings = [(each.get("name"), each.get("value", "")) for each in map(_attributes, field)]
    if own.get("type", "").endswith("FORMCHECKBOX"):
        return box(("Checkbox_Checked", "true") in settings)
    if own.get("type", "").endswith("FORMDROPDOWN"):
        entries = dict(enumerate(entry for name, entry in settings if name == "Dropdown_ListEntry"))
        return entries.get(int(dict(settings).get("Dropdown_Selected", 0)), "")
    if local_name(field) in ("checkbox", "radio"):
        state = own.get("current-state") or own.get("current-selected")
        return f"{box(state in ('checked', 'true'))} {own.get('label', '')} "
    if local_name(field) == "listbox":
        return ", ".join(each.get("label", "") for each in map(_attributes, field) if "current-selected" in each)
    return "" if local_name(field) == "password" else own.get("current-value") or own.get("label", "")


def _attributes(element: Element) -> dict[str, str]:
    return {key.rpartition("}")[2]: setting for key, setting in element.items()}
