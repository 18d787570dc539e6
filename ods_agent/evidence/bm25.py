"""The BM25 formula. A text's score is the sum of `rarity * saturation` over the query's terms."""

import math

_K1, _B = 1.2, 0.75


def rarity(holding: int, total: int) -> float:
    """The inverse document frequency of a term that `holding` of `total` texts have."""
    return math.log(1 + (total - holding + 0.5) / (holding + 0.5))


def saturation(count: float, relative_length: float, bonus: float = 0) -> float:
    """From 0 to 1: each repeat of a term adds less, and less still in a text that is longer than usual.

    A `bonus` is added to the count whatever the length, as for a term in the text's heading.
    """
    frequency = count / (1 - _B + _B * relative_length) + bonus
    return frequency / (frequency + _K1)
