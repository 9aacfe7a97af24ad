"""Evaluation runs side by side, as a whole and on one statement. Nothing here calls a model."""

from flask import Blueprint, abort, render_template, request

from tollcheck.board.extras import extras
from tollcheck.evaluation import showing, side_by_side
from tollcheck.evaluation.comparing import compare
from tollcheck.evaluation.record import Outcome, Run

pages = Blueprint("runs", __name__, url_prefix="/runs")


@pages.get("/", defaults={"name": ""})
@pages.get("/<name>/")
def index(name: str) -> str:
    runs, faults = extras().shelf.look()
    beside = _beside(name, runs)
    comparison = compare(beside)
    statements = _statements(_on_one_corpus(beside))
    if request.args.get("show") == "attention":
        statements = [each for each in statements if any(map(_wants_attention, each))]
    return render_template(
        "runs.html",
        sets=_test_sets(runs),
        faults=faults,
        runs=beside,
        alike=_on_one_corpus(beside),
        figures=showing.rows_with_band(comparison),
        has_band=bool(comparison.band),
        remarks=list(showing.remarks_on(comparison)),
        statements=statements,
    )


@pages.get("/<name>/statement")
def statement(name: str) -> str:
    runs = _on_one_corpus(_beside(name, extras().shelf.look()[0]))
    statements = _statements(runs)
    at = next((at for at, each in enumerate(statements) if each[0].name == request.args.get("id")), None)
    if at is None:
        abort(404, "The run has no such statement.")
    return render_template(
        "run_statement.html",
        runs=runs,
        outcomes=statements[at],
        rows=side_by_side.rows_of(statements[at]),
        names=[each[0].name for each in statements],
        place=at,
    )


def _beside(name: str, runs: dict[str, Run]) -> list[Run]:
    """The run that was asked for, or the opening pair; then every other run on the same statements."""
    first = [runs[name]] if name in runs else [] if name else extras().shelf.opening(runs)
    if not first:
        abort(404, "There is no such run.")
    alike = (each for each in runs.values() if _test_set(each) == _test_set(first[0]))
    return list({each.name: each for each in (*first, *alike)}.values())


def _test_set(run: Run) -> tuple[str, tuple[str, ...]]:
    return run.setup.corpus, tuple(each.name for each in run.outcomes)


def _test_sets(runs: dict[str, Run]) -> list[list[Run]]:
    sets: dict[object, list[Run]] = {}
    for run in runs.values():
        sets.setdefault(_test_set(run), []).append(run)
    return list(sets.values())


def _on_one_corpus(runs: list[Run]) -> list[Run]:
    return [each for each in runs if _test_set(each) == _test_set(runs[0])]


def _statements(runs: list[Run]) -> list[tuple[Outcome, ...]]:
    return list(zip(*(run.outcomes for run in runs), strict=True))


def _wants_attention(outcome: Outcome) -> bool:
    return bool(outcome.overrides or outcome.alarms or (outcome.after and not outcome.after.is_right))
