"""Every setting, with its default. `config.example.toml` explains them."""

import json
import os
import re
from datetime import date
from functools import cached_property
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, SecretStr

from ods_agent.core.cite_styles import style_named
from ods_agent.core.keys import Redactor, secrets_in
from ods_agent.core.records import Redact
from ods_agent.core.text import is_web_address


def user_folder(kind: Literal["config", "data", "cache"]) -> Path:
    if home := os.environ.get("ODS_HOME"):
        return Path(home.strip('"')).expanduser() / ("cache" if kind == "cache" else "")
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


def _host(site: str) -> str:
    host = urlsplit(site if "//" in site else f"//{site}").hostname or ""
    if not re.fullmatch(r"[\w.:-]+", host := host.removeprefix("*").strip(".")):
        raise ValueError("it must be a host, such as sqlite.org")
    return host.encode("idna").decode()


def _days_or_date(value: Any) -> Any:
    """A number of days back, or a date. Year first is the only order that cannot be misread."""
    text = str(value).strip().lower()
    if back := re.fullmatch(r"(\d{1,5}) ?(d|w|m|y)(?:ays?|eeks?|onths?|ears?)?", text):
        return min(36_500, int(back[1]) * {"d": 1, "w": 7, "m": 30, "y": 365}[back[2]])
    if day := re.fullmatch(r"(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?))?)?[年月日]?", text):
        return date(*(int(part or 1) for part in day.groups()))
    raise ValueError("it must be a span such as 7d, 2w, 6m or 1y, or a date with the year first, such as 2026-01-31")


def _span_or_date(since: int | date) -> str:
    return f"{since}d" if isinstance(since, int) else since.isoformat()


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
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Hosts = Annotated[list[Annotated[str, AfterValidator(_host)]], Commas]
PresetName = Literal[
    "openai", "azure", "anthropic", "gemini", "deepseek", "zhipu", "moonshot", "qwen", "openrouter",
    "ollama", "llamacpp", "vllm", "lmstudio",
]  # fmt: skip


class SettingsGroup(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, defer_build=True)


class ModelSettings(SettingsGroup):
    preset: Annotated[PresetName, BeforeValidator(lambda name: re.sub(r"[\W_]", "", str(name)).lower())] | None = None
    name: str | None = None
    plan_name: str | None = None
    write_name: str | None = None
    review_name: str | None = None
    base_url: Address | None = None
    api_key: Key | None = None
    context_tokens: Annotated[int, Field(ge=1024)] | None = None  # if unset, it is looked up
    timeout: Seconds = 180
    parallel: Count | None = None  # the most calls at once
    extra_body: Annotated[dict[str, Any], BeforeValidator(lambda v: json.loads(v) if isinstance(v, str) else v)] = {}
    input_price: Dollars | None = None  # for a million tokens
    output_price: Dollars | None = None

    @property
    def names(self) -> list[str]:
        """Of the models for all jobs."""
        return [name for name in (self.name, self.plan_name, self.write_name, self.review_name) if name]


class SearchSettings(SettingsGroup):
    providers: Annotated[list[Annotated[str, Lower]], Commas, Field(min_length=1)] | None = None
    hits_per_query: Annotated[int, Field(ge=1, le=20)] = 15
    timeout: Seconds = 15
    searxng_url: Address | None = None
    wikipedia_url: Address = "https://{language}.wikipedia.org"
    contact: Annotated[str, Field(pattern=r"^[ -~]{3,200}$")] | None = None
    tavily_url: Address = "https://api.tavily.com"
    tavily_api_key: Key | None = None
    brave_url: Address = "https://api.search.brave.com"
    brave_api_key: Key | None = None
    bocha_url: Address = "https://api.bocha.cn"
    bocha_api_key: Key | None = None
    arxiv_url: Address = "https://export.arxiv.org"
    github_url: Address = "https://api.github.com"
    github_token: Key | None = None
    openalex_url: Address = "https://api.openalex.org"
    crossref_url: Address = "https://api.crossref.org"
    doi_url: Address = "https://doi.org"
    openalex_api_key: Key | None = None
    europepmc_url: Address = "https://www.ebi.ac.uk/europepmc/webservices/rest"
    stackexchange_url: Address = "https://api.stackexchange.com"
    stackexchange_api_key: Key | None = None
    stackexchange_site: Annotated[str, Lower, Field(pattern=r"^[a-z0-9.-]+$")] = "stackoverflow"

    @property
    def provider_names(self) -> list[str]:
        """While `providers` is unset, a scholarly question goes to the scholarly providers before these."""
        return self.providers or ["ddgs", "wikipedia"]


