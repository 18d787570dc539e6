"""Presets, a model for each job, cost, and the limits on a run."""

from dataclasses import replace

import pytest
from pages import ANSWER, QUESTION
from servers import Response, kind_of, refusal

from ods_agent import Agent, OdsError, ask
from ods_agent.clients.presets import PRESETS


@pytest.fixture
def preset(model, monkeypatch):
    """Choose a preset whose own address has been moved to the scripted model."""

    def choose(name):
        monkeypatch.setitem(PRESETS, name, replace(PRESETS[name], base_url=model.base_url))
        monkeypatch.setenv("ODS_MODEL__PRESET", name)
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", model.base_url)
        monkeypatch.delenv("ODS_MODEL__BASE_URL")
        for variable in filter(None, (known.key_variable for known in PRESETS.values())):
            monkeypatch.setenv(variable, f"key-in-{variable}")

    return choose


@pytest.fixture
def priced(model, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__INPUT_PRICE", "10")
    monkeypatch.setenv("ODS_MODEL__OUTPUT_PRICE", "30")


@pytest.mark.parametrize(
    ("name", "key", "fields"),
    [
        ("openai", "key-in-OPENAI_API_KEY", {"max_completion_tokens"}),
        ("deepseek", "key-in-DEEPSEEK_API_KEY", {"max_tokens", "thinking"}),
        ("azure", "key-in-AZURE_OPENAI_API_KEY", {"max_completion_tokens"}),
        ("anthropic", "key-in-ANTHROPIC_API_KEY", {"max_tokens"}),
        ("gemini", "key-in-GEMINI_API_KEY", {"max_tokens"}),
        ("zhipu", "key-in-ZHIPUAI_API_KEY", {"max_tokens", "thinking"}),
        ("moonshot", "key-in-MOONSHOT_API_KEY", {"max_tokens", "thinking"}),
        ("qwen", "key-in-DASHSCOPE_API_KEY", {"max_tokens", "enable_thinking"}),
        ("openrouter", "key-in-OPENROUTER_API_KEY", {"max_tokens"}),
        ("ollama", "none", {"max_tokens", "reasoning_effort"}),
        *[(name, "none", {"max_tokens"}) for name in ("llamacpp", "vllm", "lmstudio")],
    ],
)
def test_a_preset_sends_its_own_key_and_fields(model, preset, name, key, fields):
    preset(name)
    assert ask(QUESTION, depth="quick").status == "answered"
    assert {request.headers["Authorization"] for request in model.requests} == {f"Bearer {key}"}
    assert set(model.requests[-1].json) == {"model", "messages", "stream", "stream_options", *fields}


@pytest.mark.parametrize("name", [name for name, known in PRESETS.items() if known.key_variable])
def test_a_presets_key_does_not_follow_it_to_another_address(model, monkeypatch, name):
    monkeypatch.setenv("ODS_MODEL__PRESET", name)
    monkeypatch.setenv(PRESETS[name].key_variable, "made-up-key")
    Agent().route(QUESTION)
    assert model.requests[0].headers["Authorization"] == "Bearer none"


@pytest.mark.parametrize("key", ["", '"made-up-key"', "made-up-key…"])
def test_a_missing_or_mangled_key_is_named_before_a_run(model, preset, monkeypatch, key):
    preset("deepseek")
    monkeypatch.setenv("DEEPSEEK_API_KEY", key)
    with pytest.raises(OdsError, match="DEEPSEEK_API_KEY") as raised:
        ask(QUESTION)
    assert ("made-up" in raised.value.message, model.requests) == (False, [])


def test_a_refused_key_is_named_by_its_own_variable(model, preset):
    preset("qwen")
    model.queue(refusal(401))
    assert "DASHSCOPE_API_KEY" in ask(QUESTION).error


def test_a_presets_field_is_dropped_for_a_model_that_refuses_it(model, preset):
    preset("qwen")
    model.queue(refusal(400, "The value of the enable_thinking parameter is restricted to True."))
    assert ask(QUESTION).warnings == []
    assert ["enable_thinking" in request.json for request in model.requests[:3]] == [True, False, False]


@pytest.mark.parametrize("address_from", ["ODS_MODEL__BASE_URL", "OPENAI_BASE_URL"])
def test_openais_variables_go_only_to_the_address_that_they_belong_with(model, monkeypatch, address_from):
    monkeypatch.delenv("ODS_MODEL__BASE_URL")
    monkeypatch.setenv(address_from, model.base_url)
    for name in ("ORG_ID", "PROJECT_ID", "API_KEY", "ADMIN_KEY", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", f"private-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private-team\n authorization : Bearer private-token")
    Agent().route(QUESTION)
    headers = model.requests[0].headers
    sent = {name.lower() for name, value in headers.items() if "private" in value}
    if address_from == "OPENAI_BASE_URL":
        assert sent == {"authorization", "openai-organization", "openai-project", "x-team"}
    else:
        assert (sent, headers["Authorization"]) == (set(), "Bearer none")


def test_each_job_may_have_its_own_model(model, monkeypatch):
    for job in ("plan", "write", "review"):
        monkeypatch.setenv(f"ODS_MODEL__{job.upper()}_NAME", job)
    ask(QUESTION)
    used = {(kind_of(request), request.json["model"]) for request in model.requests}
    assert used == {("PlanReply", "plan"), ("AssessmentReply", "plan"), ("text", "write"), ("ReviewReply", "review")}


def test_cost_follows_the_given_prices(model, priced):
    usage = ask(QUESTION).usage
    assert (usage.model_calls, usage.output_tokens) == (len(model.requests), 20 * len(model.requests))
    assert usage.cost_usd == pytest.approx((usage.input_tokens * 10 + usage.output_tokens * 30) / 1e6)
    assert not usage.estimated


@pytest.mark.parametrize(
    ("provider", "name", "known"),
    [("openai", "gpt-4o", True), ("openai", "made-up", False), ("ollama", "gpt-4o", False)],
)
def test_cost_is_unknown_unless_the_provider_lists_the_model(preset, provider, name, known):
    preset(provider)
    cost = ask(QUESTION, model=name, depth="quick").usage.cost_usd
    assert cost > 0 if known else cost is None


def test_missing_usage_is_estimated_and_labelled(ods, model):
    model.defaults["text"] = Response({"choices": [{"message": {"content": f"It is {ANSWER} tall. [1]"}}]})
    assert "tokens (estimated), cost unknown" in ods("ask", QUESTION).stderr


@pytest.mark.parametrize(
    ("limit", "calls"),
    [({"max_tokens": 100}, 0), ({"max_cost": 0}, 0), ({"max_tokens": 900}, 1), ({"max_cost": 0.012}, 1)],
)
def test_a_limit_is_checked_before_spending_and_the_run_still_reports(model, priced, limit, calls):
    result = ask(QUESTION, **limit)
    assert (result.stop_reason, len(model.requests)) == (*limit, calls)
    assert ANSWER in result.answer
    assert result.usage.input_tokens + result.usage.output_tokens <= limit.get("max_tokens", 10_000)
    assert (result.usage.cost_usd or 0) <= limit.get("max_cost", 1)
    assert all(request.json["max_tokens"] < 900 for request in model.requests)


def test_max_cost_is_refused_when_the_price_is_unknown(model):
    with pytest.raises(OdsError, match="ODS_MODEL__INPUT_PRICE"):
        ask(QUESTION, max_cost=1)
    assert model.requests == []


@pytest.mark.slow
def test_max_seconds_ends_a_wait_for_the_model_and_the_run_still_reports(model):
    agent = Agent()
    agent.ask(QUESTION)  # so that imports take none of the time
    model.defaults["text"] = model.hang
    result = agent.ask(QUESTION, max_seconds=2)
    assert (result.stop_reason, ANSWER in result.answer) == ("max_seconds", True)
    assert result.usage.seconds < 60
