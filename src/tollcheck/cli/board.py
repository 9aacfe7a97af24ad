"""The `serve` command."""

from __future__ import annotations

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from tollcheck.cli.models import server_options
from tollcheck.cli.progress import Progress
from tollcheck.cli.shared import PATH, Exit, scans, tell
from tollcheck.core.errors import InputError

if TYPE_CHECKING:
    from tollcheck.board.extras import Extras
    from tollcheck.store.desk import Desk
    from tollcheck.store.versions import Version


_FOLDER = click.Path(path_type=Path, exists=True, file_okay=False)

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
@click.option(
    "--archive",
    envvar="TOLLCHECK_ARCHIVE",
    type=_FOLDER,
    metavar="DIR",
    help="Search this folder too, and look in it for missing notes.",
)
@click.option(
    "--log",
    envvar="TOLLCHECK_FIND_LOG",
    type=PATH,
    metavar="FILE",
    help="Record what every path offers for each search.",
)
@click.option(
    "--grade",
    envvar="TOLLCHECK_GRADE",
    type=_FOLDER,
    metavar="DIR",
    help="Offer blind rating of this record, which was drawn from --log.",
)
@click.option("--runs", type=PATH, multiple=True, metavar="DIR", help="Show this run, or those in it, too.")
@click.option("--model", metavar="NAME", help="Ask this model for a proposal when a hold is opened.")
@server_options
def serve(paths: tuple[Path, ...], db: Path | None, port: int | None, no_browser: bool, host: str, **more: Any) -> None:
    """Open the review board. The periods in each PATH are added to it first."""
    _need_board()
    if db is None:
        from tollcheck.disk.homes import board_database

        db = board_database(make_folder=True)
    click.echo(f"The record is kept in {click.format_filename(db)}", err=True)
    _serve(paths, db, host, port, no_browser, extras_of(**more))


def serve_demo(folder: Path, port: int | None, no_browser: bool) -> NoReturn:
    from tempfile import TemporaryDirectory

    _need_board()
    click.echo("These months are invented, and what you decide in them is not kept.", err=True)
    with TemporaryDirectory(prefix="tollcheck-") as scratch:
        _serve([folder], Path(scratch, "demo.sqlite"), "127.0.0.1", port, no_browser, extras_of())


def extras_of(
    runs: Sequence[Path] = (),
    model: str | None = None,
    base_url: str | None = None,
    provider: str | None = None,
    archive: Path | None = None,
    log: Path | None = None,
    grade: Path | None = None,
) -> Extras:
    """As with `reconcile`, a setting alone never sends a note away."""
    from tollcheck.board.extras import Extras
    from tollcheck.board.proposals import Proposer
    from tollcheck.evaluation.shelf import Shelf
    from tollcheck.llm import Client, Settings

    if model is None and (base_url or provider):
        raise click.UsageError("--base-url and --provider need --model.")
    settings = None if model is None else Settings.load(model=model, base_url=base_url, provider=provider)
    return Extras(Shelf(runs), Proposer(Client(settings), settings.model) if settings else None, archive, log, grade)


def port_of(flag: int | None) -> int | None:
    from tollcheck.llm import setting, whole_setting

    return whole_setting("PORT", 0, most=65535) if flag is None and setting("PORT") else flag


def _need_board() -> None:
    if not (find_spec("flask") and find_spec("waitress")):
        raise InputError("the board", "it is not installed", 'Run `pip install ".[board]"` in the tollcheck folder.')


def _serve(paths: Sequence[Path], db: Path, host: str, port: int | None, no_browser: bool, extras: Extras) -> NoReturn:
    from tollcheck.board.server import Server
    from tollcheck.store.database import Store
    from tollcheck.store.desk import Desk

    desk = Desk(Store(db, may_create=True))
    try:
        server = Server(desk, host, port_of(port), os.environ.get("TOLLCHECK_TOKEN", ""), extras)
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
