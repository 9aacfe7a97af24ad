"""The command line: arguments and exit codes. A command imports its packages only when it runs."""

import io
import sys

import click

from tollcheck.cli import board, checking, dossier, evaluation, finding, grading, ledger, models
from tollcheck.cli.shared import Exit, tell
from tollcheck.core.errors import GateError, InputError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        # Paperwork may hold any character, and the same files must give the same bytes on any machine.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
        try:
            return super().invoke(ctx)
        except (GateError, InputError) as error:
            tell(error)
            ctx.exit(Exit.GATE if isinstance(error, GateError) else Exit.REFUSED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tollcheck")
def main() -> None:
    """Check a toll processor's statement against your own goods movement notes.

    The rules are those of TYR-2026, an invented desk procedure: not a law or a trade standard.
    """


for command in (
    *checking.COMMANDS,
    *board.COMMANDS,
    *finding.COMMANDS,
    *grading.COMMANDS,
    dossier.dossier,
    ledger.ledger,
    evaluation.evaluation,
    models.save_key,
):
    main.add_command(command)
