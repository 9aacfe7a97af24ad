"""Runs side by side. They are never averaged, and are differenced only when like is set against like."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from tollcheck.evaluation.figures import FIGURES, Value, figures_of
from tollcheck.evaluation.record import Run

GUARDS: dict[str, Callable[[Run], object]] = {
    "corpus": lambda run: (run.setup.corpus, [each.key for each in run.outcomes]),
    "prompt": lambda run: run.setup.prompt,
    "model": lambda run: run.setup.model,
    "settings": lambda run: run.setup.settings,
    "failures": lambda run: {question: call.failure for question, call in run.calls.items() if call.failure},
}
_SETUP = {"arm": lambda run: run.setup.arm, "version": lambda run: run.setup.version, **GUARDS}
_SCORES = [figure.name for figure in FIGURES if figure.is_score]

Band = dict[str, tuple[int | Decimal, int | Decimal]]


@dataclass(frozen=True)
class Against:
    """One run against the first. `breaches` are its scores outside the band that the first run's repeats make."""

    run: str
    changed: list[str]
    guards_failed: list[str]
    differences: dict[str, Value] | None
    breaches: list[str]
    also_moved: list[str]


@dataclass(frozen=True)
class Comparison:
    runs: Sequence[Run]
    band: Band
    against_first: list[Against]


def compare(runs: Sequence[Run]) -> Comparison:
    band = _band(repeats_of(runs[0], runs))
    return Comparison(runs, band, [_against(runs[0], run, band) for run in runs[1:]])


def repeats_of(run: Run, runs: Sequence[Run]) -> list[Run]:
    """The run and its repeats. Runs with one repeat number share the cache, and so are one sample."""
    alike = (each for each in (*runs, run) if set(_changed(run, each)) <= {"failures"})
    return list({each.setup.repeat: each for each in alike}.values())


def sample_label(run: Run, runs: Sequence[Run]) -> str:
    if not run.setup.model:
        return "no model"
    return "one run" if len(repeats_of(run, runs)) == 1 else f"repeat {run.setup.repeat}"


def _changed(one: Run, other: Run) -> list[str]:
    return [name for name, of in _SETUP.items() if of(one) != of(other)]


def _band(repeats: Sequence[Run]) -> Band:
    figures = [figures_of(run) for run in repeats]
    measured = {name: [value for each in figures if (value := each[name]) is not None] for name in _SCORES}
    return {name: (min(values), max(values)) for name, values in measured.items() if len(values) > 1}


def _against(first: Run, run: Run, band: Band) -> Against:
    changed, old, new = _changed(first, run), figures_of(first), figures_of(run)
    failed = [name for name in changed if name in GUARDS]
    pairs = {name: (was, now) for name in old if (was := old[name]) is not None and (now := new[name]) is not None}
    if first.setup.rate_card != run.setup.rate_card:
        pairs.pop("cost", None)
    differences = {name: pairs[name][1] - pairs[name][0] if name in pairs else None for name in old}
    outside = [name for name, (low, high) in band.items() if name in pairs and not low <= pairs[name][1] <= high]
    breaches = [] if "corpus" in failed else outside
    moved = [name for name in pairs if breaches and name not in breaches and differences[name]]
    return Against(run.name, changed, failed, None if failed else differences, breaches, moved)
