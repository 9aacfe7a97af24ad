"""The finder on the board: its search box, candidates for a missing note, and the blind rating page."""

from flask import Flask

from tollcheck.board.extras import extras
from tollcheck.board.finding import candidates, rating, search
from tollcheck.finder.search import LONGEST_QUERY, Models


def install(app: Flask) -> None:
    app.extensions["models"] = Models()
    app.jinja_env.globals.update(candidates_for=candidates.candidates_for, extras=extras, longest_query=LONGEST_QUERY)
    app.jinja_env.filters.update(valid=_valid)
    for module in (search, candidates, rating):
        app.register_blueprint(module.pages)


def _valid(name: str) -> str:
    """The name of a file in an archive need not be Unicode."""
    return name.encode(errors="replace").decode()
