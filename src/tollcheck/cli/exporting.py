"""The `export` command."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tollcheck.cli.shared import PATH, contract_option, decisions_option, scans, tell_reopened

if TYPE_CHECKING:
    from tollcheck.core.records import Paperwork
    from tollcheck.store.reviewed import Reviewed

_FORMAT_BY_ENDING = {".xlsx": "xlsx", ".html": "html", ".htm": "html", ".txt": "query"}


@click.command()
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@click.option(
    "--to", type=PATH, required=True, metavar="FILE", help="A new .xlsx workbook, .html report or .txt query."
)
@decisions_option
@contract_option
@click.option("--id", "statement_id", metavar="ID", help="The statement, if there are several.")
@click.option("--processor", metavar="NAME", help="Its processor, if several have that id.")
def export(
    paths: tuple[Path, ...],
    to: Path,
    db: Path | None,
    contract: Path | None,
    statement_id: str | None,
    processor: str | None,
) -> None:
    """Write one period's workbook, report or draft query.

    The period is read from PATH or, with no PATH, from the database.
    """
    from tollcheck.disk.writing import write_new
    from tollcheck.report.export import export as rendered

    if to.suffix.lower() not in _FORMAT_BY_ENDING:
        raise click.UsageError("--to must end in .xlsx (the workbook), .html (the report) or .txt (the query).")
    if paths:
        period, sources = _from_disk(paths, contract, db, statement_id, processor)
    elif db and not contract:
        period, sources = _from_database(db, statement_id, processor)
    else:
        raise click.UsageError("Give PATH, or --db without --contract.")
    tell_reopened(period)
    write_new(to, rendered(period, _FORMAT_BY_ENDING[to.suffix.lower()], sources))
    click.echo(f"Wrote {click.format_filename(to)}", err=True)


def _from_disk(
    paths: Sequence[Path], contract: Path | None, db: Path | None, statement_id: str | None, processor: str | None
) -> tuple[Reviewed, Iterable[Paperwork]]:
    from tollcheck import pipeline
    from tollcheck.store.applying import StoredDecisions, read_again
    from tollcheck.store.database import Store

    people = StoredDecisions(Store(db) if db else None)
    result = pipeline.run(pipeline.loaders(paths, contract, scans()), people, read=people.read)
    for error in result.refused:
        raise error
    periods = people.periods_of(result)
    named = [(each.statement.statement_id, each.statement.processor) for each in periods]
    period = periods[_chosen(named, statement_id, processor)]
    return period, read_again(period, periods, contract)


def _from_database(db: Path, statement_id: str | None, processor: str | None) -> tuple[Reviewed, Iterable[Paperwork]]:
    from tollcheck.store.database import Store
    from tollcheck.store.desk import Desk

    desk = Desk(Store(db))
    versions = desk.store.periods()
    version = versions[_chosen([(each.statement_id, each.processor) for each in versions], statement_id, processor)]
    period = desk.as_of(version)
    return period, desk.sources(period)


def _chosen(named: Sequence[tuple[str, str]], statement_id: str | None, processor: str | None) -> int:
    from tollcheck.core.identifiers import identity

    fitting = [
        at
        for at, own in enumerate(named)
        if all(
            asked is None or identity(asked) == identity(name)
            for asked, name in zip((statement_id, processor), own, strict=True)
        )
    ]
    if len(fitting) != 1:
        there = ", ".join(repr(" of ".join(filter(None, each))) for each in named) or "none"
        raise click.UsageError(f"Choose one statement with --id and --processor. There are: {there}.")
    return fitting[0]
