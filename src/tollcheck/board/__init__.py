"""The review board: a Flask app with a blueprint for each group of pages, one base template and one stylesheet."""

from flask import Flask, render_template
from werkzeug.exceptions import HTTPException

from tollcheck.board import (
    context,
    deciding,
    dossiers,
    downloads,
    finding,
    guard,
    movements,
    periods,
    proposals,
    runs,
    trends,
    uploads,
)
from tollcheck.board.extras import Extras
from tollcheck.core.errors import GateError, TollcheckError
from tollcheck.store.desk import Desk


def create_app(desk: Desk, token: str = "", given: Extras | None = None) -> Flask:
    """With no token it answers only to a loopback name. With one, it answers only those who have it."""
    app = Flask(__name__)
    app.config.update(
        MAX_CONTENT_LENGTH=uploads.MAX_BYTES,
        MAX_FORM_PARTS=uploads.MAX_FILES + 10,
        BOARD_TOO_LARGE=uploads.TOO_LARGE,
        BOARD_TOKEN=token,
        BOARD_REFUSED=(),
    )
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.extensions["extras"] = given or Extras()
    guard.install(app)
    context.install(app, desk)
    finding.install(app)
    for module in (periods, movements, deciding, uploads, trends, downloads, proposals, runs, dossiers):
        app.register_blueprint(module.pages)
    app.register_error_handler(HTTPException, _not_served)
    app.register_error_handler(TollcheckError, _refused)
    return app


def _not_served(error: HTTPException) -> tuple[str, int]:
    text = uploads.TOO_LARGE if error.code == 413 else error.description
    return render_template("error.html", title=error.name, text=text), error.code or 500


def _refused(error: TollcheckError) -> tuple[str, int]:
    title = "The checks failed" if isinstance(error, GateError) else "This cannot be used"
    return render_template("error.html", title=title, text=str(error)), 409
