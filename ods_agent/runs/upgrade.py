"""What is known of the runs that earlier versions stored. It is applied as a folder is read."""

import re
from collections.abc import Sequence
from typing import Any

from ods_agent.runs.schema import RunInfo, Step, digest_of

# What a prompt asks for, as against the evidence and the instructions that it comes with.
_JOB = re.compile(r"(?m)^(?:Question|Your section|Earlier queries): .*|^<claim id=.*?</claim>")
_KNOWN_BY_THEIR_JOB = ("plan", "assess", "write", "write_section", "write_summary", "judge", "review")


def upgraded_info(stored: dict[str, Any]) -> dict[str, Any]:
    research = stored["settings"].get("research", {})
    if research.get("max_tokens") is None:  # there was no default limit
        research.pop("max_tokens", None)
    return stored


def keep_its_rules(info: RunInfo) -> None:
    """A run from before the model led is finished as it was begun: in two rounds, and reading nothing whole."""
    research = info.settings["research"]
    if "source_tokens" not in research:
        research["source_tokens"] = 0
        research["max_rounds"] = research["max_rounds"] or (1 if research["depth"] == "quick" else 2)


def upgraded_steps(steps: Sequence[Step]) -> list[Step]:
    """Copies, as today's machine would look for them."""
    copies = [step.model_copy() for step in steps]
    for step in copies:
        if step.kind == "model":  # the first release filed it under the step around it
            step.key = f"{digest_of(None, step.kind, step.name, step.input)}-{step.key.rpartition('-')[2]}"
        elif step.kind == "decision" and step.output:
            step.input = {"step" if name == "link_round" else name: value for name, value in step.input.items()}
    for step in (step for step in copies if step.kind == "decision" and step.output):
        if step.name == "keep_passages" and "evidence" in step.output and "new" not in step.output:
            keys = [[excerpt["source"], excerpt["position"]] for excerpt in step.output["evidence"]["excerpts"]]
            step.output = step.output | {"new": keys}
        elif step.name == "assess" and "conclusions" in step.output:
            links = [other for other in copies if other.name == "choose_links" and other.input == step.input]
            step.output = step.output | {"pages": [hit for other in links for hit in other.output["hits"]]}
    return copies


def job_of(step: Step) -> tuple[str, ...] | None:
    """Of a model call. Its reply still serves when a later version words the same job otherwise."""
    if step.kind != "model" or step.name not in _KNOWN_BY_THEIR_JOB:
        return None
    return step.name, *_JOB.findall(step.input["messages"][-1]["content"])
