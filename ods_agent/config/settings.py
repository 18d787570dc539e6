"""Every setting, with its default. `config.example.toml` explains them."""

import os
from functools import cached_property
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr

from ods_agent.redaction import Redactor, secrets_in
from ods_agent.text import is_web_address


def user_folder(kind: Literal["config", "data", "cache"]) -> Path:
    if home := os.environ.get("ODS_HOME"):
        return Path(home).expanduser() / ("cache" if kind == "cache" else "")
    return Path(getattr(platformdirs, f"user_{kind}_dir")("ods", appauthor=False))


def split_commas(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in value.replace("，", ",").split(",") if item.strip()]
    return value


def _check_address(value: str) -> str:
    if not is_web_address(value) or not urlsplit(value).hostname or urlsplit(value).port == 0:
        raise ValueError("it must be an address that starts with http:// or https://")
    return value.rstrip("/")


def _check_key(value: SecretStr) -> SecretStr:
    key = value.get_secret_value()
    if not (key.isascii() and key.isprintable()):
        raise ValueError("it holds a character that no key has; copy it again")
    return value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Commas = BeforeValidator(split_commas)
Lower = BeforeValidator(_lower)
Address = Annotated[str, AfterValidator(_check_address)]
Key = Annotated[SecretStr, AfterValidator(_check_key)]
Folder = Annotated[Path, AfterValidator(Path.expanduser)]
Network = Annotated[IPv4Network | IPv6Network, BeforeValidator(lambda value: ip_network(str(value), strict=False))]
Seconds = Annotated[float, Field(gt=0, le=86_400)]
Count = Annotated[int, Field(ge=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, defer_build=True)


class ModelSettings(Section):
    name: str | None = None
    plan_name: str | None = None
    write_name: str | None = None
    review_name: str | None = None
    base_url: Address | None = None
    api_key: Key | None = None
    context_tokens: Annotated[int, Field(ge=1024)] = 16_384
    timeout: Seconds = 180


class SearchSettings(Section):
    providers: Annotated[list[Annotated[str, Lower]], Commas, Field(min_length=1)] = ["ddgs", "wikipedia"]
    hits_per_query: Annotated[int, Field(ge=1, le=20)] = 10
    timeout: Seconds = 15
    searxng_url: Address | None = None
    wikipedia_url: Address = "https://{language}.wikipedia.org"


class FetchSettings(Section):
    timeout: Seconds = 15
    max_bytes: Count = 25_000_000
    allow_networks: Annotated[list[Network], Commas] = []


class ResearchSettings(Section):
    """What may differ from one question to the next."""

    depth: Annotated[Literal["quick", "standard", "deep"], Lower] = "standard"
    max_rounds: Annotated[int, Field(ge=1, le=20)] | None = None
    pages_per_round: Annotated[int, Field(ge=1, le=100)] = 5
    sources: Annotated[list[str], Commas] = []
    web: bool = False
    lang: Annotated[str, Lower, Field(pattern=r"^[a-z]{2,3}([-_][a-z]{2,4})?$")] | None = None
    style: Annotated[str, Field(max_length=1000)] | None = None
    strict: bool = False
    review: bool = True

    @property
    def rounds_allowed(self) -> int:
        return self.max_rounds or {"quick": 1, "standard": 2, "deep": 4}[self.depth]

    @property
    def local_sources(self) -> list[str]:
        return [source for source in self.sources if not is_web_address(source)]


class PermissionSettings(Section):
    network: Annotated[Literal["allow", "deny"], Lower] = "allow"
    read_files: Annotated[Literal["allow", "deny"], Lower] = "allow"
    side_effects: Annotated[Literal["allow", "ask", "deny"], Lower] = "ask"
    deny_skills: Annotated[list[str], Commas] = []


class NeuralSettings(Section):
    enabled: bool = True  # if the extra is installed
    embedding_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    reranker_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"


class McpServer(Section):
    command: Annotated[str, Field(min_length=1)]
    args: list[str] = []
    env: dict[str, SecretStr] = {}
    timeout: Seconds = 30

    def revealed_env(self) -> dict[str, str]:
        return {name: value.get_secret_value() for name, value in self.env.items()}


class Settings(Section):
    runs_dir: Folder = Path("runs")
    skills_dirs: Annotated[list[Folder], Commas] = []
    working_dir: Folder = Field(default_factory=Path.cwd)
    model: ModelSettings = Field(default_factory=ModelSettings)
    search: SearchSettings = Field(default_factory=SearchSettings)
    fetch: FetchSettings = Field(default_factory=FetchSettings)
    research: ResearchSettings = Field(default_factory=ResearchSettings)
    permissions: PermissionSettings = Field(default_factory=PermissionSettings)
    neural: NeuralSettings = Field(default_factory=NeuralSettings)
    skills: dict[Annotated[str, Lower], dict[str, Any]] = Field(default={}, repr=False)  # each skill's own section
    mcp_servers: dict[Annotated[str, Lower], McpServer] = {}

    def revealed(self) -> dict[str, Any]:
        """The settings as plain data, keys and all. Never write this out."""
        data = self.model_dump(mode="json")
        for name, section in self:
            if isinstance(section, Section):
                data[name] |= {key: item.get_secret_value() for key, item in section if isinstance(item, SecretStr)}
        for name, server in self.mcp_servers.items():
            data["mcp_servers"][name]["env"] = server.revealed_env()
        return data

    @cached_property
    def redactor(self) -> Redactor:
        for_servers = [value for server in self.mcp_servers.values() for value in server.revealed_env().values()]
        return Redactor([*secrets_in(self.revealed()), *for_servers, os.environ.get("OPENAI_API_KEY", "")])
