"""The commands of the review board: serve it, export from it, and apply its decisions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from tollcheck.cli import board_settings
from tollcheck.cli.finding import finder_options
from tollcheck.cli.progress import Progress
from tollcheck.cli.shared import PATH, Exit, contract_option, scans, tell
from tollcheck.core.errors import InputError

if TYPE_CHECKING:
    from tollcheck.core.records import Paperwork
    from tollcheck.store.desk import Desk
    from tollcheck.store.reviewed import Reviewed
    from tollcheck.store.versions import Version

_FORMAT_BY_ENDING = {".xlsx": "xlsx", ".html": "html", ".htm": "html", ".txt": "query"}

decisions_option = click.option("--db", type=PATH, metavar="FILE", help="Apply the decisions in a board's database.")
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="The board's port: by default 8740, or any that is free."
)
browser_option = click.option("--no-browser", is_flag=True, help="Do not open the board in a browser.")


@click.command()
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@click.option("--db", type=PATH, metavar="FILE", help="The database. By default, one in your user data folder.")
@port_option
@browser_option
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Any but loopback asks visitors for a token.")
@finder_options
@board_settings.extension_options
def serve(paths: tuple[Path, ...], db: Path | None, port: int | None, no_browser: bool, host: str, **more: Any) -> None:
    """Open the review board. The periods in each PATH are added to it first."""
    _need_board()
    if db is None:
        from platformdirs import user_data_path

        db = user_data_path("tollcheck", appauthor=False, ensure_exists=True) / "board.sqlite"
    click.echo(f"The record is kept in {click.format_filename(db)}", err=True)
    _serve(paths, db, host, port, no_browser, **board_settings.extensions(**more))


def serve_demo(folder: Path, port: int | None, no_browser: bool) -> NoReturn:
    from tempfile import TemporaryDirectory

    _need_board()
    click.echo("These months are invented, and what you decide in them is not kept.", err=True)
    with TemporaryDirectory(prefix="tollcheck-") as scratch:
        _serve([folder], Path(scratch, "demo.sqlite"), "127.0.0.1", port, no_browser)


def _need_board() -> None:
    if not (find_spec("flask") and find_spec("waitress")):
        raise InputError("the board", "it is not installed", 'Run `pip install ".[board]"` in the tollcheck folder.')


def _serve(paths: Sequence[Path], db: Path, host: str, port: int | None, no_browser: bool, **more: object) -> NoReturn:
    from tollcheck.board.server import Server
    from tollcheck.store.database import Store
    from tollcheck.store.desk import Desk

    desk = Desk(Store(db, may_create=True))
    try:
        server = Server(desk, host, board_settings.port_of(port), os.environ.get("TOLLCHECK_TOKEN", ""), **more)
    except (OSError, ValueError) as error:
        raise click.UsageError(f"The board cannot listen there: {error}. Give another --port or --host.") from error
    refused = _add(paths, desk)
    for each in refused:
        tell(each)
    click.echo(server.url)
    click.echo("Press Ctrl+C to stop.", err=True)
    server.run(refused, open_browser=not no_browser)
    click.get_current_context().exit(Exit.RAN)


def _add(paths: Sequence[Path], desk: Desk) -> list[InputError]:
    from tollcheck.sources.discovery import discover
    from tollcheck.store.bundles import bundle_of

    found: list[Path] = []
    refused, progress, known = [], Progress("statements"), {each.id for each in desk.store.periods()}
    for path in paths:
        try:
            found += discover(path)
        except InputError as error:
            refused.append(error)
    for done, path in enumerate(found, 1):
        try:
            _tell_left_behind(desk, desk.add(bundle_of(path), path, scans()), known)
        except InputError as error:
            refused.append(error)
        progress(done, len(found))
    return refused


def _tell_left_behind(desk: Desk, version: Version, known: set[int]) -> None:
    """A folder that has changed becomes the period's new version, without what was added only on the board."""
    before = desk.store.versions(version.period_id)[-2:][0]
    if version.id in known or before.origin == version.origin:
        return
    kept = set(desk.store.files(version).values())
    if left := [name for name, digest in desk.store.files(before).items() if digest not in kept]:
        changed = f"{version.statement_id} is now version {version.number}, as it is on the disk"
        tell(Warning(f"{changed}. These files count no more, and stay in version {before.number}: {', '.join(left)}"))


def tell_reopened(period: Reviewed) -> None:
    for each in period.reopened:
        about = f"{period.statement.statement_id}, {each.subject.ref or each.subject.batch_id}"
        tell(Warning(f"{about}: decision {each.id} is not applied, because what it saw has changed"))


@click.command()
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@click.option("--to", type=PATH, required=True, metavar="FILE", help="A new file, ending in .xlsx, .html or .txt.")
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
    """Write one period's workbook (.xlsx), report (.html) or draft query (.txt).

    The period is read from PATH or, with no PATH, from the database.
    """
    from tollcheck.cli.saving import save_new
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
    save_new(to, rendered(period, _FORMAT_BY_ENDING[to.suffix.lower()], sources))
    click.echo(f"Wrote {click.format_filename(to)}", err=True)


def _from_disk(
    paths: Sequence[Path], contract: Path | None, db: Path | None, statement_id: str | None, processor: str | None
) -> tuple[Reviewed, Iterable[Paperwork]]:
    from tollcheck import pipeline
    from tollcheck.store.applying import read_again, reconcile_with
    from tollcheck.store.database import Store

    result, periods = reconcile_with(Store(db) if db else None, pipeline.loaders(paths, contract, scans()))
    for error in result.refused:
        raise error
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
