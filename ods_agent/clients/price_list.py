"""What a model call costs, and how much it may hold. Neither is ever guessed from the model's name alone."""

from typing import TYPE_CHECKING

from ods_agent.clients.presets import server_for
from ods_agent.core.config.settings import ModelSettings

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

DEFAULT_WINDOW = 16_384


def cost_of(settings: ModelSettings, model: str, input_tokens: int, output_tokens: int) -> float | None:
    """In US dollars, or None if the price is unknown."""
    if settings.input_price is not None and settings.output_price is not None:
        return (input_tokens * settings.input_price + output_tokens * settings.output_price) / 1_000_000
    listed = _look_up(settings, model, input_tokens, output_tokens)
    return float(listed.total_price) if listed else None


def window_of(settings: ModelSettings) -> int:
    """In tokens: as set, or else as the preset or the price list has it. Of several models, the smallest counts."""
    if settings.context_tokens:
        return settings.context_tokens
    _, preset = server_for(settings)
    if preset and preset.window:
        return preset.window
    listed = (_look_up(settings, name, 0, 0) for name in settings.names)
    return min(((found and found.model.context_window) or DEFAULT_WINDOW for found in listed), default=DEFAULT_WINDOW)


def _look_up(settings: ModelSettings, model: str, input_tokens: int, output_tokens: int) -> "PriceCalculation | None":
    address, preset = server_for(settings)
    provider = preset.priced_as if preset else None
    if not provider and not address.startswith("https://"):
        return None
    from genai_prices import Usage, calc_price  # its table is large

    usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    try:
        if provider:
            return calc_price(usage, model, provider_id=provider)
        return calc_price(usage, model, provider_api_url=address)
    except LookupError:
        return None
