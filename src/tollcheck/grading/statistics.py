"""Cohen's kappa and Wilson's interval."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from math import sqrt
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


def kappa(pairs: Sequence[tuple[int, int]]) -> Fraction | None:
    """With quadratic weights, which on a flag is the plain kappa. None if both always gave one and the same value."""
    first, second = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    by_chance = sum(first[a] * second[b] * (a - b) ** 2 for a in first for b in second)
    return 1 - Fraction(len(pairs) * sum((a - b) ** 2 for a, b in pairs), by_chance) if by_chance else None


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95 % interval of a share."""
    middle = successes + _Z**2 / 2
    reach = _Z * sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    low, high = (middle - reach) / (trials + _Z**2), (middle + reach) / (trials + _Z**2)
    return low if successes else 0.0, high if successes < trials else 1.0
