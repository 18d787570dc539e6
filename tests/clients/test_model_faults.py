"""Models and their servers misbehave. Each refusal here has the shape that its provider documents or is known for."""

import json
import time
from itertools import pairwise
from pathlib import Path

import pytest
from pages import ANSWER, QUESTION, QUESTION_ZH
from servers import Response, completion, kind_of, prompt_of, refusal

from ods_agent import Agent, ask

PLAN = '{"lane": "research", "queries": ["Larkspur lighthouse height"]}'
DECOY = '{"lane": "direct", "queries": ["decoy"]}'
DRAFT = "The Larkspur lighthouse is 47 metres tall. [1]"
NO_WAIT = {"Retry-After": 0}


def error(status, message, headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


def saved(result):
    return json.loads((Path(result.run_dir) / "report.json").read_bytes())


def warned(result, words):
    return any(words in warning for warning in result.warnings)


def serve_through(model, gate):
    """`gate` may answer a request first. What it lets through is answered by what the prompt asks for."""

    def answer(request):
        prompt = prompt_of(request)
        reply = PLAN if '"lane"' in prompt else model.defaults["AssessmentReply"] if '"sufficient"' in prompt else None
        reply = reply or ({"problems": []} if '"problems"' in prompt else DRAFT)
        return gate(request) or completion(reply, prompt_tokens=len(prompt))

    model.route("/v1/chat/completions", answer)


@pytest.fixture
def long_pages(web):
    for n in range(4):
        years = range(1800 + 40 * n, 1840 + 40 * n)
        text = [
            f"In {year} a survey of how tall the Larkspur lighthouse is was filed as record {year * 7}."
            for year in years
        ]
        web.page(f"/survey{n}", f"Larkspur lighthouse survey {n}", *text)


@pytest.mark.parametrize("thought", ["<think>{}</think>\n", "{}\n</think>", "<thought>{}</thought>"])
def test_reasoning_is_neither_obeyed_nor_shown(web, model, thought):
    model.queue(thought.format(DECOY) + PLAN, kind="PlanReply")
    model.queue(thought.format("Let me muse. [1]") + DRAFT, kind="text")
    result = ask(QUESTION)
    assert "Larkspur lighthouse height" in web.queries
    assert ANSWER in result.answer
    assert "muse" not in result.report


def test_a_think_tag_in_code_is_part_of_the_answer(model):
    model.queue(f"{DRAFT} Its log uses `<think>` and `</think>` tags. [1]", kind="text")
    assert [claim.text for claim in ask(QUESTION).claims][:2] == [
        DRAFT[:-4],
        "Its log uses `<think>` and `</think>` tags.",
    ]


@pytest.mark.parametrize(
    ("replies", "calls", "used"),
    [
        ([f"```json\n{PLAN}\n```"], 1, True),
        ([f"Sure! Here is the plan: {PLAN} Hope it helps."], 1, True),
        (['["Larkspur lighthouse height"]'], 1, True),
        (['{"route": "web", "searches": ["x"]}', PLAN], 2, True),
        (["I would search the web.", "As I said, the web."], 2, False),
    ],
)
def test_untidy_data_is_salvaged_then_repaired_once_then_left_to_the_rules(web, model, replies, calls, used):
    model.queue(*replies, kind="PlanReply")
    result = ask(QUESTION)
    assert (result.status, model.kinds.count("PlanReply")) == ("answered", calls)
    assert ("Larkspur lighthouse height" in web.queries) == used
    assert warned(result, "The rules made the plan") != used


def has_format(*kinds):
    return lambda body: body.get("response_format", {}).get("type") in kinds


ECHO = {"detail": [{"loc": ["body", "response_format"], "msg": "Extra inputs", "input": "max_tokens context length"}]}
REJECTIONS = {
    "deepseek": (has_format("json_schema"), error(400, "This response_format type is unavailable now"), 2),
    "lmstudio": (
        has_format("json_schema", "json_object"),
        Response({"error": "'response_format.type' is bad"}, 400),
        3,
    ),
    "echoing 422": (has_format("json_schema", "json_object"), Response(ECHO, 422), 3),
    "gemini": (has_format("json_schema"), Response([{"error": {"code": 400, "message": "Invalid argument"}}], 400), 2),
    "a 500": (has_format("json_schema"), error(500, "Input should be 'text' or 'json_object', not json_schema"), 2),
    "openrouter": (has_format("json_schema"), error(404, "No endpoints can handle the requested parameters"), 2),
    "openai": (lambda body: "max_tokens" in body, error(400, "Unsupported parameter", param="max_tokens"), 1),
    "no system role": (
        lambda body: body["messages"][0]["role"] == "system",
        error(400, "System role not supported"),
        1,
    ),
    "no stream": (lambda body: "stream" in body, error(400, "Bad request"), 4),
    "no usage": (lambda body: "stream_options" in body, error(400, "Unknown name stream_options"), 1),
    "extra": (lambda body: "reasoning_effort" in body, error(400, "Unrecognized argument: reasoning_effort"), 1),
}


@pytest.mark.parametrize("server", REJECTIONS)
def test_a_rejected_parameter_is_stepped_down_and_remembered(model, monkeypatch, server):
    dislikes, rejection, steps = REJECTIONS[server]
    monkeypatch.setenv("ODS_MODEL__EXTRA_BODY", '{"reasoning_effort": "low"}')
    serve_through(model, lambda request: dislikes(request.json) and rejection)
    agent = Agent()
    for result in (agent.ask(QUESTION), agent.ask(QUESTION)):
        assert (result.status, len(result.warnings)) == ("answered", int(server == "extra"))
        assert warned(result, "refused reasoning_effort") == (server == "extra")
    assert sum(dislikes(request.json) for request in model.requests) == steps
    assert model.requests[-1].json.keys() & {"max_tokens", "max_completion_tokens"}
    assert ("reasoning_effort" in model.requests[-1].json) == (server != "extra")


def test_a_request_rejected_whatever_it_holds_teaches_nothing(model):
    model.queue(*[refusal(400, "No.")] * 7)
    result = ask(QUESTION)
    assert warned(result, "rejected the request")
    assert "AssessmentReply" in model.kinds  # with a schema again


@pytest.mark.parametrize(("ending", "status"), [("stop", "answered"), ("length", "partial")])
def test_a_reply_that_is_cut_off_is_continued_once(model, ending, status):
    model.queue(
        completion("The Larkspur lighthouse is 47", "length"), completion(" metres tall. [1]", ending), kind="text"
    )
    result = ask(QUESTION)
    assert (result.status, model.kinds.count("text")) == (status, 2)
    assert ANSWER in result.answer
    assert "/lighthouse" in result.report


def test_a_reply_that_breaks_off_is_asked_for_again(model):
    model.queue(Response(b'{"choices": [{"mess', headers={"Content-Length": 500}), kind="text")
    result = ask(QUESTION)
    assert (result.status, result.warnings, model.kinds.count("text")) == ("answered", [], 2)


EMPTY = {
    "null": (Response({"choices": [{"message": {"content": None}, "finish_reason": "stop"}]}), "empty twice"),
    "spaces": (completion("   \n  "), "empty twice"),
    "no choices": (Response({"choices": None}), "empty twice"),
    "error inside": (error(200, "Provider returned error", NO_WAIT, code=502), "Provider returned error"),
    "web page": (Response("<html>Welcome</html>", headers=NO_WAIT), "ODS_MODEL__BASE_URL"),
}


@pytest.mark.parametrize("case", EMPTY)
def test_an_empty_200_is_retried_and_then_the_sources_are_quoted(model, case):
    model.defaults["text"], said = EMPTY[case]
    result = ask(QUESTION)
    assert 2 <= model.kinds.count("text") <= 4
    assert ANSWER in result.answer
    assert result.claims[0].verdict == "quoted"
    assert warned(result, said)


def test_half_a_reply_that_ends_in_an_error_is_not_used(model):
    model.queue(completion("The Larkspur lighthouse is 4", "error"), kind="text")
    result = ask(QUESTION)
    assert ([claim.text for claim in result.claims], model.kinds.count("text")) == ([DRAFT[:-4]], 2)


def test_a_model_that_only_ever_reasons_gets_one_more_chance(model):
    model.defaults["text"] = completion("<think>Let me muse", "length")
    result = ask(QUESTION)
    assert (model.kinds.count("text"), ANSWER in result.answer) == (2, True)
    assert warned(result, "on reasoning")


MODERATION = {
    "azure": error(400, "The response was filtered", code="content_filter"),
    "qwen": error(400, "Input data may contain inappropriate content.", code="data_inspection_failed"),
    "deepseek": error(400, "Content Exists Risk"),
    "openrouter": error(403, "This model requires moderation. Your input was flagged", code=403),
    "openai": completion("", "content_filter"),
    "zhipu": error(400, "系统检测到输入或生成内容可能包含不安全或敏感内容", code="1301"),
    "moonshot": error(400, "The request was rejected because it was considered high risk", type="content_filter"),
}


@pytest.mark.parametrize("provider", MODERATION)
def test_a_moderated_prompt_is_not_sent_again(model, provider):
    serve_through(model, lambda request: ANSWER in prompt_of(request) and MODERATION[provider])
    result = ask(QUESTION)
    assert len(set(model.prompts())) == len(model.prompts())
    assert ANSWER in result.answer
    assert warned(result, "moderation")


TOO_LONG = {
    "openai": error(400, "Your input exceeds the limit.", code="context_length_exceeded"),
    "openai 429": error(429, "Request too large for gpt-4o on tokens per min (TPM)", code="rate_limit_exceeded"),
    "deepseek": error(400, "This model's maximum context length is 65536 tokens."),
    "qwen": error(400, "Range of input length should be [1, 30720]", code="invalid_parameter_error"),
    "ollama": error(400, "the prompt is longer than the context length"),
    "llamacpp": error(400, "too big", type="exceed_context_size_error", n_prompt_tokens=9000, n_ctx=4096),
    "vllm": Response({"object": "error", "message": "This model's maximum context length is 4096 tokens."}, 400),
    "lmstudio": Response({"error": "The model is loaded with a context length of only 4096 tokens"}, 400),
    "openrouter": error(200, "This endpoint's maximum context length is 8192 tokens.", code=400),
    "anthropic": error(400, "prompt is too long: 210000 tokens > 200000 maximum"),
    "gemini": Response([{"error": {"code": 400, "message": "The input exceeds the maximum number of tokens"}}], 400),
    "zhipu": error(400, "Prompt 超长", code="1261"),
    "moonshot": error(400, "Invalid request: Your request exceeded model token limit: 8192"),
    "a gateway": Response("<h1>413</h1>", 413),
}


@pytest.mark.parametrize("provider", TOO_LONG)
def test_a_prompt_that_is_too_long_is_shrunk(model, long_pages, provider):
    model.queue(TOO_LONG[provider], kind="text")
    result = ask(QUESTION, depth="quick")
    first, second = model.prompts("text")
    assert len(second) < len(first)
    assert warned(result, "ODS_MODEL__CONTEXT_TOKENS")
    assert not warned(result, "without the model")


def test_chinese_is_budgeted_at_a_token_a_character(web, model, monkeypatch):
    for n in range(4):
        text = [
            f"第{n}{i}次测量青岚大桥全长多少米时，工程人员沿着桥面逐段记录了{i * 37 + n}处数据。" for i in range(60)
        ]
        web.page(f"/cl{n}", f"青岚大桥测量{n}", *text)
    monkeypatch.setenv("ODS_MODEL__CONTEXT_TOKENS", "1400")
    ask(QUESTION_ZH)
    sizes = [sum(not char.isascii() for char in prompt_of(r)) + r.json["max_tokens"] for r in model.requests]
    assert 700 < max(sizes) <= 1400


@pytest.mark.parametrize(("characters_a_token", "cut"), [(5, False), (9, True)])
def test_a_server_that_cuts_prompts_silently_is_noticed(model, long_pages, characters_a_token, cut):
    model.queue(lambda r: completion(DRAFT, prompt_tokens=len(prompt_of(r)) // characters_a_token), kind="text")
    result = ask(QUESTION, style="Write plainly. " * 60)  # a short prompt fits any window, and is not judged
    assert warned(result, "OLLAMA_CONTEXT_LENGTH") == cut


@pytest.mark.parametrize(
    "busy",
    [
        error(429, "Rate limit reached", {"Retry-After": "0.1"}, code="rate_limit_exceeded"),
        error(429, "Slow down", {"retry-after-ms": 100, "Retry-After": 100}, code="slow_down"),
        error(429, "Too many tokens, please wait before trying again.", {"Retry-After": "0.1"}),
        error(429, "Allocated quota exceeded", {"Retry-After": "0.1"}, code="insufficient_quota"),
        error(402, "Requests in flight hold your credits", {"Retry-After": "0.1"}, code=402),
        error(429, "您当前使用该API的并发数过高", {"Retry-After": "0.1"}, code="1302"),
    ],
)
def test_a_throttle_is_waited_out_as_told(model, busy):
    arrivals = []
    serve_through(model, lambda request: arrivals.append(time.monotonic()) or (len(arrivals) <= 2 and busy))
    result = ask(QUESTION)
    assert (result.status, result.warnings) == ("answered", [])
    assert all(0.1 <= later - earlier < 50 for earlier, later in pairwise(arrivals[:3]))


def test_a_wait_beyond_the_timeout_is_not_begun(model):
    model.defaults["text"] = error(429, "Daily limit", {"Retry-After": 86_400})
    result = ask(QUESTION)
    assert (model.kinds.count("text"), ANSWER in result.answer, warned(result, "throttling")) == (1, True, True)


FATAL = {
    "openai key": (error(401, "Incorrect API key provided: sk-ab***yz", code="invalid_api_key"), "bad_key"),
    "gemini key": (Response([{"error": {"code": 400, "message": "API key not valid."}}], 400), "bad_key"),
    "gemini 400": (Response([{"error": {"code": 400, "message": "Please pass a valid API key"}}], 400), "bad_key"),
    "openai quota": (error(429, "You exceeded your current quota", NO_WAIT, type="insufficient_quota"), "no_credit"),
    "openai balance": (error(429, "No", NO_WAIT, code="credit_balance_exhausted"), "no_credit"),
    "openai limit": (error(429, "No", NO_WAIT, code="project_spend_limit_exceeded"), "no_credit"),
    "deepseek": (error(402, "Insufficient Balance"), "no_credit"),
    "qwen": (error(400, "Access denied", code="Arrearage"), "no_credit"),
    "openrouter": (error(200, "Add more", code=402), "no_credit"),
    "ollama model": (error(404, "model 'scripted' not found"), "misconfigured"),
    "deepseek model": (error(400, "Model Not Exist"), "misconfigured"),
    "zhipu model": (error(400, "模型不存在，请检查模型代码。", code="1211"), "misconfigured"),
    "zhipu arrears": (error(429, "您的账户已欠费，请充值后重试。", NO_WAIT, code="1113"), "no_credit"),
    "zhipu quota": (error(429, "已达到今日调用次数限额", NO_WAIT, code="1304"), "no_credit"),
    "moonshot": (error(403, "Your account is suspended", type="exceeded_current_quota_error"), "no_credit"),
    "gemini region": (error(400, "User location is not supported for the API use."), "misconfigured"),
    "gemini tier": (error(429, "Quota exceeded for metric: x, limit: 0\nPlease retry in 0.01s."), "no_credit"),
}


@pytest.mark.parametrize("case", FATAL)
def test_what_waiting_cannot_mend_stops_at_once_with_the_work_saved(model, case):
    model.defaults["text"], reason = FATAL[case]
    result = ask(QUESTION)
    assert (result.status, result.stop_reason, kind_of(model.requests[-1])) == ("failed", reason, "text")
    assert model.kinds.count("text") == 1
    assert saved(result)["sources"][0]["url"].endswith("/lighthouse")
    assert any(ANSWER in page.read_text(encoding="utf-8") for page in Path(result.run_dir, "pages").iterdir())
    assert "sk-ab" not in result.model_dump_json()


def test_a_403_gives_the_servers_reason(model):
    model.queue(error(403, "Country, region, or territory not supported"))
    assert "region" in ask(QUESTION).error


def test_a_model_that_always_wants_more_is_stopped_by_a_vain_round(web, model):
    web.rank = lambda query: ["/lighthouse", "/ferry"]
    model.defaults["AssessmentReply"] = lambda request: {
        "sufficient": False,
        "gaps": ["more"],
        "queries": [QUESTION, f"Larkspur lighthouse keeper {'abcdefgh'[len(model.requests)] * 4}"],
    }
    result = ask(QUESTION, max_rounds=5)
    assert (result.rounds, ANSWER in result.answer) == (2, True)
    assert len(set(web.queries)) == len(web.queries)
    assert len(set(web.fetched)) == len(web.fetched)
