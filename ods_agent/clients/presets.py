"""Where a model is served, and with which key."""

import os
from dataclasses import dataclass, field
from typing import Any

from ods_agent.core.config.settings import ModelSettings
from ods_agent.core.errors import ErrorKind, OdsError


@dataclass(frozen=True)
class Preset:
    base_url: str
    key_variable: str | None = None  # a server on the user's own machine needs no key
    priced_as: str | None = None  # the provider's id in genai-prices
    limit_field: str = "max_tokens"
    extra_body: dict[str, Any] = field(default_factory=dict)
    window: int | None = None  # if the server gives less than its models could take, and cuts prompts silently


PRESETS = {
    "openai": Preset("https://api.openai.com/v1", "OPENAI_API_KEY", "openai", "max_completion_tokens"),
    "deepseek": Preset(
        "https://api.deepseek.com", "DEEPSEEK_API_KEY", "deepseek", extra_body={"thinking": {"type": "disabled"}}
    ),
    "qwen": Preset(
        "https://dashscope.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY", extra_body={"enable_thinking": False}
    ),
    "openrouter": Preset("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "openrouter"),
    "ollama": Preset("http://localhost:11434/v1", extra_body={"reasoning_effort": "none"}, window=4_096),
    "llamacpp": Preset("http://127.0.0.1:9931/v1"),
    "vllm": Preset("http://localhost:8000/v1"),
    "lmstudio": Preset("http://localhost:1234/v1"),
}


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    key: str = field(repr=False)
    preset: Preset | None
    headers: dict[str, str] = field(default_factory=dict, repr=False)


def server_for(model: ModelSettings) -> tuple[str, Preset | None]:
    """Its address, and the preset that is named or that has this address."""
    preset = PRESETS.get(model.preset or "")
    address = model.base_url or (preset.base_url if preset else _paired_address() or PRESETS["openai"].base_url)
    return address, preset or next((known for known in PRESETS.values() if known.base_url == address), None)


def endpoint_for(model: ModelSettings) -> Endpoint:
    """A key from a provider's customary variable goes only to the address that it belongs with."""
    (address, preset), paired = server_for(model), _paired_address()
    own_address = preset is not None and address == preset.base_url
    variable = preset.key_variable if preset and own_address else None
    if variable in (None, "OPENAI_API_KEY") and (model.base_url or paired):
        variable = "OPENAI_API_KEY" if address == paired and not model.base_url else None
    key = model.api_key.get_secret_value() if model.api_key else os.environ.get(variable or "", "").strip()
    if not key and preset and own_address and preset.key_variable:
        raise OdsError(
            ErrorKind.MISCONFIGURED,
            f"The model {model.name} at {address} needs a key: set {variable or 'ODS_MODEL__API_KEY'}. "
            "For another server, set ODS_MODEL__PRESET or ODS_MODEL__BASE_URL. Or use --no-model.",
        )
    meant = address == (paired or PRESETS["openai"].base_url)
    return Endpoint(address, key or "none", preset, _openai_headers() if meant else {})


def _paired_address() -> str:
    return os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/")


def _openai_headers() -> dict[str, str]:
    """From the variables that OpenAI's own library reads."""
    headers = {
        "OpenAI-Organization": os.environ.get("OPENAI_ORG_ID"),
        "OpenAI-Project": os.environ.get("OPENAI_PROJECT_ID"),
    }
    custom = (line.partition(":") for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines())
    headers |= {name.strip(): value.strip() for name, _, value in custom}
    return {name: value for name, value in headers.items() if value}
