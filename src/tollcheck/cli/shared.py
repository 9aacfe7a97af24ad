"""What the commands share: exit codes, options, and how a run ends."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from tollcheck.cli.output import write_whole
from tollcheck.cli.progress import Progress

if TYPE_CHECKING:
    from tollcheck.core.results import Reconciliation
    from tollcheck.store.reviewed import Reviewed


class Exit(IntEnum):
    RAN = 0
    FOUND = 1
    USAGE = 2
    REFUSED = 3
    GATE = 4
    INTERRUPTED = 130
    OUTPUT_CLOSED = 141


PATH = click.Path(path_type=Path, readable=False)
format_option = click.option(
    "--format",
    "format_",
    type=click.Choice(["table", "answer", "json", "csv"], case_sensitive=False),
    default="table",
    show_default=True,
    help="table for people; answer, json or csv for programs.",
)
table_or_json = click.option(
    "--format", "format_", type=click.Choice(["table", "json"], case_sensitive=False), default="table"
)
decisions_option = click.option("--db", type=PATH, metavar="FILE", help="Apply the decisions in a board's database.")
contract_option = click.option(
    "--contract", type=PATH, metavar="FILE", help="The contract, if not the one beside the statement."
)


def scans() -> Progress:
    return Progress("scanned pages")


def say(lines: Iterable[str], err: bool = True) -> None:
    from tollcheck.report.wording import printable

    click.echo(printable(lines), err=err, nl=False)


def tell(error: Exception) -> None:
    with suppress(OSError):
        say(f"tollcheck: {error}".split("\n"))


def tell_reopened(period: Reviewed) -> None:
    for each in period.reopened:
        about = f"{period.statement.statement_id}, {each.subject.ref or each.subject.batch_id}"
        tell(Warning(f"{about}: decision {each.id} is not applied, because what it saw has changed"))


def finish(result: Reconciliation, text: str) -> NoReturn:
    publish([text], result.refused)


def publish(text: Iterable[str], refused: Sequence[Exception], fails_strict: bool = False) -> NoReturn:
    write_whole(text)
    for error in {str(error): error for error in refused}.values():
        tell(error)
    click.get_current_context().exit(Exit.REFUSED if refused else Exit.FOUND if fails_strict else Exit.RAN)
