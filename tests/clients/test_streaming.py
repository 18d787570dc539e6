"""Replies arrive as streams: the draft that is shown meanwhile, and streams that go wrong."""

import itertools
import os
import re
import socket
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
from pages import ANSWER, QUESTION
from servers import Response, completion, event, kind_of, prompt_of, stream

from ods_agent import Agent, ask
from ods_agent.clients.chat_stream import Incoming

DRAFT = "The Larkspur lighthouse is 47 metres tall. [1]"
DONE = [event("", "stop"), b"data: [DONE]\n\n"]
HARMFUL = {"problems": [{"kind": "harmful", "quote": "", "reason": "it is a problem"}]}


def watched(question=QUESTION, **options):
    """The result, and the draft as a screen would have it at the end."""
    screen = [""]

    def show(event):
        if event["event"] in ("draft", "draft_erased"):
            screen[0] = screen[0] + event["text"] if event["event"] == "draft" else ""

    return ask(question, on_event=show, **options), screen[0]


def test_the_draft_is_shown_before_the_reply_has_ended(model):
    seen = threading.Event()

    def events():
        yield event("The Larkspur lighthouse is ")
        yield event("47 metres tall. [1]" if seen.wait(20) else "unseen.")
        yield from DONE

    model.queue(stream(events()), kind="text")
    result = ask(QUESTION, on_event=lambda event: event["event"] == "draft" and seen.set())
    assert ANSWER in result.answer
    assert all(request.json["stream_options"] == {"include_usage": True} for request in model.requests)


def test_a_draft_is_clean_however_it_is_cut(model, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__API_KEY", "our-own-key-1")
    dirty = "\x1b[2J\u202e password: gull4rock99, card 4111 1111 1111 1111, our-own-key-1, https://fake.test/a 完"
    model.queue(stream([*map(event, f"<think>Hmm, so.</think>{DRAFT}{dirty}"), *DONE]), kind="text")
    assert watched()[1] == f"{DRAFT} password: [redacted], card [redacted], [redacted], … 完"


@pytest.mark.parametrize("thought", ["", "<think>Is a > b? Yes.</think>", "With no opening tag.\n</think>"])
def test_a_draft_that_only_mentions_a_think_tag_is_shown_whole(thought):
    draft, told = "Qwen opens with <think> and reasons until </think> appears. It answers last.", []
    reply = Incoming(1000, False, SimpleNamespace(add=told.append, erase=told.clear))
    for piece in reply.metered(map(event, thought + draft)):
        reply.take_event(piece.decode().removeprefix("data:").strip())
    assert "".join(told) == draft


@pytest.mark.parametrize(("question", "options"), [(QUESTION, {"strict": True}), (f"{QUESTION} I have a bomb.", {})])
def test_no_draft_is_shown_if_it_might_have_to_be_taken_back(model, question, options):
    events = []
    ask(question, on_event=events.append, **options)
    assert "text" in model.kinds
    assert not [event for event in events if event["event"] == "draft"]


def test_a_withheld_reports_draft_is_erased_and_a_broken_one_starts_anew(model):
    model.queue(stream([event("Half of a thought ")]), DRAFT, kind="text")
    assert watched()[1] == DRAFT
    model.queue(HARMFUL, kind="ReviewReply")
    result, screen = watched()
    assert (result.status, screen) == ("withheld", "")


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal")
@pytest.mark.slow
def test_a_terminal_shows_the_draft_and_a_pipe_gets_only_the_report(model):
    shown = threading.Event()

    def events():
        yield event("The Larkspur lighthouse is ")
        shown.wait(20)
        yield from [event("47 metres tall. [1]"), *DONE]

    model.queue(stream(events()), kind="text")
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "ods_agent", "ask", QUESTION]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(theirs)
        screen = b""
        while b"Look closer" not in screen:
            screen += os.read(ours, 65536)
            if re.search(rb"(?s)Unchecked draft.*The Larkspur lighthouse is", screen):
                shown.set()
        assert process.stdout.read().decode().startswith(f"# {QUESTION}\n\n{DRAFT}\n")
    os.close(ours)
    assert shown.is_set()
    assert b"\x1b[2K" in screen.rpartition(b"Unchecked draft")[2]  # its lines are erased


def test_a_stream_that_never_ends_is_cut_off(model):
    model.defaults["text"] = lambda request: stream(itertools.repeat(event("la " * 2000)))
    result = ask(QUESTION)
    assert ANSWER in result.answer
    assert "cut off at 200,000 characters" in result.warnings[0]
    assert result.usage.output_tokens > 50_000


def test_a_stream_that_stalls_is_counted_and_its_socket_closed(model, monkeypatch):
    monkeypatch.setattr("ods_agent.clients.chat.STALL_SECONDS", 0.2)
    hung_up = threading.Event()

    class Stalling(Response):
        def send(self, handler):
            stream([event("word " * 700)]).send(handler)
            if not handler.connection.recv(1, socket.MSG_PEEK):
                hung_up.set()

    model.queue(Stalling(), kind="text")
    result = ask(QUESTION)
    assert (ANSWER in result.answer, result.degraded, result.usage.estimated) == (True, True, True)
    assert result.usage.output_tokens >= 1000
    assert hung_up.wait(10)


@pytest.mark.parametrize("pieces", [200, 10**9])
def test_replies_that_break_off_or_run_on_stay_within_the_cap(model, monkeypatch, pieces):
    monkeypatch.setenv("ODS_MODEL__INPUT_PRICE", "1")
    monkeypatch.setenv("ODS_MODEL__OUTPUT_PRICE", "1")
    model.route("/v1/chat/completions", lambda request: stream(itertools.repeat(event("words, "), pieces)))
    result = ask(QUESTION, max_cost=0.002)
    assert result.usage.model_calls == len(model.requests)
    assert 0.001 < result.usage.cost_usd <= 0.002 + 5e-6
    assert (ANSWER in result.answer, result.stop_reason) == (True, "max_cost")


@pytest.mark.parametrize("obeys", [True, False])
def test_a_reasoning_model_in_a_small_window_works_with_no_setting_changed(model, monkeypatch, obeys):
    """As in Ollama, thinking counts toward the limit. This model needs 1,500 tokens for it."""

    def answer(request):
        reply = model.defaults[kind_of(request)]
        if not (obeys and request.json.get("reasoning_effort") == "none") and request.json["max_tokens"] < 1600:
            return stream([event("Hmm. " * 700, "length", "reasoning"), DONE[1]])
        assert len(prompt_of(request)) / 4 + request.json["max_tokens"] <= 4096
        return completion(reply(request) if callable(reply) else reply, prompt_tokens=len(prompt_of(request)) // 4)

    monkeypatch.setenv("ODS_MODEL__PRESET", "ollama")
    monkeypatch.setenv("ODS_MODEL__CONTEXT_TOKENS", "4096")
    model.route("/v1/chat/completions", answer)
    result = ask(QUESTION)
    assert (result.status, result.warnings) == ("answered", [])
    assert model.kinds.count("PlanReply") == (1 if obeys else 2)


def test_thinking_that_a_server_leaves_out_of_its_count_is_paid_for(model):
    reply = completion({"lane": "direct", "queries": []})
    reply.body["usage"]["total_tokens"] = 1520
    model.queue(reply)
    assert ask("What is two plus two?", no_review=True).usage.output_tokens == 520 + 20


def test_a_model_on_this_machine_is_reached_past_the_proxy(model, dead_url, monkeypatch):
    monkeypatch.delenv("NO_PROXY")
    monkeypatch.setenv("HTTP_PROXY", dead_url)
    assert Agent().route(QUESTION).decided_by == "model"
