"""Check a toll processor's statement against the principal's goods movement notes.

The names in `__all__` are the public API; see docs/api.md. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tollcheck.core.errors import GateError, InputError, TollcheckError
    from tollcheck.core.results import Reconciliation, Status, Verdict
    from tollcheck.pipeline import reconcile, reconcile_files
    from tollcheck.report import render

__all__ = [
    "GateError",
    "InputError",
    "Reconciliation",
    "Status",
    "TollcheckError",
    "Verdict",
    "reconcile",
    "reconcile_files",
    "render",
]


def __getattr__(name: str) -> object:
    """Import on first use, so that `tollcheck --help` does not load the reader."""
    for home in ("core.errors", "core.results", "pipeline", "report") if name in __all__ else ():
        if hasattr(module := import_module(f"{__name__}.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
