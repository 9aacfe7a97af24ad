"""The command line: arguments and exit codes. A command imports its packages only when it runs."""

from __future__ import annotations

import io
import sys
from enum import IntEnum
from importlib.resources import as_file, files
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

import tollcheck
from tollcheck.cli.progress import Progress
from tollcheck.core.errors import GateError, InputError

if TYPE_CHECKING:
    from tollcheck.core.results import Reconciliation


class Exit(IntEnum):
    RAN = 0
    FOUND = 1
    USAGE = 2
    REFUSED = 3
    GATE = 4


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        # Paperwork may hold any character, and the same files must give the same bytes on any machine.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
        try:
            return super().invoke(ctx)
        except (GateError, InputError) as error:
            _tell(error)
            ctx.exit(Exit.GATE if isinstance(error, GateError) else Exit.REFUSED)


_PATH = click.Path(path_type=Path, readable=False)
_format = click.option(
    "--format",
    "format_",
    type=click.Choice(["table", "answer", "json", "csv"], case_sensitive=False),
    default="table",
    show_default=True,
    help="table for people; answer, json or csv for programs.",
)
_contract = click.option(
    "--contract", type=_PATH, metavar="FILE", help="The contract, if not the one beside the statement."
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tollcheck")
def main() -> None:
    """Check a toll processor's statement against your own goods movement notes.

    The rules are those of TYR-2026, an invented desk procedure: not a law or a trade standard.
    """


@main.command()
@click.argument("paths", nargs=-1, type=_PATH, metavar="[PATH]...")
@_contract
@click.option("--statement", type=_PATH, metavar="FILE", help="A statement outside a period folder.")
@click.option("--movements", type=_PATH, metavar="FILE", help="Its movement detail, if that is a separate file.")
@click.option("--notes", type=_PATH, metavar="PATH", help="Its notes: a file or a folder.")
@_format
@click.option("--strict", is_flag=True, help="Exit with 1 if anything was found or held.")
def reconcile(
    paths: tuple[Path, ...],
    contract: Path | None,
    statement: Path | None,
    movements: Path | None,
    notes: Path | None,
    format_: str,
    strict: bool,
) -> None:
    """Reconcile statements against their notes.

    PATH is a packet file, a period folder, or a folder of either.

    \b
    Exit codes: 0 it ran; 1 with --strict, something was found or held;
    2 wrong usage; 3 a statement or contract was refused; 4 nothing was published.
    """
    if paths and not (statement or movements or notes):
        result = tollcheck.reconcile(*paths, contract=contract, progress=Progress("statements"), scan_progress=_scans())
    elif statement and notes and contract and not paths:
        result = tollcheck.reconcile_files(
            statement=statement, movements=movements, notes=notes, contract=contract, scan_progress=_scans()
        )
    else:
        raise click.UsageError("Give either PATH, or all of --statement, --notes and --contract.")
    _finish(result, tollcheck.render(result, format_), strict)


@main.command()
@click.argument("path", type=_PATH)
@click.argument("ref")
@_contract
def explain(path: Path, ref: str, contract: Path | None) -> None:
    """Show how the note for REF was read, line by line."""
    from tollcheck.report import explanation

    result = tollcheck.reconcile(path, contract=contract, scan_progress=_scans())
    text = explanation.explain(result, ref)
    if not text and not result.refused:
        raise click.UsageError(f"{path} has no booking or note with the reference {ref!r}.")
    _finish(result, text)


@main.command()
@click.argument("path", type=_PATH)
@_contract
def inspect(path: Path, contract: Path | None) -> None:
    """Show what was understood of each file, and how to correct it.

    PATH is a period folder, a packet, or any one file.
    """
    from tollcheck import inspection
    from tollcheck.core.results import Reconciliation
    from tollcheck.report.inspection import as_text

    seen, refused = inspection.inspect(path, contract, _scans())
    _finish(Reconciliation((), tuple(refused)), as_text(seen))


@main.command()
@_format
@click.option(
    "--copy-to", type=_PATH, metavar="DIR", help="Also save the month's files in a new folder, to try things on."
)
def demo(format_: str, copy_to: Path | None) -> None:
    """Reconcile an invented month that shows each kind of finding."""
    from contextlib import chdir

    from tollcheck.cli.folders import copy_new

    with as_file(files("tollcheck")) as home:
        if copy_to:
            copy_new(home / "demo" / "2026-03", copy_to)
        with chdir(home):
            result = tollcheck.reconcile(Path("demo", "2026-03"))
    _finish(result, tollcheck.render(result, format_))


@main.command()
@click.argument("folder", type=_PATH, metavar="DIR")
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


def _scans() -> Progress:
    return Progress("scanned pages")


def _tell(error: Exception) -> None:
    from tollcheck.report.wording import printable

    click.echo(printable(f"tollcheck: {error}".split("\n")), err=True, nl=False)


def _finish(result: Reconciliation, text: str, strict: bool = False) -> NoReturn:
    sys.stdout.write(text)
    sys.stdout.flush()
    for error in {str(error): error for error in result.refused}.values():
        _tell(error)
    found = strict and any(statement.has_findings for statement in result.statements)
    click.get_current_context().exit(Exit.REFUSED if result.refused else Exit.FOUND if found else Exit.RAN)
