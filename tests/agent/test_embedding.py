"""The Python interface as its page shows it, and `ods mcp` through the official client."""

import os
import re
import sys
from pathlib import Path

import pytest
from pages import ANSWER, QUESTION

PAGE = Path(__file__).parents[2] / "docs" / "python-and-mcp.md"
SKILLS = """
from ods_agent import Skill

class Shout(Skill):
    name, description = "shout", "Put a text in capitals."
    input_schema = {"type": "object", "properties": {"text": {"type": "string"}}}

    def run(self, args, context):
        print("stray output")
        return args["text"].upper()

class Post(Shout):
    name, permissions = "post", ("side_effects",)
"""


def test_the_pages_examples_run(capsys):
    examples = re.findall(r"(?s)```python\n(.*?)```", PAGE.read_text(encoding="utf-8"))
    exec("\n".join(examples), {})
    assert "quoted Backups are kept for 35 days. [1] line 3" in capsys.readouterr().out


def test_an_mcp_host_researches_checks_and_calls_permitted_skills(web, tmp_path):
    mcp, anyio = pytest.importorskip("mcp"), pytest.importorskip("anyio")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "loud.py").write_text(SKILLS)
    (tmp_path / "diary.txt").write_text("The safe holds 12 coins.")
    command = ["-m", "ods_agent", "mcp", "--skills-dir", "mine"]
    server = mcp.StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ), cwd=tmp_path)
    progress = []

    async def note(done, total, message):
        progress.append(message)

    async def host():
        async with mcp.Client(server) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            assert names == {"research", "check_report", "search", "fetch_page", "check_claim", "shout"}

            found = await client.call_tool("research", {"question": QUESTION}, 60, progress_callback=note)
            assert (ANSWER in found.content[0].text, found.structured_content["status"]) == (True, "answered")
            assert {"search", f"fetch_page {web.url}/lighthouse", "report"} <= set(progress)

            draft = f"The lighthouse is [74 metres tall]({web.url}/lighthouse). The safe holds [12 coins](diary.txt)."
            checked = await client.call_tool("check_report", {"markdown": draft}, 60)
            assert [claim["verdict"] for claim in checked.structured_content["claims"]] == ["unsupported", "unchecked"]

            assert (await client.call_tool("shout", {"text": "hi"}, 60)).structured_content["data"] == "HI"
            for name, arguments in [
                ("post", {"text": "hi"}),
                ("read_file", {"path": "diary.txt"}),
                ("research", {"question": "coins", "source": "diary.txt"}),
                ("research", {"question": " "}),
            ]:
                assert (await client.call_tool(name, arguments, 60)).is_error

    anyio.run(host)
