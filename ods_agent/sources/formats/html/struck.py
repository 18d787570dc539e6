"""What is crossed out no longer holds, and a quotation could not show the line through it. It is left out."""

import re

from lxml.html import HtmlElement

from ods_agent.sources.formats.html.parsing import having, replace_with_text
from ods_agent.sources.formats.html.styles import styled

_LINE = re.compile(r"text-decoration(-line)?\s*:[^;]{0,40}line-through", re.I)
# For a style sheet that is not in the page.
_CLASS = re.compile(
    r"(?<!\S)([\w-]{0,30}(line-through|strike-?through)|strike|struck"
    r"|(old|was)[_-]?price|price[_-]{1,2}(old|was)|a-text-strike)(?!\S)",
    re.I,
)
_LONGEST = 1000  # anything longer is a tag that was never closed


def drop_struck_text(tree: HtmlElement) -> dict[HtmlElement, str]:
    """Gives what each emptied element held."""
    struck = [*tree.iter("del", "s", "strike"), *styled(tree, "line-through", _LINE), *having(tree, "class", _CLASS)]
    texts = {element: element.text_content() for element in struck if element.tag not in ("html", "body")}
    dropped = {element: text for element, text in texts.items() if len(text) <= _LONGEST}
    for element in dropped:
        replace_with_text(element, "")
    return dropped
