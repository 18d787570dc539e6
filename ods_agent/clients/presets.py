"""Where a model is served, and with which key."""

import os
import re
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
    parallel: int | None = None  # if the server keeps further calls waiting, which would use up their time
    refuses: tuple[str, ...] = ()  # what need not be tried first


_NO_THINKING = {"thinking": {"type": "disabled"}}
_AZURE_HOST = r"https://[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.com(/|$)"
PRESETS = {
    "openai": Preset("https://api.openai.com/v1", "OPENAI_API_KEY", "openai", "max_completion_tokens"),
    "azure": Preset("", "AZURE_OPENAI_API_KEY", "azure", "max_completion_tokens"),  # each user has their own address
    "anthropic": Preset(
        "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", "anthropic", refuses=("maxItems", "json_object")
    ),
    "gemini": Preset("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY", "google"),
    "deepseek": Preset("https://api.deepseek.com", "DEEPSEEK_API_KEY", "deepseek", extra_body=_NO_THINKING),
    "zhipu": Preset("https://open.bigmodel.cn/api/paas/v4", "ZHIPUAI_API_KEY", "zhipuai", extra_body=_NO_THINKING),
    "moonshot": Preset("https://api.moonshot.cn/v1", "MOONSHOT_API_KEY", "moonshotai", extra_body=_NO_THINKING),
    "qwen": Preset(
        "https://dashscope.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY", extra_body={"enable_thinking": False}
    ),
    "openrouter": Preset("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "openrouter"),
    # Not localhost, which Windows tries as ::1 first, for 2 s a connection.
    "ollama": Preset("http://127.0.0.1:11434/v1", extra_body={"reasoning_effort": "none"}, window=4_096, parallel=1),
    "llamacpp": Preset("http://127.0.0.1:9931/v1"),
    "vllm": Preset("http://127.0.0.1:8000/v1"),
    "lmstudio": Preset("http://127.0.0.1:1234/v1"),
}


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    key: str = field(repr=False)
    key_variable: str
    preset: Preset | None
    headers: dict[str, str] = field(default_factory=dict, repr=False)


def server_for(model: ModelSettings) -> tuple[str, Preset | None]:
    """Its address, and the preset that is named or that has this address."""
    preset = PRESETS.get(model.preset or "")
    if model.preset == "azure" or (not preset and re.match(_AZURE_HOST, model.base_url or "")):
        return _at_azure(model.base_url or _address_in("AZURE_OPENAI_ENDPOINT")), PRESETS["azure"]
    usual = preset.base_url if preset else _address_in("OPENAI_BASE_URL") or PRESETS["openai"].base_url
    address = model.base_url or usual
    if not preset and address.endswith(":11434/v1"):  # on whichever host
        return address, PRESETS["ollama"]
    return address, preset or next((known for known in PRESETS.values() if known.base_url == address), None)


def endpoint_for(model: ModelSettings) -> Endpoint:
    """A key from a provider's customary variable goes only to the address that it belongs with."""
    (address, preset), paired = server_for(model), _address_in("OPENAI_BASE_URL")
    if not address or "?" in address or "#" in address:
        raise OdsError(
            ErrorKind.MISCONFIGURED,
            "The model needs an address with no query: set ODS_MODEL__BASE_URL. "
            "For Azure it is https://NAME.openai.azure.com/openai/v1, with the deployment's name as the model's.",
        )
    needed = preset.key_variable if preset and _is_own_address(address, preset) else None
    variables = [needed] if needed and not (needed == "OPENAI_API_KEY" and (model.base_url or paired)) else []
    variables += ["OPENAI_API_KEY"] if address == paired and not model.base_url else []
    keys = {"ODS_MODEL__API_KEY": model.api_key.get_secret_value() if model.api_key else ""}
    keys |= {name: os.environ.get(name, "").strip() for name in variables}
    variable = next(filter(keys.get, keys), variables[0] if variables else "ODS_MODEL__API_KEY")
    if needed and not keys[variable]:
        raise OdsError(
            ErrorKind.MISCONFIGURED,
            f"The model {model.name} at {address} needs a key: set {variable}. "
            "For another server, set ODS_MODEL__PRESET or ODS_MODEL__BASE_URL. Or use --no-model.",
        )
    headers = _openai_headers() if address == (paired or PRESETS["openai"].base_url) else {}
    if not all(text.isascii() and text.isprintable() for header in headers.items() for text in header):
        message = "OPENAI_ORG_ID, OPENAI_PROJECT_ID or OPENAI_CUSTOM_HEADERS holds a character that no header has."
        raise OdsError(ErrorKind.MISCONFIGURED, f"{message} Copy it again.")
    return Endpoint(address, keys[variable] or "none", variable, preset, headers)


def _is_own_address(address: str, preset: Preset) -> bool:
    if preset.base_url:
        return address == preset.base_url
    resource = _address_in("AZURE_OPENAI_ENDPOINT")
    return address == _at_azure(resource) if resource else bool(re.match(_AZURE_HOST, address))


def _at_azure(address: str) -> str:
    """Its portal gives only the host."""
    return f"{address}/openai/v1" if address.count("/") == 2 else address


def _address_in(variable: str) -> str:
    return os.environ.get(variable, "").strip().rstrip("/")


def _openai_headers() -> dict[str, str]:
    """From the variables that OpenAI's own library reads."""
    headers = {
        "OpenAI-Organization": os.environ.get("OPENAI_ORG_ID"),
        "OpenAI-Project": os.environ.get("OPENAI_PROJECT_ID"),
    }
    custom = (line.partition(":") for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines())
    headers |= {name.strip(): value.strip() for name, _, value in custom}
    return {name: value for name, value in headers.items() if value}
