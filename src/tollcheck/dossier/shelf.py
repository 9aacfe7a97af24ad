"""The dossiers that a board shows: a folder beside its database, with a copy of each and of its bundle."""

import shutil
from pathlib import Path

from tollcheck.core.errors import InputError
from tollcheck.core.identifiers import identity
from tollcheck.disk.writing import write_new_folder
from tollcheck.dossier.claims import Dossier, read_dossier
from tollcheck.dossier.evidence.bundle import Bundle, digest, open_bundle
from tollcheck.dossier.page import Page, page_of
from tollcheck.report.json_text import as_json


def place_of(database: Path, processor: str) -> Path:
    return database.with_name(f"{database.name}.dossiers-1") / digest(identity(processor).encode(errors="replace"))[:24]


def shelve(database: Path, processor: str, dossier: Dossier, bundle: Bundle) -> None:
    """It takes the place of the processor's last one. Raises GateError if the gate blocks it."""
    page_of(dossier, bundle)
    place = place_of(database, processor)
    files = {f"bundle/{name}": data for name, data in bundle.sealed().items()}
    coming = place.with_suffix(".new")
    shutil.rmtree(coming, ignore_errors=True)
    write_new_folder(coming, {**files, "dossier.json": as_json(dossier.written)})
    try:
        shutil.rmtree(place, ignore_errors=True)
        coming.rename(place)
    except OSError as error:
        raise InputError(str(place), f"it cannot be replaced: {error.strerror}", "Remove it.") from None


def shelved(database: Path, processor: str) -> Page | None:
    """It goes through the gate again each time that it is shown."""
    place = place_of(database, processor)
    return page_of(read_dossier(place / "dossier.json"), open_bundle(place / "bundle")) if place.is_dir() else None
