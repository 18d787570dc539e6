"""The settings for going back to a run.

A run's folder may come from someone else. So it says what was asked, but never where keys go or which code is loaded.
"""

from collections.abc import Mapping
from typing import Any

from ods_agent.core.config.loading import with_changes, with_options
from ods_agent.core.config.settings import Settings
from ods_agent.core.errors import ErrorKind, OdsError

KEPT_OPTIONS = ("model", "search")  # flags that hold for the whole run, whatever the environment says later


def for_continuing(current: Settings, stored: Mapping[str, Any], flags: Mapping[str, Any]) -> Settings:
    """The run's own research settings, over today's connections: a key or an address may have been mended since."""
    settings = with_options(current, {name: flags[name] for name in KEPT_OPTIONS if name in flags})
    was, now = stored["model"], settings.model
    moved = (was["base_url"] or was["preset"]) and not (now.base_url or now.preset)
    if was["name"] and (moved or not now.name):
        message = f"That run used the model {was['name']}. Set it up as it was then, or give the same --config."
        raise OdsError(ErrorKind.MISCONFIGURED, message)
    model = {"name": was["name"] and now.name, "context_tokens": was["context_tokens"]}
    return with_changes(
        settings, {"research": stored["research"], "working_dir": stored["working_dir"], "model": model}
    )


def for_follow_up(settings: Settings, stored: Mapping[str, Any]) -> Settings:
    """A follow-up stays with the earlier run's sources unless it names its own, so that private words stay private."""
    if settings.research.sources or not stored["research"]["sources"]:
        return settings
    now, was = settings.research, stored["research"]
    research = {"sources": was["sources"], "web": now.web or was["web"]}
    excluded = list(dict.fromkeys([*was["exclude"], *now.exclude]))
    research |= {"include": now.include or was["include"], "exclude": excluded}
    return with_changes(settings, {"research": research, "working_dir": stored["working_dir"]})


def for_replay(stored: Mapping[str, Any]) -> Settings:
    """Only what pure steps depend on."""
    model = {key: value for key, value in stored["model"].items() if key.endswith(("name", "context_tokens"))}
    kept = {key: stored[key] for key in ("research", "skills_dirs")}
    return with_changes(Settings(), {**kept, "model": model, "memory": {"enabled": False}})
