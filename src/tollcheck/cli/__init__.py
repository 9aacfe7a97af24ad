"""The command line: arguments and exit codes. Only the command that is run is loaded."""

import atexit
import gc
import io
import sys
from collections import UserDict
from importlib import import_module
from typing import Any

import click

from tollcheck.cli.faults import ending_clearly

_BETWEEN_COLLECTIONS = (10_000, 50, 100)
# Each command's name, and the module of this package and the attribute that hold it.
_COMMANDS = {
    "reconcile": "reconciling.reconcile",
    "trend": "checking.trend",
    "explain": "checking.explain",
    "inspect": "checking.inspect",
    "demo": "folders.demo",
    "init": "folders.init",
    "serve": "board.serve",
    "export": "exporting.export",
    "find": "finding.find",
    "grade": "grading.grade",
    "eval": "evaluation.evaluation",
    "dossier": "dossier.dossier",
    "ledger": "ledger.ledger",
    "save-key": "models.save_key",
}


class _LoadedOnUse(UserDict[str, Any]):
    def __getitem__(self, name: str) -> Any:
        module, attribute = self.data[name].split(".")
        return getattr(import_module(f"{__name__}.{module}"), attribute)


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with ending_clearly(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        # Paperwork may hold any character, and the same files must give the same bytes on any machine.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
        # Records hold few cycles, so looking for them often, or on the way out, only costs time.
        gc.set_threshold(*_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        with ending_clearly(ctx):
            return super().invoke(ctx)


@click.group(cls=_Commands, commands=_LoadedOnUse(_COMMANDS), context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tollcheck")
def main() -> None:
    """Check a toll processor's statement against your own goods movement notes.

    To see it work, run `tollcheck demo`. For a month of your own, start with `tollcheck init DIR`.

    The rules are those of TYR-2026, an invented desk procedure: not a law or a trade standard.
    """
