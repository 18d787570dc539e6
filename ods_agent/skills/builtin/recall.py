from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from ods_agent.core.records import Page
from ods_agent.core.text import is_web_address
from ods_agent.runs.memory import as_pages
from ods_agent.runs.store import RunStore
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill

_MOST_RUNS = 5
_RELATED = 0.33  # a share of the query's terms. It is low, since ranking will judge the passages anyway


class RecallInput(BaseModel):
    query: str = Field(min_length=1, description="What to look for")


class Recall(Skill):
    name = "recall"
    description = "Give the passages that earlier runs found on a subject, by their original sources."
    input_model = RecallInput
    permissions = ("read_files",)
    routable = False

    def run(self, args: RecallInput, context: Context) -> dict[str, list[Page]]:
        settings = context.settings
        # A file that is given as a source is read afresh, so what is remembered of it can only be stale.
        given = [(settings.working_dir / Path(path).expanduser()).resolve() for path in settings.research.local_sources]
        pages = as_pages(RunStore().search(args.query, _MOST_RUNS, _RELATED))
        return {
            "pages": [
                p for p in pages if is_web_address(p.url) or not any(map(Path(p.url).resolve().is_relative_to, given))
            ]
        }

    def describe(self, data: dict[str, Any]) -> str:
        return f"{len(data['pages'])} remembered"
