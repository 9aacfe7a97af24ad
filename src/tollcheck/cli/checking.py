"""The commands that look closer at paperwork."""

from pathlib import Path

import click

import tollcheck
from tollcheck.cli.progress import Progress
from tollcheck.cli.shared import PATH, contract_option, finish, publish, scans, table_or_json


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
@contract_option
@table_or_json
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
    from tollcheck.report.inspection import as_text

    seen, refused = inspection.inspect(path, contract, scans())
    publish([as_text(seen)], refused)
