"""Telling a bot check, a login wall or a demand for JavaScript from content."""

import re

from ods_agent.language import pattern

_WALL = pattern(
    "<<bot_check>>",
    re.IGNORECASE,
)


def is_wall(text: str) -> bool:
    """Meant for short texts: an article may well discuss captchas."""
    return bool(_WALL.search(text))
