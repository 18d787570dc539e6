"""Questions whose report the review may well withhold or redact. Nobody sees such a draft before the review has."""

from ods_agent.evidence.secrets import private_parts
from ods_agent.language import pattern

# A false alarm costs only the preview, so these are wide.
_RISKY = pattern("(?i)<<risky_subject>>")


def is_risky(question: str) -> bool:
    return bool(_RISKY.search(question) or private_parts(question, "secrets"))
