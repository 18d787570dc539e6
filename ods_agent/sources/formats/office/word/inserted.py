"""A web page, RTF or plain text that lies whole in a Word file, as an `altChunk`."""

import email
import email.policy
from collections import Counter

from ods_agent.core.errors import OdsError
from ods_agent.core.records import Omission
from ods_agent.evidence.places import PLACE_MARK
from ods_agent.sources.formats import read_page
from ods_agent.sources.formats.detection import binary_format, suffix_of


def inserted_blocks(part: str, body: bytes, left_out: Counter[Omission]) -> list[str]:
    """It is one block, and so is cited as one paragraph. None, if it cannot be read."""
    content_type = "text/html" if body.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<") else ""
    if suffix_of(part) in (".mht", ".mhtml") or body[:13].lower() == b"mime-version:":
        saved = email.message_from_bytes(body, policy=email.policy.default).get_body(("html",))
        body, content_type = saved.get_content().encode() if saved else b"", "text/html; charset=utf-8"
    try:
        if suffix_of(part) == ".xml" or binary_format(body) not in (None, "rtf"):
            return []
        page = read_page("inserted.txt", body, content_type, quickly=True)
    except OdsError:
        return []
    left_out.update(page.left_out)
    return ["\n".join(line for line in page.text.splitlines() if not PLACE_MARK.fullmatch(line)).strip() + "\n"]
