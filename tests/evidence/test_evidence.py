"""Evidence is sections: what stays together, what is chosen, and what reaches the writer and the reader."""

import re
from datetime import date, timedelta

import pytest
from pages import QUESTION

from ods_agent import ask
from ods_agent.evidence.excerpts import excerpts_of
from ods_agent.evidence.outline import blocks_in

GUIDE = """# Quill guide

## Backups

To restore a backup:

1. Stop the server.
2. Run the restore command:

   ```sh
   quill restore --from nightly.qb
   quill verify
   ```

3. Start the server.

Warning: this overwrites every ledger, and cannot be undone.

## Ports

| Service | Port |
|---|---|
| Inkwell | 7410 |
| Blotter | 7420 |
"""


def filler(subject, count):
    return "\n\n".join(
        f"## {subject} {n}\n\n" + f"The {subject} number {n} is polished by hand. " * 12 for n in range(count)
    )


def excerpts(outline):
    return excerpts_of(blocks_in(outline), 1)


def test_steps_stay_whole_with_their_lead_in_and_code():
    steps = next(excerpt for excerpt in excerpts(GUIDE) if "Stop the server" in excerpt.text)
    assert steps.labels == ("Quill guide", "Backups")
    assert steps.text.startswith("To restore a backup:")
    assert "quill restore --from nightly.qb\nquill verify\nStart the server." in steps.text


def test_a_long_table_repeats_its_header():
    rows = "".join(f"| pump {n} | {n * 7} litres a minute |\n" for n in range(400))
    pieces = excerpts(f"Rates of flow:\n\n| Pump | Rate |\n|---|---|\n{rows}")
    assert len(pieces) > 5
    assert all(piece.text.startswith("Rates of flow:\n| Pump | Rate |\n| pump") for piece in pieces)
    assert sum(block.kind == "row" for piece in pieces for block in piece.blocks) == 400


def test_a_log_keeps_its_lines(tmp_path):
    log = "2026-01-02 10:00:01 INFO pump started\n2026-01-02 10:00:09 ERROR pump stalled at valve 7"
    (tmp_path / "pump.txt").write_text(log)
    assert log in ask("Where did the pump stall?", source="pump.txt").report


def test_with_no_model_an_excerpt_is_shown_whole_with_its_warning(tmp_path):
    (tmp_path / "guide.md").write_text(f"{GUIDE}\n{filler('lamp', 30)}")
    report = ask("How do I restore a Quill backup?", source="guide.md").report
    assert "2. Run the restore command: [1]\n\n   ```sh\n   quill restore --from nightly.qb\n   quill verify" in report
    assert "cannot be undone" in report


def test_status_says_how_sure_the_report_is(tmp_path):
    (tmp_path / "guide.md").write_text(GUIDE)
    questions = [
        "Which port has Inkwell?",
        "Can a restore of a backup be scheduled?",
        "Who painted the chapel ceiling?",
    ]
    results = [ask(question, source="guide.md") for question in questions]
    assert [result.status for result in results] == ["answered", "partial", "no_evidence"]
    for result, words in zip(results, ["very likely", "look relevant", "bears on this question"], strict=True):
        assert words in result.report


def test_each_query_gets_its_share_of_the_budget(tmp_path, model, monkeypatch):
    monkeypatch.setenv("ODS_RESEARCH__EVIDENCE_CHARS", "3000")
    monkeypatch.setenv("ODS_RESEARCH__SOURCE_TOKENS", "0")
    (tmp_path / "guide.md").write_text(f"{filler('lamp', 40)}\n\n{GUIDE}")
    model.queue({"lane": "research", "queries": ["lamp polished", "Inkwell port"]}, kind="PlanReply")
    ask("灯怎么保养？服务用哪个端口？", source="guide.md")
    written = model.prompts("text")[0].partition("# Job")[0]
    assert "| Inkwell | 7410 |" in written
    assert "polished by hand" in written
    assert len(written) < 3500


def test_a_later_round_adds_to_the_evidence(model):
    wish = {"sufficient": False, "gaps": ["pruning time"], "queries": ["pruning quince trees"]}
    model.queue(wish, kind="AssessmentReply")
    ask(QUESTION)
    assert all(fact in model.prompts("text")[0] for fact in ("47 metres", "late winter"))


def test_an_unreadable_hit_is_replaced_in_the_same_round(web):
    web.rank = lambda query: ["/gone", "/lost", "/lighthouse", "/ferry", "/orchard"]
    web.pages |= dict.fromkeys(["/gone", "/lost"], ("How tall is the Larkspur lighthouse", ()))
    result = ask(QUESTION, pages_per_round=2, max_rounds=1)
    assert sorted(web.fetched) == ["/ferry", "/gone", "/lighthouse", "/lost"]
    assert "47 metres" in result.answer


def test_the_writers_markdown_reaches_the_reader(tmp_path, model):
    (tmp_path / "guide.md").write_text(GUIDE)
    draft = """Stop the server. [1]

1. Run the **restore** command: [1]

   ```sh
   quill restore --from nightly.qb
   ```

   - Start the server. [1]
2. It takes $t = n_1 \\cdot 2$ steps. [1]

| Service | Port |
|---|---|
| Inkwell | 7410 [1] |
| Blotter | 7999 [1] |

## Gaps

- How long a restore takes."""
    model.queue(draft, kind="text")
    result = ask("How do I restore a Quill backup, and which ports does each service use?", source="guide.md")
    for kept in (
        "1. Run the **restore** command: [1]\n\n   ```sh\n   quill restore --from nightly.qb\n   ```",
        "\n   - Start the server. [1]\n2. It takes $t = n_1 \\cdot 2$ steps.",
        "| Service | Port |\n|---|---|\n| Inkwell | 7410 [1] |\n| Blotter | 7999 [1] **⚠",
    ):
        assert kept in result.report
    assert next(claim for claim in result.claims if claim.text.startswith("quill restore")).verdict == "quoted"
    assert result.gaps == ["How long a restore takes."]


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("What is new in agent frameworks?", "{} is an agent framework that has just added {} to its planner."),
        ("最近有什么值得关注的 Agent 开源项目", "{} 是一个 Agent 开源项目，刚刚为规划器加入了 {} 功能。"),
    ],
)
def test_news_leads_with_recent_items_one_for_each_project(web, question, text):
    today = date.today()
    items = [
        ("Oldwick", "retries", date(2023, 4, 2)),
        ("Fernleaf", "tracing", today - timedelta(9)),
        ("Marlpit", "sandboxes", today - timedelta(2)),
        ("Marlpit", "caching", today - timedelta(4)),
    ]
    for name, feature, day in items:
        said = text.format(name, feature)
        web.page(f"/{feature}", name, said)
        head = f'<head><title>{name}</title><meta property="article:published_time" content="{day}"></head>'
        web.route(f"/{feature}", f"<html>{head}<body><article><p>{said}</p></article></body></html>")
    entries = re.findall(r"(?m)^- \*([\d-]{10})\W+(\w+)", ask(question).report)
    assert entries == [(str(items[2][2]), "Marlpit"), (str(items[1][2]), "Fernleaf")]
