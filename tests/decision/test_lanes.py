"""Search or no search, by rules alone."""

import pytest

from ods_agent.decision.planning.lanes import rule_on

GREETINGS = ["Hi there!", "Thank you so much.", "Good morning, how are you?", "你好呀", "你最近怎么样？", "谢谢，再见"]
CHAT = [
    "What's your name?",
    "Can you tell me who built you?",
    "Are you a vegetarian?",
    "What do you do for fun?",
    "Thanks for sorting that out",
    "Know any good pirate jokes?",
    "What is 12 * (3 + 4)?",
    "100 / 8",
    "seven times nine",
    "你叫什么名字？",
    "你喜欢音乐吗",
    "给我讲个笑话",
    "三加五等于几？",
]
RESEARCH = [
    "Can you tell me the default port of Postgres?",
    "can you explain recursion",
    "can you help me with postgres",
    "do you know who made linux",
    "do you have information about malaria",
    "are you familiar with kubernetes",
    "what do you know about cats",
    "How do you configure WAL?",
    "how do you make friends",
    "what port do you use for postgres",
    "what do you feed a python",
    "how do you reset your password",
    "what happens if you eat mold",
    "what is your opinion of nuclear power",
    "Who wrote You Are My Sunshine?",
    "How does binary search work?",
    "what is 802.11",
    "what is 9/11",
    "2020-2021",
    "C++ 20",
    "what is 100 dollars plus tax",
    "what is a square root",
    "hello world in Rust",
    "hello kitty",
    "thank you in french",
    "Thanks! What is a computer?",
    "Thanks for that. Who founded Oslo?",
    "who wrote the killing joke",
    "history of the knock-knock joke",
    "what is a pun",
    "你能查一下青岚大桥有多长吗",
    "你知道鲁迅是谁吗",
    "你如何配置数据库",
    "你好，李白是谁",
    "加拿大2020年人口",
    "",
]


@pytest.mark.parametrize("message", GREETINGS)
def test_a_greeting_is_firmly_direct_even_with_sources(message):
    ruling = rule_on(message, has_sources=True)
    assert (ruling.lane, ruling.firm) == ("direct", True)


@pytest.mark.parametrize("message", CHAT)
def test_other_chat_is_direct_unless_a_model_or_sources_say_otherwise(message):
    ruling = rule_on(message, has_sources=False)
    assert (ruling.lane, ruling.firm) == ("direct", False)
    assert rule_on(message, has_sources=True).lane == "research"


@pytest.mark.parametrize("question", RESEARCH)
def test_a_real_question_is_never_taken_for_chat(question):
    assert rule_on(question, has_sources=False).lane == "research"
