"""The commands that look closer at paperwork, and those that lay it out."""

from importlib.resources import as_file, files
from pathlib import Path

import click

import tollcheck
from tollcheck.cli import board
from tollcheck.cli.progress import Progress
from tollcheck.cli.shared import PATH, contract_option, finish, format_option, scans


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
@contract_option
@click.option("--format", "format_", type=click.Choice(["table", "json"], case_sensitive=False), default="table")
def trend(paths: tuple[Path, ...], contract: Path | None, format_: str) -> None:
    """Show each processor's yield, loss and differences over time."""
    from tollcheck import pipeline
    from tollcheck.months import Review
    from tollcheck.report.trend import render_trend

    result = pipeline.run(
        pipeline.loaders(paths, contract, scans()), Review(), Progress("statements"), candidates=False
    )
    finish(result, render_trend(result, format_))


@click.command()
@click.argument("path", type=PATH)
@click.argument("ref")
@contract_option
def explain(path: Path, ref: str, contract: Path | None) -> None:
    """Show how the note for REF was read, line by line."""
    from tollcheck.report import explanation

    result = tollcheck.reconcile(path, contract=contract, scan_progress=scans())
    text = explanation.explain(result, ref)
    if not text and not result.refused:
        raise click.UsageError(f"{path} has no booking or note with the reference {ref!r}.")
    finish(result, text)


@click.command()
@click.argument("path", type=PATH)
@contract_option
def inspect(path: Path, contract: Path | None) -> None:
    """Show what was understood of each file, and how to correct it.

    PATH is a period folder, a packet, or any one file.
    """
    from tollcheck import inspection
    from tollcheck.core.results import Reconciliation
    from tollcheck.report.inspection import as_text

    seen, refused = inspection.inspect(path, contract, scans())
    finish(Reconciliation((), tuple(refused)), as_text(seen))


@click.command()
@format_option
@click.option(
    "--copy-to", type=PATH, metavar="DIR", help="Also save the month's files in a new folder, to try things on."
)
@click.option("--serve", is_flag=True, help="Open the review board on several invented months.")
@board.port_option
@board.browser_option
def demo(format_: str, copy_to: Path | None, serve: bool, port: int | None, no_browser: bool) -> None:
    """Reconcile an invented month that shows each kind of finding."""
    from contextlib import chdir

    from tollcheck.cli.folders import copy_new

    with as_file(files("tollcheck")) as home:
        if copy_to:
            copy_new(home / "demo" / "2026-03", copy_to)
        if serve:
            board.serve_demo(home / "demo", port, no_browser)
        with chdir(home):
            result = tollcheck.reconcile(Path("demo", "2026-03"))
    finish(result, tollcheck.render(result, format_))


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
def init(folder: Path) -> None:
    """Lay out a period folder, with a commented contract."""
    from tollcheck.cli.folders import copy_new

    with as_file(files("tollcheck")) as home:
        copy_new(home / "blank", folder)
    click.echo(
        f"Laid out {folder}. Fill in contract.toml, put the processor's figures in statement.csv and movements.csv\n"
        "and your own paperwork in notes, then run tollcheck reconcile on the folder.",
        err=True,
    )
