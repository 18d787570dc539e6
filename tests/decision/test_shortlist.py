"""Narrowing the skills by words."""

import pytest

from ods_agent.decision.routing.shortlist import Candidate, Shortlist

SKILLS = {
    "weather": "Get the weather in a city for today, tomorrow or a date. 查询城市今天或明天的天气。",
    "word_count": "Count the words in a text.",
    "meeting_minutes": "Write the minutes of a meeting from its transcript.",
    "PDFMerger": "Join several documents.",
}


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("weather in Oslo tomorrow", "weather"),
        ("what's the weather like in oslo?", "weather"),
        ("count the words in 'a b c'", "word_count"),
        ("Please count the words: why does the sun shine?", "word_count"),
        ("write meeting minutes from this transcript:\nAna: we ship on Friday", "meeting_minutes"),
    ],
)
def test_a_request_for_a_skill_is_strong_however_few_skills_there_are(question, name, alone):
    first, *others = Shortlist({name: SKILLS[name]} if alone else SKILLS).rank(question)
    assert first == Candidate(name, strong=True)
    assert not any(other.strong for other in others)


@pytest.mark.parametrize(
    "question",
    [
        "Why does weather change with altitude?",
        "What is weather?",
        "What is a weather forecast?",
        "Who invented the weather forecast?",
        "weather effects on crop yields",
        "What is the word size of x86?",
        "longest word in English",
        "The Count of Monte Cristo",
        "为什么今天的天气会变化",
        "中国最大的城市",
    ],
)
def test_a_question_that_only_shares_words_is_not_strong(question):
    assert not any(candidate.strong for candidate in Shortlist(SKILLS).rank(question))


@pytest.mark.parametrize(
    ("question", "name"),
    [("I have two PDF files", "PDFMerger"), ("joining things", "PDFMerger"), ("奥斯陆明天天气", "weather")],
)
def test_names_stems_and_chinese_words_all_count(question, name):
    assert Shortlist(SKILLS).rank(question)[0].name == name


@pytest.mark.parametrize("skills", [SKILLS, {}, {"a": ""}])
@pytest.mark.parametrize("question", ["", "?!", "zzzz " * 10_000], ids=["empty", "marks", "long"])
def test_with_nothing_to_go_on_every_skill_is_listed_in_its_own_order(skills, question):
    assert Shortlist(skills).rank(question) == [Candidate(name, strong=False) for name in skills]
