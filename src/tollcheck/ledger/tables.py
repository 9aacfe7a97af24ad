"""The flat tables and the plot that are made from a ledger."""

from collections.abc import Sequence

from tollcheck.dossier.page import plain_markdown
from tollcheck.ledger.figures import Figures, Report, grouped, percent, totals
from tollcheck.ledger.plot import plot
from tollcheck.ledger.rows import Row, as_csv
from tollcheck.report.table import in_columns

_HEADLINE = ("vendors", "claims", "hallucinations", "rate_pct", "ci95_low_pct", "ci95_high_pct", "fisher_vs_control")
_COMBINATION = ("step_01", "step_02", "step_03", "vendors", "claims", "hallucinations", "hallucination_rate_pct")
_SHOWN = (
    "Configuration",
    "Vendors",
    "Empty",
    "Claims",
    "Halluc.",
    "Rate %",
    "95 % interval",
    "p",
    "Re-run",
    "Eff. USD",
)


def result_files(rows: Sequence[Row], report: Report) -> dict[str, str]:
    on_every_vendor = [each for each in report.configs if each.vendors == report.vendors]
    headline = ([each.config, *(getattr(each, name) for name in _HEADLINE)] for each in on_every_vendor)
    combinations = [
        [*steps, len({row.vendor for row in own}), *totals(own)[::-1], percent(*totals(own))]
        for steps, own in grouped((row for row in rows if not row.is_redo), lambda row: row.steps).items()
    ]
    return {
        "results-headline-configs.csv": as_csv(("config_01_02_03", *_HEADLINE), headline),
        "results-per-combination.csv": as_csv(_COMBINATION, combinations),
        "rates-per-combination.md": _as_markdown(combinations),
        "rate-vs-cost.svg": plot(report),
    }


def _as_markdown(combinations: Sequence[Sequence[object]]) -> str:
    rows = [
        ("01 screen", "02 synthesis", "03 validation", "vendors", "claims", "hallucinations", "rate %"),
        ("---",) * 3 + ("---:",) * 4,
        *([*(plain_markdown(str(cell)) for cell in row[:-1]), _shown(row[-1], ".2f")] for row in combinations),
    ]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"# Hallucinations by combination of models\n\n{table}\nA rate is all hallucinations over all claims.\n"


def _shown(value: object, form: str) -> str:
    return "-" if value is None else format(value, form)


def as_lines(report: Report) -> list[str]:
    def cells(each: Figures) -> list[str]:
        counts = (each.vendors, each.runs_without_claims, each.claims, each.hallucinations)
        return [
            each.config,
            *map(str, counts),
            _shown(each.rate_pct, ".2f"),
            f"{_shown(each.ci95_low_pct, '.2f')} to {_shown(each.ci95_high_pct, '.2f')}",
            "control" if each.config in report.control else _shown(each.fisher_vs_control, ".2g"),
            f"{each.rerun_rate:.2f}",
            _shown(each.effective_cost_usd, ".4f"),
        ]

    key = f"Empty runs failed or were screened out. A redo is costed at {report.redo_cost_usd:g} USD."
    return [*in_columns([_SHOWN, *map(cells, report.configs)]), "", key]
