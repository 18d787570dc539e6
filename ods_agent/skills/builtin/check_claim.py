from typing import Any

from pydantic import BaseModel, Field

from ods_agent.evidence.indexed_page import passages_in_text
from ods_agent.language import say
from ods_agent.language.detection import language_of
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill


class ClaimInput(BaseModel):
    claim: str = Field(pattern=r"\S", max_length=2_000, description="One sentence")
    source: str = Field(description="The text of the source that it cites")


class CheckClaim(Skill):
    name = "check_claim"
    description = "Check a sentence against the text of its source: quotations, numbers, names, negation and words."
    input_model = ClaimInput
    routable = False
    pure = True

    def run(self, args: ClaimInput, context: Context) -> dict[str, str | None]:
        from ods_agent.citations.check_sentence import check

        finding = check(args.claim, passages_in_text(args.source))
        reason = say(language_of(args.claim), finding.reason, finding.detail) if finding.reason else None
        return {"verdict": finding.verdict, "quote": finding.quote, "reason": reason}

    def describe(self, data: dict[str, Any]) -> str:
        return f"{data['verdict']}: {data['reason'] or data['quote']}"
