"""What a check of citations needs beside a document's words: its links, raised numbers, notes, code and emphasis.

A reader that is asked to keep them puts these characters into its outline. Unicode leaves them to a program's own use.
"""

import re
from urllib.parse import quote

BOLD = "\ufdd4{}\ufdd5"
ITALIC = "\ufdd6{}\ufdd7"
CODE = "\ufdd8{}\ufdd9"
SUPERSCRIPT = "\ufdda{}\ufddb"
MARKDOWN = "\ufddc{}\ufddd"  # written by the reader, such as the mark of a footnote
LINK, BEFORE_ADDRESS = "\ufdde{}\ufddf", "\ufde0"
LINE_BREAK = "\ufde1"
# One of these opens a paragraph, so that its first words cannot pass for a list's number or a table's edge.
PLAIN, QUOTED = "\ufde2", "\ufde3"

_ANY = re.compile(f"{BEFORE_ADDRESS}[!-~]*|[\ufdd4-\ufde3]")


def link(words: str, address: str) -> str:
    return LINK.format(words + BEFORE_ADDRESS + quote(address.strip(), safe="%/:?#[]@!$&()*+,;="))


def without_markup(text: str) -> str:
    return _ANY.sub("", text)
