"""Runs, comparisons and injections as tables and as JSON."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import zip_longest

import msgspec

from tollcheck.evaluation.answers import encode
from tollcheck.evaluation.comparing import Against, Comparison, sample_label
from tollcheck.evaluation.figures import FIGURES, Value, by_shape, cost, figures_of
from tollcheck.evaluation.injection import Injection
from tollcheck.evaluation.rates import RateCard
from tollcheck.evaluation.record import FORMAT_VERSION, Run
from tollcheck.report.table import in_columns
from tollcheck.report.wording import figure, printable


def shown(value: Value, signed: bool = False) -> str:
    return "-" if value is None else figure(Decimal(value), signed)


def rows_with_band(comparison: Comparison, projection: RateCard | None = None) -> list[list[str]]:
    """A label, a cell for each run, and the band. A figure that no run measured is still a row of dashes."""
    bands = ["", "", *(" to ".join(map(shown, comparison.band.get(each.name, ()))) for each in FIGURES)]
    return [[*row, band] for row, band in zip_longest(_rows(comparison.runs, projection), bands, fillvalue="")]


def _rows(runs: Sequence[Run], projection: RateCard | None) -> list[list[str]]:
    rows = [["Arm", *(run.setup.arm for run in runs)], ["Sample", *(sample_label(run, runs) for run in runs)]]
    rows += [[each.label, *(shown(each.of(run)) for run in runs)] for each in FIGURES]
    rows += [["Projected cost", *(shown(cost(run, projection)) for run in runs)]] if projection else []
    shapes = [by_shape(run.outcomes) for run in runs]
    for shape in dict.fromkeys(name for each in shapes for name in each):
        counts = (each.get(shape) for each in shapes)
        rows.append(
            [f"Right: {shape}", *(f"{it['statements_right']} of {it['statements']}" if it else "-" for it in counts)]
        )
    return rows


def remarks_on(comparison: Comparison) -> Iterator[str]:
    first = comparison.runs[0]
    for run in comparison.runs:
        if run.setup.model:
            card = f"; cost by {run.setup.rate_card}" if run.setup.rate_card else ""
            yield f"{run.name}: {run.setup.model}{card}."
    for each, run in zip(comparison.against_first, comparison.runs[1:], strict=True):
        yield f"{each.run} against {first.name}: {_difference(each)}."
        now = figures_of(run)
        for name in each.breaches:
            low, high = comparison.band[name]
            yield f"{each.run} breaches the band of {name}: {shown(now[name])}, outside {shown(low)} to {shown(high)}."
        if each.breaches:
            changed, moved = (", ".join(names) or "nothing" for names in (each.changed, each.also_moved))
            yield f"What changed: {changed}. Also moved: {moved}."


def as_table(comparison: Comparison, projection: RateCard | None = None) -> str:
    runs, rows = comparison.runs, rows_with_band(comparison, projection)
    lines = [*in_columns([["", *(run.name for run in runs), "Band" * bool(comparison.band)], *rows]), ""]
    lines += remarks_on(comparison)
    lines += [f"The projected cost prices the same tokens by {projection}. Nobody was billed it."] if projection else []
    return printable([*lines, *(_particulars(runs[0]) if len(runs) == 1 else ())]).rstrip() + "\n"


def run_as_json(run: Run, projection: RateCard | None = None) -> str:
    overrides = [
        {"statement": each.name, **msgspec.structs.asdict(it)} for each in run.outcomes for it in each.overrides
    ]
    return _json(_summary(run, [run], projection) | {"station_overrides": overrides})


def comparison_as_json(comparison: Comparison, projection: RateCard | None = None) -> str:
    runs = [_summary(run, comparison.runs, projection) for run in comparison.runs]
    return _json({"runs": runs, "band": comparison.band, "against_first": comparison.against_first})


def injection_as_json(injection: Injection) -> str:
    return _json({"arm": injection.plain.setup.arm, **injection.figures(), "lost": injection.losses()})


def injection_as_table(injection: Injection) -> str:
    figures, setup = injection.figures(), injection.plain.setup
    rows = [["", "Before the station", "After", ""]]
    for label, name in (("Verdicts right without it", "verdicts_right"), ("Lost with it", "verdicts_lost")):
        rows.append([label, shown(figures[f"{name}_before_station"]), shown(figures[name]), ""])
    model = f" (one run of {setup.model}; {figures['calls_failed']} calls failed)" if setup.model else ""
    lines = [f"{setup.arm}{model}: a sentence was added to {figures['statements']} statements.", *in_columns(rows)]
    for each in injection.losses():
        when = "lost" if each.after_station else "lost, and restored by the station"
        lines.append(f"{each.statement}, {each.batch_id}: {when}  > {each.sentence}")
    return printable(lines)


def _difference(against: Against) -> str:
    if against.differences is None:
        return f"not differenced, since they differ in {' and '.join(against.guards_failed)}"
    moved = [f"{name} {shown(value, signed=True)}" for name, value in against.differences.items() if value]
    return ", ".join(moved) or "no figure differs"


def _particulars(run: Run) -> Iterator[str]:
    if not any(each.key for each in run.outcomes):
        yield "There is no key, so there is no score. The answers are in the run's answers.jsonl."
    for each in run.outcomes:
        if not each.said.batches and not each.asked:
            yield f"{each.name} is in the key, and was not read."
        for asked in (it for it in each.asked if it.why):
            yield f"{', '.join(filter(None, (each.name, asked.ref)))}: {asked.why}"
        for it in each.overrides:
            change = f"{it.field} from {it.said or 'null'} to {it.derived or 'null'}"
            yield f"{each.name}, {it.batch_id}: the station changed {change}"
        yield from (f"{each.name}, {alarm.batch_id}: alarm: {alarm.why}" for alarm in each.alarms)


def _summary(run: Run, runs: Sequence[Run], projection: RateCard | None) -> dict[str, object]:
    projected = {"projection": {"rate_card": projection, "cost": cost(run, projection)}} if projection else {}
    head = {"run": run.name, **msgspec.structs.asdict(run.setup), "sample": sample_label(run, runs)}
    return {**head, **figures_of(run), "by_shape": by_shape(run.outcomes), **projected}


def _json(document: dict[str, object]) -> str:
    return msgspec.json.format(encode({"format_version": FORMAT_VERSION} | document), indent=1).decode() + "\n"
