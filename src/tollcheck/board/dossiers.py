"""A processor's dossier, which the page of trends shows beside its figures."""

from flask import Blueprint

from tollcheck.board.context import desk
from tollcheck.core.errors import TollcheckError
from tollcheck.dossier.page import Page
from tollcheck.dossier.shelf import shelved

pages = Blueprint("dossiers", __name__)


@pages.app_template_global()
def dossier_of(processor: str) -> tuple[Page | None, str]:
    """The dossier if it has one, or else why it is withheld."""
    try:
        return shelved(desk().store.path, processor), ""
    except TollcheckError as error:
        return None, str(error)
