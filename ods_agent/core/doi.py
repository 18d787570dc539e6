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


def arxiv_doi(identifier: str) -> str:
    """Of a paper on arXiv, whatever its version; empty if that is no identifier of arXiv's."""
    found = re.fullmatch(r"(?:arxiv:)?(\d{4}\.\d{4,5}|[a-z.-]+/\d{7})(?:v\d+)?", identifier.lower())
    return f"10.48550/arxiv.{found[1]}" if found else ""


def is_preprint(doi: str) -> bool:
    """Whether one of the large preprint servers gave it out. bioRxiv shares its prefix with some journals."""
    return bool(re.match(r"10\.((48550|64898|21203|26434|20944|36227|31219|3123[45])/|1101/\d|2139/ssrn)", doi))
