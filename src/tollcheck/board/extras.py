"""What a board may be given beside its database."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from flask import current_app

from tollcheck.evaluation.shelf import Shelf

if TYPE_CHECKING:
    from tollcheck.board.proposals import Proposer


@dataclass(frozen=True)
class Extras:
    """Runs to show, a model for its holds, and the finder's archive, its log and a grade that was drawn from that."""

    shelf: Shelf = field(default_factory=Shelf)
    proposer: Proposer | None = None
    archive: Path | None = None
    find_log: Path | None = None
    grade: Path | None = None


def extras() -> Extras:
    given: Extras = current_app.extensions["extras"]
    return given
