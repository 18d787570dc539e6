"""Search or no search, by rules alone."""

import pytest

from ods_agent.decision.planning.lanes import rule_on

GREETINGS = ["Hi there!", "Thank you so much.", "Good morning, how are you?", "你好呀", "你最近怎么样？", "谢谢，再见"]
RESEARCH = [
    "Can you tell me the default port of Postgres?",
    "How does binary search work?",
    "hello world in Rust",
    "hello kitty",
    "thank you in french",
    "Thanks! What is a computer?",
    "Who is the owner of your company?",
    "你好，李白是谁",
    "",
]


@pytest.mark.parametrize("message", GREETINGS)
def test_a_greeting_is_firmly_direct_even_with_sources(message):
    ruling = rule_on(message, has_sources=True)
    assert (ruling.lane, ruling.firm) == ("direct", True)


@pytest.mark.parametrize("question", RESEARCH)
def test_a_real_question_is_never_taken_for_chat(question):
    assert rule_on(question, has_sources=False).lane == "research"
