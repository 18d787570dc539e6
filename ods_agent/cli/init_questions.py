"""The questions of `ods init`, and the file that their answers make."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import typer

from ods_agent.cli.output import complain
from ods_agent.clients.chat import ChatClient
from ods_agent.clients.presets import PRESETS, server_for
from ods_agent.core.config import Settings
from ods_agent.core.config.loading import settings_from, unquoted, variable_for
from ods_agent.core.config.settings import split_commas
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import one_line
from ods_agent.sources.providers.loading import BUILT_IN, UnknownProvider, load_provider

_HEADING = """\
# Settings for ods. Flags and variables such as ODS_MODEL__NAME override them; `ods doctor` tries them.
# config.example.toml, in the source of ods, explains every key. Keep API keys in the environment, not here."""
# For each key: what it means, and an example to show while it is unset.
_KEYS: dict[str, dict[str, tuple[str, Any]]] = {
    "model": {
        "name": ("The model's name on its server. With none, reports quote their sources.", "my-model"),
        "preset": (f"One of {', '.join(PRESETS)}.", "ollama"),
        "base_url": ("Any OpenAI-compatible server, in place of the preset's.", "http://127.0.0.1:8080/v1"),
        "context_tokens": ("The model's window as its server is set up. By default it is looked up.", 32768),
    },
    "search": {
        "providers": (
            "Tried in this order. While unset, papers are looked for in OpenAlex first.",
            ["ddgs", "wikipedia"],
        ),
        "searxng_url": ("Your server, for the provider searxng. It must allow JSON.", "http://127.0.0.1:8888"),
    },
    "research": {
        "depth": ("quick, standard or deep.", None),
        "max_seconds": ("A run that reaches a limit reports what it has.", 120),
        "max_cost": ("US dollars for one run.", 0.05),
    },
}


class Interview:
    """Takes each answer from its flag, or else from the user if one is there, or else from the default."""

    def __init__(self, asking: bool) -> None:
        self._asking = asking
        self._tree: dict[str, dict[str, Any]] = {"model": {}, "search": {}}
        self.settings = Settings()

    def about_the_model(self, preset: str | None, name: str | None, address: str | None) -> None:
        question = f"Model provider ({', '.join(PRESETS)}, other or none)"
        preset = self._ask(
            question, "--preset", preset or (address and "other"), self._take_preset, None if name else "none"
        )
        if preset.lower() == "none":
            if name or address:
                raise OdsError(ErrorKind.INVALID_INPUT, "With --preset none there is no --model or --base-url to give.")
            return
        if address or preset.lower() == "other" or not server_for(self.settings.model)[0]:
            self._ask("The server's address", "--base-url", address, partial(self._take_address, "model", "base_url"))
        self._ask("The model's name on its server", "--model", name, partial(self._take, "model", "name"))
        if window := getattr(PRESETS.get(self.settings.model.preset or ""), "window", None):
            self._take("model", "context_tokens", window)  # so that the user sees what to raise

    def about_search(self, providers: str | None, address: str | None) -> None:
        question = f"Search providers in order, with commas ({', '.join(BUILT_IN)}), or auto"
        usual = "searxng" if address else "auto"
        self._ask(question, "--search", providers, self._take_providers, usual)
        if address or "searxng" in self.settings.search.provider_names:
            self._ask(
                "SearXNG's address", "--searxng-url", address, partial(self._take_address, "search", "searxng_url")
            )

    def _ask(
        self, question: str, flag: str, given: str | None, take: Callable[[str], None], usual: str | None = None
    ) -> str:
        while self._asking and not given:
            answer = unquoted(one_line(typer.prompt(question, default=usual, err=True)))
            try:
                if answer:
                    take(answer)
                    return answer
            except OdsError as error:
                complain(error.message)
        if not (answer := one_line(given or usual or "")):
            raise OdsError(ErrorKind.INVALID_INPUT, f"{question} is needed. Give it with {flag}.")
        take(answer)
        return answer

    def _take(self, section: str, key: str, value: Any) -> None:
        tree = self._tree | {section: self._tree[section] | {key: value}}
        self.settings, self._tree = settings_from(tree, "your answer"), tree

    def _take_preset(self, name: str) -> None:
        if name.lower() not in ("none", "other"):
            self._take("model", "preset", name)

    def _take_address(self, section: str, key: str, address: str) -> None:
        self._take(section, key, address)
        if urlsplit(address).username is not None or urlsplit(address).query:
            variable = variable_for(f"{section}.{key}")
            raise OdsError(ErrorKind.INVALID_INPUT, f"That address may hold a secret. Keep it in {variable} instead.")

    def _take_providers(self, answer: str) -> None:
        names = split_commas(answer.lower().replace(" ", ","))
        if names == ["auto"]:  # left unset
            return
        for name in names:
            try:
                load_provider(name, self.settings)
            except OdsError as error:  # a key or an address that it lacks comes later
                if isinstance(error, UnknownProvider):
                    raise
        self._take("search", "providers", names)


def to_toml(settings: Settings) -> str:
    lines = [_HEADING]
    for section, keys in _KEYS.items():
        lines.append(f"\n[{section}]")
        for key, (meaning, example) in keys.items():
            value = getattr(getattr(settings, section), key)
            written = json.dumps(example if value is None else value, ensure_ascii=False)  # TOML reads these alike
            lines += [f"# {meaning}", f"{'# ' if value is None else ''}{key} = {written}"]
    return "\n".join(lines) + "\n"


def still_to_do(settings: Settings) -> list[str]:
    """Each client names the variable that it lacks. Making one contacts nothing."""
    makers: list[Callable[[], object]] = [partial(ChatClient, settings)] if settings.model.name else []
    makers += [partial(load_provider, name, settings) for name in settings.search.provider_names]
    steps = []
    for make in makers:
        try:
            make()
        except OdsError as error:
            steps.append(error.message)
    if (settings.model.base_url or "").startswith("https://") and settings.model.preset != "azure":
        steps.append("If the model's server needs a key, set ODS_MODEL__API_KEY.")
    return steps
