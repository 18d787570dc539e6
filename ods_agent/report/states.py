"""A report's claims by their state, for the line of counts that opens the page, the Word file and the PDF."""

from ods_agent.core.report import Report, Sentence, Spot, sentences_in

_WARNINGS = ("unchecked", "unsupported")  # that there are none is worth saying


def claims_by_state(report: Report) -> dict[str, dict[Spot, Sentence]]:
    """Each claim once, though a lead may stand again in its excerpt. Empty if the report claims nothing."""
    states: dict[str, dict[Spot, Sentence]] = {name: {} for name in ("quoted", "matches", "inference", *_WARNINGS)}
    seen = set()
    for spot, sentence in sentences_in(report.body).items():
        if sentence.is_claim and (claim := (sentence.text, *sentence.sources)) not in seen:
            seen.add(claim)
            states[sentence.state][spot] = sentence
    return {name: claims for name, claims in states.items() if claims or (seen and name in _WARNINGS)}


def is_mostly_unchecked(states: dict[str, dict[Spot, Sentence]]) -> bool:
    return 2 * len(states.get("unchecked", {})) > sum(map(len, states.values()))
