"""iCalendar, as in an invitation: each event or task under its name, on the lines where its properties stand."""

import re

from ods_agent.core.records import Omission, Page
from ods_agent.sources.formats import writing

_ENTRY = re.compile(r"(?ms)^BEGIN:(VEVENT|VTODO|VJOURNAL)$.*?(?:^END:\1$|\Z)")
_ALARM = re.compile(r"(?ms)^BEGIN:VALARM$.*?(?:^END:VALARM$|\Z)")
_FOLDED_LINE = re.compile(r"(?m)^\S.*(?:\n[ \t].*)*")
_PROPERTY = re.compile(r'([\w-]++)((?:"[^"]*"|[^:"])*+):(.*)')
_PARAMETER = re.compile(r';([\w-]+)=("[^"]*"|[^;]*)')
_TIME = re.compile(r"\b(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)\d\d(Z)?)?\b")
_TIMES = {
    "DTSTART": "Start",
    "DTEND": "End",
    "DUE": "Due",
    "COMPLETED": "Completed",
    "RRULE": "Repeats",
    "RDATE": "Also on",
    "EXDATE": "Except on",
    "RECURRENCE-ID": "In place of",
}
_WORDS = frozenset("DESCRIPTION LOCATION STATUS ORGANIZER ATTENDEE DURATION COMMENT CONTACT CATEGORIES URL".split())


def read_calendar(url: str, text: str) -> Page:
    outline = [""] * (text.count("\n") + 1)
    is_cancelled = "\nMETHOD:CANCEL" in text
    left_out: dict[Omission, int] = {"attachment": len(re.findall(r"(?m)^ATTACH[;:]", text))}
    line = position = 0
    for entry in _ENTRY.finditer(text):
        first = line = line + text.count("\n", position, entry.start())
        position, at = entry.start(), first
        outline[first] = "# " + entry[1][1:].capitalize()
        properties, done = _ALARM.sub(lambda alarm: "\n" * alarm[0].count("\n"), entry[0]), 0
        for folded in _FOLDED_LINE.finditer(properties):
            at, done = at + properties.count("\n", done, folded.start()), folded.start()
            if not (found := _PROPERTY.match(re.sub(r"\n[ \t]", "", folded[0]))):
                continue
            name = found[1].upper()
            value = re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nN" else escape[1], found[3])
            if name == "SUMMARY":
                outline[first] = writing.heading(value, 1)
            elif said := _said(name, dict(_PARAMETER.findall(found[2])), value):
                outline[at] = f"- {writing.paragraph(said)}"
        outline[first] += " (cancelled)" if is_cancelled or "\nSTATUS:CANCELLED" in properties else ""
    return Page(url=url, title="", text="\n".join(outline), keeps_lines=True, left_out=left_out)


def _said(name: str, parameters: dict[str, str], value: str) -> str:
    remarks = ", ".join(parameters[key].strip('"') for key in ("TZID", "CN", "PARTSTAT") if key in parameters)
    if name in _TIMES:
        label = "Ends before" if name == "DTEND" and "T" not in value else _TIMES[name]  # the day after its last
        value = _TIME.sub(_time, value)
    elif name in _WORDS and value.strip():
        label, value = name.capitalize(), re.sub("(?i)^mailto:", "", value)
    else:
        return ""
    return f"{label}: {value} ({remarks})" if remarks else f"{label}: {value}"


def _time(found: re.Match[str]) -> str:
    year, month, day, hour, minute, is_utc = found.groups()
    return f"{year}-{month}-{day}" + (f" {hour}:{minute}" if hour else "") + (" UTC" if is_utc else "")
