from typing import Any

from pydantic import BaseModel, Field

from ods_agent.core.doi import bare_doi
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill


class DoiInput(BaseModel):
    doi: str = Field(max_length=2_000, description="A DOI, bare or as an address")


class LookUpDoi(Skill):
    name = "look_up_doi"
    description = "Give the title, authors and abstract that are registered for a DOI, and whether it was retracted."
    input_model = DoiInput
    permissions = ("network",)
    routable = False

    def run(self, args: DoiInput, context: Context) -> Page:
        from ods_agent.sources.web.doi_registers import DoiRegisters

        if not (doi := bare_doi(args.doi)):
            raise OdsError(ErrorKind.INVALID_INPUT, "That is no DOI. Give one such as 10.1000/182.")
        return context.client(DoiRegisters).look_up(doi)

    def describe(self, data: dict[str, Any]) -> str:
        return f"{data['title'] or data['doi']}{' (retracted)' * data['retracted']}"
