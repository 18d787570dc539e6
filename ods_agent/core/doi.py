"""Finds DOIs in text and in addresses."""

import re
from urllib.parse import quote, unquote

# Brackets belong to a DOI only in pairs, as in 10.1016/S0140-6736(97)11096-0, and it never ends with a stop.
_PLAIN = r"""(?:(?![\s"'`|{}()\[\]<>])[!-~])"""
_PAIR = rf"\({_PLAIN}{{1,60}}\)|\[{_PLAIN}{{1,60}}\]|<\d{_PLAIN}{{0,60}}>"
DOI = re.compile(rf"(?<![0-9A-Za-z])10\.\d{{4,9}}(?:\.\d+){{0,3}}/(?:{_PLAIN}|{_PAIR}){{1,200}}(?<![.,;:!?*_/\\])")


def bare_doi(text: str) -> str:
    """The first DOI in the text, in lower case and with no prefix; empty if there is none."""
    found = DOI.search(unquote(text))
    if not found:
        return ""
    in_address = re.search(r"://\S*$", found.string[max(0, found.start() - 300) : found.start()])
    return (re.split(r"[?&]|#(?=.)", found[0])[0] if in_address else found[0]).lower()


def doi_url(doi: str) -> str:
    return "https://doi.org/" + quote(doi, safe="/:;")
