"""The commands that run or lay out a packaged period folder. They write over nothing."""

import shutil
from collections.abc import Sequence
from contextlib import chdir
from importlib.resources import as_file, files
from pathlib import Path

import click

import tollcheck
from tollcheck.cli import board
from tollcheck.cli.shared import PATH, finish, format_option
from tollcheck.core.errors import InputError
from tollcheck.disk.writing import writing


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
    with as_file(files("tollcheck")) as home:
        if copy_to:
            _copy_new(home / "demo" / "2026-03", copy_to)
        if serve:
            board.serve_demo(home / "demo", port, no_browser)
        with chdir(home):
            result = tollcheck.reconcile(Path("demo", "2026-03"))
    finish(result, tollcheck.render(result, format_))


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
def init(folder: Path) -> None:
    """Lay out a period folder, with a commented contract."""
    with as_file(files("tollcheck")) as home:
        _copy_new(home / "blank", folder)
    click.echo(
        f"Laid out {folder}. Before `tollcheck reconcile` can read it:\n"
        "  1. In contract.toml, replace the example terms with yours, and list the batches.\n"
        "  2. Fill in statement.csv and movements.csv, which have only their headers. Or delete them,\n"
        "     and save the processor's own files under those names, such as statement.xlsx.\n"
        "  3. Put your own paperwork in notes.",
        err=True,
    )


def _copy_new(source: Path, target: Path) -> None:
    names = {path.stem for path in source.iterdir() if path.is_file()}
    copies = [(path, target / path.relative_to(source)) for path in sorted(source.rglob("*")) if path.is_file()]
    with writing(target, "folder"):
        taken = [path for path in target.iterdir() if path.stem.casefold() in names] if target.is_dir() else []
        for path in sorted([*taken, *(copy for _, copy in copies if copy.exists())]):
            raise InputError(str(path), "this file is already there", "Name a new folder; nothing was written.")
        (target / "notes").mkdir(parents=True, exist_ok=True)
        _copy_all(copies)


def _copy_all(copies: Sequence[tuple[Path, Path]]) -> None:
    """Or none, so that the command can be run again."""
    try:
        for path, copy in copies:
            shutil.copyfile(path, copy)
    except BaseException:
        for _, copy in copies:
            if copy.is_file():
                copy.unlink()
        raise