class FetchSettings(SettingsGroup):
    timeout: Seconds = 15
    max_bytes: Count = 25_000_000
    reader_seconds: Seconds = 60
    allow_networks: Annotated[list[Network], Commas] = []
    per_host: Count = 4
    cache_hours: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 6
    cache_bytes: Annotated[int, Field(ge=0, le=10**15)] = 200_000_000


class ResearchSettings(SettingsGroup):
    """What may differ from one question to the next."""

    depth: Annotated[Literal["quick", "standard", "deep"], Lower] = "standard"
    max_rounds: Annotated[int, Field(ge=1, le=20)] | None = None
    pages_per_round: Annotated[int, Field(ge=1, le=100)] = 10
    evidence_chars: Annotated[int, Field(ge=1_000, le=2_000_000)] = 24_000
    source_tokens: Annotated[int, Field(ge=0, le=2_000_000)] = 60_000
    sources: Annotated[list[str], Commas] = []
    include: Annotated[list[str], Commas] = []
    exclude: Annotated[list[str], Commas] = []
    web: bool = False
    follow_links: bool = False
    lang: Annotated[str, Lower, Field(pattern=r"^[a-z]{2,3}([-_][a-z]{2,4})?$")] | None = None
    style: Annotated[str, Field(max_length=1000)] | None = None
    cite: Annotated[str, AfterValidator(style_named)] | None = None
    since: Annotated[int | date, BeforeValidator(_days_or_date), PlainSerializer(_span_or_date)] | None = None
    sites: Hosts = []
    exclude_sites: Hosts = []
    max_seconds: Seconds | None = None
    max_tokens: Count = 1_000_000
    max_cost: Dollars | None = None
    redact: Annotated[Redact, Lower] = "secrets"
    strict: bool = False
    review: bool = True
    recall: bool = False

    def rounds_allowed(self, *, has_model: bool) -> int:
        if self.max_rounds or self.depth == "quick":
            return self.max_rounds or 1
        return 6 if has_model else 2

    @property
    def local_sources(self) -> list[str]:
        return [source for source in self.sources if not is_web_address(source)]


class PermissionSettings(SettingsGroup):
    network: Annotated[Literal["allow", "deny"], Lower] = "allow"
    read_files: Annotated[Literal["allow", "deny"], Lower] = "allow"
    side_effects: Annotated[Literal["allow", "ask", "deny"], Lower] = "ask"
    deny_skills: Annotated[list[str], Commas] = []


class MemorySettings(SettingsGroup):
    enabled: bool = True


class ClusterSettings(SettingsGroup):
    database_url: SecretStr | None = None


class McpServer(SettingsGroup):
    command: Annotated[str, Field(min_length=1)]
    args: list[str] = []
    env: dict[str, SecretStr] = {}
    timeout: Seconds = 30
    research_tools: Annotated[list[str], Commas] = []

    def revealed_env(self) -> dict[str, str]:
        return {name: value.get_secret_value() for name, value in self.env.items()}


class Settings(SettingsGroup):
    runs_dir: Folder = Path("runs")
    skills_dirs: Annotated[list[Folder], Commas] = []
    working_dir: Folder = Field(default_factory=Path.cwd)
    model: ModelSettings = Field(default_factory=ModelSettings)
    search: SearchSettings = Field(default_factory=SearchSettings)
    fetch: FetchSettings = Field(default_factory=FetchSettings)
    research: ResearchSettings = Field(default_factory=ResearchSettings)
    permissions: PermissionSettings = Field(default_factory=PermissionSettings)
    memory: MemorySettings = Field(default_factory=MemorySettings)
    cluster: ClusterSettings = Field(default_factory=ClusterSettings)
    skills: dict[Annotated[str, Lower], dict[str, Any]] = Field(default={}, repr=False)  # each skill's own section
    mcp_servers: dict[Annotated[str, Lower], McpServer] = {}

    def revealed(self) -> dict[str, Any]:
        """The settings as plain data, keys and all. Never write this out."""
        data = self.model_dump(mode="json")
        for name, section in self:
            if isinstance(section, SettingsGroup):
                data[name] |= {key: item.get_secret_value() for key, item in section if isinstance(item, SecretStr)}
        for name, server in self.mcp_servers.items():
            data["mcp_servers"][name]["env"] = server.revealed_env()
        return data

    @cached_property
    def redactor(self) -> Redactor:
        for_servers = [value for server in self.mcp_servers.values() for value in server.revealed_env().values()]
        customary = [value.strip() for name, value in os.environ.items() if name.endswith("_API_KEY")]
        return Redactor([*secrets_in(self.revealed()), *for_servers, *customary])
