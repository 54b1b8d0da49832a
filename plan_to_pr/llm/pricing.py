"""What a call costs. A model without a known price is never free."""

from dataclasses import dataclass

from plan_to_pr.core.config import Price
from plan_to_pr.core.providers import Billing, Model
from plan_to_pr.core.spend import Usage

ASSUMED_PRICE = Price(input=3, output=15)


@dataclass(frozen=True)
class Cost:
    usd: float | None
    assumed: bool = False


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode()) // 4)


def cost_of(usage: Usage, model: Model, override: Price | None, served_by: str = "") -> Cost:
    """`served_by` is the model that answered, which for an alias is not the one asked for."""
    if model.billing is None:
        return Cost(None)
    if override:
        return Cost(_at(override, usage))
    for name in filter(None, (served_by, model.name)):
        if (usd := _listed_price(usage, name, model.billing)) is not None:
            return Cost(usd)
    return Cost(_at(ASSUMED_PRICE, usage), assumed=True)


def _at(price: Price, usage: Usage) -> float:
    cached_price = price.input if price.cached_input is None else price.cached_input
    fresh = usage.input_tokens - usage.cached_tokens
    total = fresh * price.input + usage.cached_tokens * cached_price
    return (total + usage.output_tokens * price.output) / 1e6


def _listed_price(usage: Usage, name: str, billing: Billing) -> float | None:
    # Slow to import, and most commands never price anything.
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        cache_read_tokens=usage.cached_tokens,
        output_tokens=usage.output_tokens,
    )
    try:
        if billing.api_url:
            found = genai_prices.calc_price(counts, name, provider_api_url=billing.api_url)
        else:
            found = genai_prices.calc_price(counts, name, provider_id=billing.provider_id)
    except LookupError:
        # A proxy in front of a known model is priced as that model.
        return _listed_price(usage, name, Billing()) if billing.api_url else None
    return float(found.total_price)
