"""A report as Markdown, in which text from users, pages and models stays text."""

import re
from itertools import pairwise
from urllib.parse import quote

from ods_agent.phrases import say
from ods_agent.records import Source
from ods_agent.report import Block, Report, Sentence
from ods_agent.text import columns, is_web_address, one_line
from ods_agent.writing.draft import ANY_ADDRESS, CODE_SPAN
from ods_agent.writing.quotes import LEAD_COLUMNS

_SPECIAL = re.compile(r"[\\`*\[\]<>~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_STARTS_BLOCK = re.compile(r"^(\d*)([#+=-]|(?<=\d)[.)](?= ))")


def to_markdown(report: Report) -> str:
    language = report.language
    parts = [f"# {escape(report.title)}", *(_block(block, language) for block in report.body)]
    if report.gaps:
        parts += [f"## {say(language, 'gaps')}", *(f"- {_line(gap)}" for gap in report.gaps)]
    unchecked = any(sentence.verdict == "unchecked" for sentence in report.sentences)
    parts += [f"> {_line(note)}" for note in [*report.notes, *[say(language, "unchecked")] * unchecked]]
    if cited := [source for source in report.marked_sources() if source.cited]:
        parts += [f"## {say(language, 'sources')}", *(_source(source, report) for source in cited)]
    text = parts[0]
    for before, part in pairwise(parts):
        text += ("\n" if before.startswith("- ") and part.startswith("- ") else "\n\n") + part
    return text + "\n"


def lead_of(report: Report) -> str:
    """The first block as plain text, to about `LEAD_COLUMNS` columns of whole sentences."""
    if not report.body:
        return ""
    lead = report.body[0].text
    for sentence in report.body[0].sentences:
        if columns(lead) >= LEAD_COLUMNS:
            break
        label = sentence.label and sentence.label + say(report.language, "colon")
        flag = f" ({say(report.language, 'unsupported')})" * (sentence.verdict == "unsupported")
        lead += f" {label}{sentence.text}{flag}"
    return lead.strip()


def escape(text: str) -> str:
    """Inline text with no markup left but code spans. An address becomes code, or a renderer would link it."""
    pieces = CODE_SPAN.split(one_line(text))
    return "".join(piece if index % 2 else _escape_prose(piece) for index, piece in enumerate(pieces)).replace(
        "``", "` `"
    )


def _escape_prose(text: str) -> str:
    pieces = re.split(f"({ANY_ADDRESS.pattern})", text, flags=re.IGNORECASE)
    return "".join(f"`{piece}`" if index % 2 else _SPECIAL.sub(r"\\\g<0>", piece) for index, piece in enumerate(pieces))


def _line(text: str) -> str:
    return _STARTS_BLOCK.sub(r"\1\\\2", escape(text))


def _block(block: Block, language: str) -> str:
    if block.kind == "code":
        code = block.text or block.sentences[0].text
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        return "\n".join([fence, code, fence, *(_marks(s, language).strip() for s in block.sentences)]).rstrip()
    text = _line(block.text) or " ".join(_sentence(sentence, language) for sentence in block.sentences)
    return {"heading": "## ", "item": "- "}.get(block.kind, "") + text


def _sentence(sentence: Sentence, language: str) -> str:
    label = sentence.label and f"*{escape(sentence.label)}*{say(language, 'colon')}"
    return label + _line(sentence.text) + _marks(sentence, language)


def _marks(sentence: Sentence, language: str) -> str:
    marks = "".join(f"[{number}]" for number in sentence.sources) + "†" * (sentence.verdict == "unchecked")
    if sentence.verdict == "unsupported":
        marks += f" **⚠ {say(language, 'unsupported')}{say(language, 'colon')}{escape(sentence.reason or '')}**"
    return f" {marks.strip()}" if marks else ""


def _source(source: Source, report: Report) -> str:
    if is_web_address(source.url):
        where = f"<{quote(source.url, safe='%/:?#[]@!$&()*+,;=')}>"
    else:
        where = f"`{one_line(source.url).replace('`', chr(39))}`"
    facts = ", ".join(map(escape, source_facts(source, report)))
    return f"- [{source.id}] {escape(source.title)}{f', {where}' if source.url else ''}{f' ({facts})' if facts else ''}"


def source_facts(source: Source, report: Report) -> list[str]:
    """What the reader should know about a source: where in it the claims stand, its date, how it was read."""
    places = {s.place for s in report.sentences if s.place and s.sources[:1] == [source.id]}
    numbered = sorted((unit, int(number)) for unit, _, number in (place.partition(" ") for place in places))
    facts = [say(report.language, unit, number) for unit, number in numbered]
    facts += [str(source.published)] if source.published else []
    facts += [say(report.language, "read_on", source.read_on)] if source.read_on else []
    return facts + [say(report.language, "snippet_only")] * source.snippet_only
