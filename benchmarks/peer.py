"""How `speed.py` runs gpt-researcher 0.16.1, and what the scripted model tells it."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from web import Web

PROGRAM = """import asyncio, sys
from gpt_researcher import GPTResearcher
async def main():
    researcher = GPTResearcher(query=sys.argv[1], report_type=sys.argv[2])
    await researcher.conduct_research()
    assert await researcher.write_report()
asyncio.run(main())"""


def environment(web: Web, model_url: str) -> dict[str, str]:
    search = {"RETRIEVER": "searx", "SEARX_URL": web.url, "ALLOW_PRIVATE_URLS": "true"}
    return web.environment | search | {"OPENAI_BASE_URL": model_url, "OPENAI_API_KEY": "none", "DO_NOT_TRACK": "1"}


def replies(question: str, unused: Iterator[str]) -> Callable[[object], object]:
    """It names no schemas, so the wording of a prompt says what is wanted."""

    def reply(request) -> object:
        prompt = "\n".join(message["content"] for message in request.json["messages"])
        pages = list(dict.fromkeys(re.findall(r"http://127\S+?\.html", prompt)))[:3]
        if "agent_role_prompt" in prompt:
            return {"server": "Researcher", "agent_role_prompt": "You research software."}
        if "extract key learnings" in prompt:
            learnings = [{"insight": f"The manual explains this at {url}", "sourceUrl": url} for url in pages]
            return {"learnings": learnings, "followUpQuestions": [question]}
        if wanted := re.search(
            r"(?:Write|generate) (\d+) (search queries|unique search queries|unique questions)", prompt
        ):
            queries = list(islice(unused, int(wanted[1])))
            return {
                "search queries": queries,
                "unique search queries": [{"query": query, "researchGoal": query} for query in queries],
                "unique questions": {"questions": queries},
            }[wanted[2]]
        return " ".join(f"The manual explains case {n} ([source]({url}))." for n, url in enumerate(pages * 10))

    return reply
