"""What a field shows when no result is saved with it: a form's box or choice, a symbol, or an old equation."""

from ods_agent.sources.formats.office.packages import Element
from ods_agent.sources.formats.office.word.styles import VAL, W, is_on, value, whole_number
from ods_agent.sources.formats.signs import box, shown_by_field


def unsaved_result(code: str, form: Element | None) -> str:
    if form is not None and (tick := form.find(f"{W}checkBox")) is not None:
        return box(is_on(tick, "checked" if value(tick, "checked") else "default"))
    if form is not None and (choices := form.find(f"{W}ddList")) is not None:
        entries = dict(enumerate(entry.get(VAL, "") for entry in choices.iterfind(f"{W}listEntry")))
        return entries.get(whole_number(value(choices, "result") or value(choices, "default")), "")
    return shown_by_field(code)
