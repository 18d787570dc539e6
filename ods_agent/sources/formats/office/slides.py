"""PPTX: each slide, then what its speaker's notes say."""

from ods_agent.core.records import Page
from ods_agent.sources.formats.detection import file_name
from ods_agent.sources.formats.office.elements import blocks_of_elements
from ods_agent.sources.formats.office.native import sections_of
from ods_agent.sources.formats.office.packages import markup_only
from ods_agent.sources.formats.writing import heading, placed, title_of


def read_pptx(url: str, body: bytes) -> Page:
    title, written = "", []
    for number, slide in enumerate(sections_of(markup_only(body), "pptx"), 1):
        blocks = blocks_of_elements(slide["elements"])
        notes = blocks_of_elements(slide.get("speaker_notes") or [])
        if number == 1:
            title = title_of(blocks)
        if (blocks or notes) and not slide.get("title"):  # or it would stand under the title of the slide before
            blocks.insert(0, heading(title or file_name(url), 2))
        elif not notes and len(blocks) == 1:  # a heading with nothing under it is never quoted
            blocks.append(title_of(blocks))
        written += [placed(blocks, f"slide {number}"), placed(notes, f"slide {number}", "notes")]
    return Page(url=url, title=title, text="".join(written).rstrip())
