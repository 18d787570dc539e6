from typing import Any

from pydantic import BaseModel, Field

from ods_agent.memory.store import Memory
from ods_agent.records import Page
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill


class RecallInput(BaseModel):
    query: str = Field(min_length=1, description="What to look for")


class Recall(Skill):
    name = "recall"
    description = "Give the passages that earlier runs found on a subject, by their original sources."
    input_model = RecallInput
    permissions = ("read_files",)
    routable = False

    def run(self, args: RecallInput, context: Context) -> dict[str, list[Page]]:
        return {"pages": Memory().recall(args.query)}

    def describe(self, data: dict[str, Any]) -> str:
        return f"{len(data['pages'])} remembered"
