"""The commands that check paperwork, and those that lay it out."""

from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

import click

import tollcheck
from tollcheck.cli import board
from tollcheck.cli.models import run_with_model, second_reader_options
from tollcheck.cli.progress import Progress
from tollcheck.cli.shared import PATH, contract_option, finish, format_option, scans


@click.command()
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@contract_option
@click.option("--statement", type=PATH, metavar="FILE", help="A statement outside a period folder.")
@click.option("--movements", type=PATH, metavar="FILE", help="Its movement detail, if that is a separate file.")
@click.option("--notes", type=PATH, metavar="PATH", help="Its notes: a file or a folder.")
@click.option("--archive", type=PATH, metavar="DIR", help="Look for missing notes in this folder too.")
@format_option
@click.option("--strict", is_flag=True, help="Exit with 1 if anything was found or held.")
@board.decisions_option
@second_reader_options
def reconcile(
    paths: tuple[Path, ...],
    contract: Path | None,
    statement: Path | None,
    movements: Path | None,
    notes: Path | None,
    archive: Path | None,
    format_: str,
    strict: bool,
    db: Path | None,
    **model: Any,
) -> None:
    """Reconcile statements against their notes.

    PATH is a packet file, a period folder, or a folder of either.

    \b
    Exit codes: 0 it ran; 1 with --strict, something was found or held;
    2 wrong usage; 3 a statement or contract was refused; 4 nothing was published.
    """
    from tollcheck import months, pipeline

    if db and (statement or movements or notes or not paths):
        raise click.UsageError("--db goes with PATH: the board keeps period folders and packets.")
    if db:
        result = board.with_decisions(paths, contract, db)
        finish(result, tollcheck.render(result, format_), strict)
    if paths and not (statement or movements or notes):
        loaders = pipeline.loaders(paths, contract, scans())
    elif statement and notes and contract and not paths:
        loaders = [pipeline.loader_of_files(statement, movements, notes, contract, scans())]
    else:
        raise click.UsageError("Give either PATH, or all of --statement, --notes and --contract.")
    result = run_with_model(loaders, months.Review(), Progress("statements"), archive, **model)
    finish(result, tollcheck.render(result, format_), strict)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
@contract_option
@click.option("--format", "format_", type=click.Choice(["table", "json"], case_sensitive=False), default="table")
def trend(paths: tuple[Path, ...], contract: Path | None, format_: str) -> None:
    """Show each processor's yield, loss and differences across its periods."""
    from tollcheck.report.trend import render_trend

    result = tollcheck.reconcile(*paths, contract=contract, progress=Progress("statements"), scan_progress=scans())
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


COMMANDS = (reconcile, trend, explain, inspect, demo, init)
