"""Every figure that is reported about a run. Tables, JSON and the board all take their rows from here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from statistics import median_low

from tollcheck.core.quantities import total
from tollcheck.evaluation.graders import Grade
from tollcheck.evaluation.rates import RateCard
from tollcheck.evaluation.record import Outcome, Run
from tollcheck.llm import Tokens

Value = int | Decimal | None


@dataclass(frozen=True)
class Figure:
    """`of` gives None where the run did not measure it. A figure that `is_score` can breach a band."""

    name: str
    label: str
    of: Callable[[Run], Value]
    is_score: bool = True


def _graded(count: Callable[[Grade], int], before: bool = False) -> Callable[[Run], Value]:
    def of(run: Run) -> Value:
        grades = [grade for each in run.outcomes if (grade := each.before if before else each.after)]
        return sum(map(count, grades)) if grades else None

    return of


def _counted(count: Callable[[Outcome], int]) -> Callable[[Run], Value]:
    return lambda run: sum(map(count, run.outcomes))


def _of_model(of: Callable[[Run], Value]) -> Callable[[Run], Value]:
    return lambda run: of(run) if run.setup.model else None


def _tokens(run: Run) -> list[Tokens] | None:
    """None unless the server counted the tokens of every reply."""
    counted = [each.call.tokens for each in run.entries if each.call.reply is not None]
    return [each for each in counted if each] if counted and all(counted) else None


def _token_sum(name: str) -> Callable[[Run], Value]:
    return lambda run: sum(getattr(each, name) for each in tokens) if (tokens := _tokens(run)) else None


def _latency(run: Run) -> Value:
    times = [call.latency_ms for call in run.calls.values() if call.reply is not None and call.latency_ms is not None]
    return median_low(times) if times else None


def _proposals(run: Run) -> Value:
    results = [asked.result for each in run.outcomes for asked in each.asked]
    return results.count("proposed") if run.setup.arm == "note-model" else None


def cost(run: Run, card: RateCard | None) -> Decimal | None:
    return total(map(card.price, tokens)) if card and (tokens := _tokens(run)) else None


FIGURES = (
    Figure("statements", "Statements", lambda run: len(run.outcomes), is_score=False),
    Figure("statements_keyed", "  with a key", _counted(lambda each: each.key is not None), is_score=False),
    Figure("statements_right", "  right", _graded(lambda grade: grade.is_right)),
    Figure("statements_right_before_station", "  right before the station", _graded(lambda it: it.is_right, True)),
    Figure("statements_held", "  with a held note", _counted(lambda each: bool(each.answer.movements_held))),
    Figure("cells", "Cells", _graded(lambda grade: grade.cells), is_score=False),
    Figure("cells_right", "  right", _graded(lambda grade: grade.cells - len(grade.wrong))),
    Figure(
        "cells_right_before_station", "  right before the station", _graded(lambda it: it.cells - len(it.wrong), True)
    ),
    Figure("false_clears", "False clears", _graded(lambda grade: grade.false_clears)),
    Figure("false_clears_before_station", "  before the station", _graded(lambda grade: grade.false_clears, True)),
    Figure("wrong_quantities", "Wrong quantities", _graded(lambda grade: grade.wrong_figures)),
    Figure("invented_cites", "Invented cites", _graded(lambda grade: grade.invented_cites)),
    Figure("missed_cites", "Missed cites", _graded(lambda grade: grade.missed_cites)),
    Figure("quotes", "Quotes graded", _graded(lambda grade: grade.quotes), is_score=False),
    Figure("quotes_right", "  right", _graded(lambda grade: grade.quotes_right)),
    Figure("overrides", "Station's overrides", _counted(lambda each: len(each.overrides))),
    Figure("alarms", "Batches with an alarm", _counted(lambda each: len({alarm.batch_id for alarm in each.alarms}))),
    Figure("calls", "Calls", _of_model(lambda run: len(run.calls)), is_score=False),
    Figure("calls_failed", "  failed", _of_model(lambda run: sum(bool(it.failure) for it in run.calls.values()))),
    Figure(
        "calls_from_cache",
        "  from the cache",
        _of_model(lambda run: sum(it.from_cache for it in run.calls.values())),
        False,
    ),
    Figure("proposals", "  that passed the checks", _proposals),
    Figure("tokens_input", "Tokens in", _token_sum("input"), is_score=False),
    Figure("tokens_cached", "  from the prompt cache", _token_sum("cached"), is_score=False),
    Figure("tokens_output", "Tokens out", _token_sum("output"), is_score=False),
    Figure("latency_ms", "Median call, ms", _latency, is_score=False),
    Figure("cost", "Cost", lambda run: cost(run, run.setup.rate_card), is_score=False),
)


def figures_of(run: Run) -> dict[str, Value]:
    return {figure.name: figure.of(run) for figure in FIGURES}


def by_shape(outcomes: Iterable[Outcome]) -> dict[str, dict[str, int]]:
    shapes: dict[str, dict[str, int]] = {}
    for each in outcomes:
        if each.key and each.key.shape and each.after:
            counts = shapes.setdefault(each.key.shape, {"statements": 0, "statements_right": 0})
            counts["statements"] += 1
            counts["statements_right"] += each.after.is_right
    return shapes
