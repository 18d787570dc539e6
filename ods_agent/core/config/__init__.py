"""The settings: `settings` says what they are, `loading` where they come from."""

from ods_agent.core.config.loading import load_settings, with_options
from ods_agent.core.config.settings import Settings

__all__ = ["Settings", "load_settings", "with_options"]
