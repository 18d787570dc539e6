"""A real model over the loopback web. Set ODS_LIVE_BASE_URL and ODS_LIVE_MODEL, then: pytest -n0 -m live"""

import os

import pytest
from pages import ANSWER_ZH, QUESTION, QUESTION_ZH

# Read on import, since each test starts with the ODS_ variables cleared.
BASE_URL, MODEL = os.environ.get("ODS_LIVE_BASE_URL"), os.environ.get("ODS_LIVE_MODEL")

pytestmark = [
    pytest.mark.live,
    pytest.mark.skipif(not (BASE_URL and MODEL), reason="set ODS_LIVE_BASE_URL and ODS_LIVE_MODEL to name a model"),
]


@pytest.mark.parametrize(
    ("question", "path", "fact"),
    [
        (QUESTION, "/lighthouse", "47"),
        ("How long does the ferry crossing to Gannet Island take?", "/ferry", "35"),
        (QUESTION_ZH, "/bridge", ANSWER_ZH),
    ],
    ids=["lighthouse", "ferry", "bridge"],
)
def test_a_real_model_answers_with_a_supported_claim(ods, web, monkeypatch, question, path, fact):
    monkeypatch.setenv("ODS_MODEL__BASE_URL", BASE_URL)
    monkeypatch.setenv("ODS_MODEL__NAME", MODEL)
    monkeypatch.setenv("ODS_MODEL__CONTEXT_TOKENS", "4096")

    result = ods("ask", question, "--json", timeout=900).json

    print(result["report"])
    assert result["lane"] == "research"
    assert result["usage"]["model_calls"] >= 2
    assert "quotes its sources" not in result["report"]  # or the rules, not the model, wrote it
    assert fact in result["answer"].replace(",", "")
    [number] = [source["id"] for source in result["sources"] if source["url"] == web.url + path]
    supported = [claim for claim in result["claims"] if claim["verdict"] in ("quoted", "matches")]
    assert any(fact in claim["text"].replace(",", "") and number in claim["sources"] for claim in supported)
