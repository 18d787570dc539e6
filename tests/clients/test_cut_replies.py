"""A reply that was cut off never passes as whole, and is always paid for."""

import json

import pytest
from pages import ANSWER, QUESTION
from servers import Response, completion, event, stream, streamed

from ods_agent import OdsError, ask
from ods_agent.clients.chat import ChatClient
from ods_agent.clients.model import Model
from ods_agent.clients.structured import ListReply
from ods_agent.core.config import load_settings
from ods_agent.core.steps import Recorder

DRAFT = "The Larkspur lighthouse is 47 metres tall. [1]"
DONE = b"data: [DONE]\n\n"


class Limits(ListReply):
    limits: list[str]


def asker():
    settings, recorder = load_settings(), Recorder()
    client = ChatClient(settings)
    return Model(lambda: client, settings, recorder), recorder


def data(**fields):
    return f"data: {json.dumps(fields)}\n\n".encode()


@pytest.mark.parametrize(
    ("reason", "said", "calls"),
    [
        ("content_filter: RECITATION", "moderation", 1),
        ("sensitive", "moderation", 1),
        ("network_error", "broke off", 3),
        ("model_context_window_exceeded", "cut off", 2),
        ("MAX_TOKENS", "cut off", 2),
        ("stopped_by_operator", "cut off", 1),
    ],
)
def test_only_a_reason_known_to_be_an_ending_makes_a_reply_whole(model, reason, said, calls):
    model.defaults["text"] = lambda request: streamed(completion("The exception is that", reason).body)
    with pytest.raises(OdsError, match=said):
        asker()[0].ask("Tell me.")
    assert len(model.requests) == calls


@pytest.mark.parametrize("reason", ["STOP", "end_turn", "eos", None])
def test_other_words_for_an_ending_are_known(model, reason):
    model.queue(streamed(completion("All of it.", reason).body))
    assert asker()[0].ask("Tell me.") == "All of it."


@pytest.mark.parametrize("lane", ["research", "direct"])
def test_a_report_from_a_cut_reply_is_partial_and_says_so(model, lane):
    model.queue({"lane": lane, "queries": [QUESTION]}, kind="PlanReply")
    model.queue(completion(f"{DRAFT} The exception is that", "preempted"), kind="text")
    result = ask(QUESTION if lane == "research" else "What is two plus two?", no_review=True)
    assert (result.status, result.warnings) == ("partial", ["The model's reply was cut off (preempted)."])
    assert "this report is incomplete" in result.report


def test_a_cut_reply_is_not_taken_for_having_no_answer(model):
    model.queue(completion("The sources do not say", "preempted"), kind="text")
    assert ANSWER in ask(QUESTION, no_review=True).answer


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('["The limit is 1', "length"),
        ('{"limits": ["one"]', "preempted"),
        ('```json\n{"limits": ["The limit is 1', "stop"),
        ('{"limits": ["one", ', "stop"),
    ],
)
def test_cut_data_is_asked_for_again_and_never_completed(model, text, reason):
    model.queue(completion(text, reason), ["The limit is 100"], *[completion(text, reason)] * 2)
    assert asker()[0].ask_for(Limits, "List them.").limits == ["The limit is 100"]
    with pytest.raises(OdsError, match="cut off"):
        asker()[0].ask_for(Limits, "List them.")


def test_thinking_that_shows_only_in_the_total_gets_more_room_and_less_effort(model):
    cut = completion("The limit is 1", "length", prompt_tokens=10)
    cut.body["usage"]["total_tokens"] = 4106
    model.queue(streamed(cut.body), "The limit is 100.")
    assert asker()[0].ask("Tell me.") == "The limit is 100."
    first, second = (request.json for request in model.requests)
    assert (second["max_tokens"] > first["max_tokens"], second["reasoning_effort"]) == (True, "none")


WORDS, FAILURE = "word " * 400, data(error={"message": "Upstream failed", "code": 502})
BREAKS = {
    "after an early count": ([event(usage={"prompt_tokens": 9, "completion_tokens": 1}), event(WORDS)], 400),
    "inside its first event": ([event(WORDS)[:-30]], 400),
    "inside a plain body": ([json.dumps(completion(WORDS).body).encode()[:-99]], 400),
    "in an error": ([event(WORDS), FAILURE], 400),
    "in an error before any word": ([event(), FAILURE], 0),
    "in bytes that are no text": ([event(WORDS), b"data: \xff\xfe\n\n"], 400),
}


@pytest.mark.parametrize("case", BREAKS)
def test_every_stream_that_breaks_is_counted(model, case):
    pieces, least = BREAKS[case]
    model.defaults["text"] = lambda request: stream(pieces)
    speaker, recorder = asker()
    with pytest.raises(OdsError, match="broke off"):
        speaker.ask("Tell me.")
    usage = recorder.usage()
    assert (usage.model_calls, len(model.requests), usage.estimated) == (3, 3, True)
    assert usage.input_tokens > 0 and usage.output_tokens >= 3 * least


def test_moderation_midway_is_paid_for_and_not_tried_again(model):
    model.queue(stream([event(WORDS), data(error={"code": "data_inspection_failed"})]))
    speaker, recorder = asker()
    with pytest.raises(OdsError, match="moderation"):
        speaker.ask("Tell me.")
    assert (len(model.requests), recorder.usage().output_tokens >= 400) == (1, True)


def test_keep_alives_and_a_wrong_content_type_do_not_break_a_stream(model):
    pieces = [b"\n: wait\n\nevent: ping\n\ndata:\n\n", event("All.").replace(b"\n", b"\r\n"), DONE.strip()]
    model.queue(Response(iter(pieces), headers={"Content-Type": "application/json"}))
    assert asker()[0].ask("Tell me.") == "All."


@pytest.mark.parametrize(
    "text",
    [
        "Qwen opens with <think> and then reasons. It answers last.",
        "It reasons until </think> appears. It answers last.",
        "推理以</think>结束，然后回答。",
        "Like so:\n```\n<think>\nHmm.\n</think>\n```\nIt answers last.",
    ],
)
def test_a_think_tag_that_is_only_mentioned_costs_nothing(model, text):
    model.queue(text, f"<think>Hmm.</think>{text}")
    assert [asker()[0].ask("Tell me.") for _ in range(2)] == [text, text]


def test_a_summary_built_on_cut_notes_is_incomplete(model, tmp_path, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__CONTEXT_TOKENS", "3000")
    log = [f"In {year} the keeper bought {year * 7} litres of oil for the lamp." for year in range(1700, 1900)]
    (tmp_path / "log.txt").write_text("\n\n".join(log))
    model.queue(completion(f"- {log[0]} [1]\n- In 1701 the keeper bought [1]", "preempted"), kind="text")
    model.defaults["text"] = f"{log[0]} [1]"
    result = ask("Summarise this", source="log.txt", no_review=True)
    assert (result.status, "this report is incomplete" in result.report) == ("partial", True)
    assert "<source notes>" in model.prompts("text")[-1] and "In 1701" not in model.prompts("text")[-1]
