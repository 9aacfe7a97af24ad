"""The commands that run, report, release and verify a ledger of dossiers."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tollcheck.cli.output import show
from tollcheck.cli.progress import Progress
from tollcheck.cli.shared import PATH, Exit, say, table_or_json, tell
from tollcheck.core.errors import InputError

if TYPE_CHECKING:
    from tollcheck.ledger.rows import Row

_ledger = click.argument("path", type=PATH, metavar="LEDGER")
_control = click.option("--control", metavar="CONFIG", help="What to compare with.  [default: the current arm]")
_redo_cost = click.option("--redo-cost", type=float, metavar="USD", help="[default: the measured one, or else 0.49]")


@click.group()
def ledger() -> None:
    """Compare models by the inventions and cost of their dossiers."""


@ledger.command()
@click.argument("plan", type=PATH, metavar="PLAN.toml")
@click.option("--out", type=PATH, required=True, metavar="DIR", help="The ledger's folder. A second run goes on there.")
@click.option("--config", "configs", multiple=True, metavar="NAME", help="Run only this configuration, or these.")
@click.option("--retry-failed", is_flag=True, help="Build again where a model call failed.")
def run(plan: Path, out: Path, configs: tuple[str, ...], retry_failed: bool) -> None:
    """Build a dossier for every vendor under every configuration."""
    rows = _run(plan, out, configs, retry_failed)
    empty = sum(not row.claims for row in rows)
    say([f"{out}: {len(rows)} runs, of which {empty} failed or were screened out."])


@ledger.command()
@_ledger
@_control
@_redo_cost
@table_or_json
@click.option("--out", type=PATH, metavar="DIR", help="Where the tables and the plot go.  [default: beside the ledger]")
def report(path: Path, control: str | None, redo_cost: float | None, format_: str, out: Path | None) -> None:
    """Give each configuration's rate, interval and cost.

    LEDGER is a ledger's folder, or a ledger as JSON, CSV or a workbook.
    """
    _report(path, control, redo_cost, format_, out)


@ledger.command()
@_ledger
@_control
@_redo_cost
@click.option("--out", type=PATH, required=True, metavar="DIR", help="A new folder.")
def release(path: Path, control: str | None, redo_cost: float | None, out: Path) -> None:
    """Write a copy with no vendor's name, domain or receipt. Exit with 4 if one would survive."""
    from tollcheck.ledger import release as releasing

    releasing.release(*_opened(path, control, redo_cost), out)
    say([f"Wrote {out}"])


@ledger.command()
@click.argument("path", type=PATH, metavar="RELEASE")
def verify(path: Path) -> None:
    """Compute every figure of a release again. Exit with 1 on any difference."""
    from tollcheck.ledger.release import differences

    found = list(differences(path.parent if path.is_file() else path))
    say(found or ["Every figure follows from the ledger."], err=False)
    click.get_current_context().exit(Exit.FOUND if found else Exit.RAN)


@ledger.command()
@click.argument("folder", type=PATH, metavar="DIR")
def example(folder: Path) -> None:
    """Lay out six invented vendors in DIR. Publish their dossiers and run their ledger, offline."""
    from tollcheck.disk.writing import write_new_folder
    from tollcheck.ledger.showcase import example_files, publish_all

    write_new_folder(folder, example_files())
    publish_all(folder)
    _run(folder / "plan.toml", folder / "ledger", ["extractive"], False)
    _report(folder / "ledger", None, None, "table", None)
    say([f"The vendors are invented, and their gold scores come from how they were made up. See {folder / 'pages'}."])


def _run(plan: Path, out: Path, configs: Sequence[str], retry_failed: bool) -> list[Row]:
    from tollcheck.dossier.writing.configs import read_plan
    from tollcheck.ledger.running import Ledger

    return Ledger(read_plan(plan), plan.parent, out).run(configs, retry_failed, Progress("dossiers"))


def _opened(path: Path, control: str | None, redo_cost: float | None) -> tuple[list[Row], Path, list[str], float]:
    """The rows, their folder, the control and the cost of a redo."""
    from tollcheck.ledger.cells import measured_redo_costs
    from tollcheck.ledger.figures import controls_of, redo_cost_of
    from tollcheck.ledger.reading import ledger_file, read_ledger

    if redo_cost is not None and not 0 <= redo_cost < 10**9:
        raise click.UsageError("--redo-cost must be 0 or more.")
    rows = read_ledger(file := ledger_file(path))
    if not (controls := controls_of(rows, control)):
        say(["tollcheck: no row is of the current arm, so nothing is compared. Name the control with --control."])
    if redo_cost is None:
        redo_cost = redo_cost_of(rows, measured_redo_costs(file.parent))
    return rows, file.parent, controls, redo_cost


def _report(path: Path, control: str | None, redo_cost: float | None, format_: str, out: Path | None) -> None:
    from tollcheck.disk.writing import write_into
    from tollcheck.ledger.figures import report_of
    from tollcheck.ledger.release import RECORD_FILE
    from tollcheck.ledger.tables import as_lines, result_files
    from tollcheck.report.json_text import as_json

    rows, folder, controls, redo_cost = _opened(path, control, redo_cost)
    found = report_of(rows, controls, redo_cost)
    is_released = out is None and (folder / RECORD_FILE).exists()  # Its tables are published, and stay as they are.
    try:
        if not is_released:
            write_into(out or folder, result_files(rows, found))
    except InputError as error:
        if out:
            raise
        tell(error)
    if format_ == "json":
        show(as_json(found))
    else:
        say(as_lines(found), err=False)
