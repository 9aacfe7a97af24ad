"""A configuration's figures. Rates are sums over sums, and the interval resamples vendors."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.dossier.files import FORMAT_VERSION
from tollcheck.ledger.rows import CONTROL, Row

DEFAULT_REDO_COST = 0.49
RESAMPLES, SEED = 10_000, 1
Key = TypeVar("Key", bound=Hashable)


class Figures(msgspec.Struct, frozen=True):
    """A figure is None where there are no claims, or where a row lacks what it is made from."""

    config: str
    vendors: int
    claims: int
    hallucinations: int
    rate_pct: float | None
    mistag_rate_pct: float | None
    ci95_low_pct: float | None
    ci95_high_pct: float | None
    fisher_vs_control: float | None
    rerun_rate: float
    effective_cost_usd: float | None
    would_have_published: int | None
    runs: int
    runs_without_claims: int
    runs_blocked: int | None
    mean_cost_usd: float | None


class Report(msgspec.Struct, frozen=True):
    configs: list[Figures]
    control: list[str]
    redo_cost_usd: float
    vendors: int
    format_version: int = FORMAT_VERSION


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def percent(part: int, whole: int) -> float | None:
    return float(round(Fraction(100 * part, whole), 4)) if whole else None


def _mean(amounts: Sequence[float]) -> Fraction:
    return Fraction(sum(Decimal(repr(each)) for each in amounts)) / len(amounts)


def redo_cost_of(rows: Sequence[Row], measured: Sequence[float]) -> float:
    """The mean of the redos that are rows or, failing those, of the `measured` ones."""
    costs = [row.cost_usd for row in rows if row.is_redo and row.cost_usd is not None] or measured
    return float(round(_mean(costs), 8)) if costs else DEFAULT_REDO_COST


def controls_of(rows: Sequence[Row], named: str | None) -> list[str]:
    """A table has no `arm`, so there the control is the configuration that is called `current`."""
    configs = list(dict.fromkeys(row.config for row in rows if not row.is_redo))
    by_arm = {row.config for row in rows if row.arm.lower() == CONTROL}
    by_name = [each for each in configs if each.lower() == CONTROL] or [
        each for each in configs if each.lower().startswith(CONTROL)
    ]
    default = [each for each in configs if each in by_arm] or by_name[:1] * (len(by_name) == 1)
    if named is None or (named == CONTROL and default and named not in configs):
        return default
    if (named := named.strip()) not in configs:
        raise InputError("--control", f"no row has the configuration {named}", f"Name one of: {', '.join(configs)}.")
    return [named]


def report_of(rows: Sequence[Row], controls: list[str], redo_cost: float) -> Report:
    runs = [row for row in rows if not row.is_redo]
    control = [row for row in runs if row.config in controls]
    groups = grouped(runs, lambda row: row.config)
    found = [_figures(own, [] if config in controls else control, redo_cost) for config, own in groups.items()]
    return Report(found, controls, redo_cost, len({row.vendor for row in runs}))


def totals(rows: Sequence[Row]) -> tuple[int, int]:
    """Hallucinations, and claims."""
    return sum(row.hallucinations for row in rows), sum(row.claims for row in rows)


def _figures(rows: Sequence[Row], control: Sequence[Row], redo_cost: float) -> Figures:
    vendors = [totals(own) for own in grouped(rows, lambda row: row.vendor).values()]
    (hallucinations, claims), (low, high) = totals(rows), _interval(vendors)
    rerun = Fraction(sum(bool(found) for found, _ in vendors), len(vendors))
    costs = [row.cost_usd for row in rows if row.cost_usd is not None]
    counted = [row for row in rows if row.claims]
    knows_gate = all(row.gate_blocked is not None for row in rows if row.hallucinations)
    return Figures(
        config=rows[0].config,
        vendors=len(vendors),
        claims=claims,
        hallucinations=hallucinations,
        rate_pct=percent(hallucinations, claims),
        mistag_rate_pct=None
        if all(row.mistags is None for row in counted)
        else percent(sum(row.mistags or 0 for row in rows), claims),
        ci95_low_pct=low,
        ci95_high_pct=high,
        fisher_vs_control=_fisher(totals(rows), totals(control)),
        rerun_rate=float(round(rerun, 6)),
        effective_cost_usd=float(round(_mean(costs) + rerun * _mean([redo_cost]), 6)) if costs else None,
        would_have_published=sum(row.hallucinations for row in rows if not row.gate_blocked) if knows_gate else None,
        runs=len(rows),
        runs_without_claims=len(rows) - len(counted),
        runs_blocked=sum(bool(row.gate_blocked) for row in rows) if knows_gate else None,
        mean_cost_usd=float(round(_mean(costs), 6)) if costs else None,
    )


def _statistics() -> Any:
    try:
        from scipy import stats
    except ImportError:
        raise InputError(
            "ledger", "SciPy is not installed", 'Run `pip install ".[ledger]"` in the tollcheck folder.'
        ) from None
    return stats


def _interval(vendors: Sequence[tuple[int, int]]) -> tuple[float | None, float | None]:
    """The percentile bootstrap. Vendors are sorted by their counts, so neither their names nor their order matter."""
    counted = sorted(each for each in vendors if each[1])
    rates = {percent(*each) for each in counted}
    if len(rates) < 2:
        rate = next(iter(rates), None)
        return rate, rate
    found = _statistics().bootstrap(
        tuple(zip(*counted, strict=True)),
        lambda hallucinations, claims, axis: 100 * hallucinations.sum(axis) / claims.sum(axis),
        paired=True,
        method="percentile",
        n_resamples=RESAMPLES,
        batch=500,
        rng=SEED,
    )
    low, high = (round(float(each), 4) for each in found.confidence_interval)
    return low, high


def _fisher(*arms: tuple[int, int]) -> float | None:
    if not all(claims for _, claims in arms):
        return None
    table = [[hallucinations, claims - hallucinations] for hallucinations, claims in arms]
    return float(f"{_statistics().fisher_exact(table).pvalue:.10g}")
