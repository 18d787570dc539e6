"""What a model call costs."""

from ods_agent.clients.presets import Endpoint
from ods_agent.core.config.settings import ModelSettings


def cost_of(
    settings: ModelSettings, endpoint: Endpoint, model: str, input_tokens: int, output_tokens: int
) -> float | None:
    """In US dollars, or None if the price is unknown. It is never guessed from the model's name alone."""
    if settings.input_price is not None and settings.output_price is not None:
        return (input_tokens * settings.input_price + output_tokens * settings.output_price) / 1_000_000
    provider = endpoint.preset.priced_as if endpoint.preset else None
    if not provider and not endpoint.base_url.startswith("https://"):
        return None
    from genai_prices import Usage, calc_price  # its table is large

    usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    try:
        price = (
            calc_price(usage, model, provider_id=provider)
            if provider
            else calc_price(usage, model, provider_api_url=endpoint.base_url)
        )
    except LookupError:
        return None
    return float(price.total_price)
