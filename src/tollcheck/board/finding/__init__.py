"""The finder on the board: its search box, candidates for a missing note, and the blind rating page."""

import os
from pathlib import Path

from flask import Flask

from tollcheck.board.finding import candidates, rating, search
from tollcheck.finder.search import LONGEST_QUERY, Models


def install(app: Flask) -> None:
    for name in ("ARCHIVE", "FIND_LOG", "GRADE"):
        given = os.environ.get(f"TOLLCHECK_{name}")
        app.config[name] = Path(given) if given else None
    app.extensions["models"] = Models()
    app.jinja_env.globals.update(candidates_for=candidates.candidates_for, longest_query=LONGEST_QUERY)
    app.jinja_env.filters.update(valid=_valid)
    for module in (search, candidates, rating):
        app.register_blueprint(module.pages)


def _valid(name: str) -> str:
    """The name of a file in an archive need not be Unicode."""
    return name.encode(errors="replace").decode()
