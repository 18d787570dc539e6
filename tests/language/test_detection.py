import pytest

from ods_agent import Agent, ask
from ods_agent.language.detection import language_of

QUESTIONS = {
    "SQLiteのチェックポイントはいつ実行されますか？": "ja",
    "SQLite 什么时候做 checkpoint？": "zh",
    "动画《となりのトトロ》是哪一年上映的，导演是谁，票房有多少？": "zh",
    "SQLite 체크포인트는 언제 실행되나요?": "ko",
    "Khi nào SQLite thực hiện checkpoint?": "vi",
    "Wann macht SQLite einen Checkpoint?": "de",
    "Что такое WAL?": "ru",
    "¿Cuándo se construyó el faro?": "es",
    "Quelle est la hauteur du phare ?": "fr",
    "מתי נבנה המגדלור?": "he",
    "Explain Kubernetes operators.": "en",
    "Metformin lowers glucose.": "en",
    "sqlite type affinity flexible typing": "en",
    "Who wrote Gödel, Escher, Bach?": "en",
    "What does the word 森林 mean in a book?": "en",
    "\ud800 \x00 ?": "en",
}


@pytest.mark.parametrize("question", QUESTIONS, ids=range(len(QUESTIONS)))
def test_a_question_is_told_by_its_script_and_then_by_its_words(question):
    assert language_of(question) == QUESTIONS[question]


def test_the_model_writes_in_the_questions_language_and_the_labels_fall_back_to_english(model, tmp_path):
    (tmp_path / "lo.md").write_text("The kiln cools down after 9 hours.")
    model.queue("Lò nung nguội sau 9 giờ [1].", kind="text")
    result = ask("Lò nung nguội sau bao lâu?", source="lo.md")
    assert "Write the report in Vietnamese" in model.prompts("text")[0]
    assert "Lò nung nguội sau 9 giờ" in result.answer
    assert "## Sources" in result.report


@pytest.mark.parametrize(("question", "language"), [("Jak działa WAL?", "pl"), ("What is the size of a WAL?", "en")])
def test_a_model_names_the_language_only_where_the_rules_are_unsure(model, question, language):
    model.queue({"lane": "research", "queries": ["WAL"], "language": "pl"})
    assert Agent().route(question).language == language
