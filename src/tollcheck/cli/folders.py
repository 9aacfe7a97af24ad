"""Lay out a packaged period folder for the user, without writing over anything."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from tollcheck.core.errors import InputError
from tollcheck.disk.writing import writing


def copy_new(source: Path, target: Path) -> None:
    names = {path.stem for path in source.iterdir() if path.is_file()}
    copies = [(path, target / path.relative_to(source)) for path in sorted(source.rglob("*")) if path.is_file()]
    with writing(target, "folder"):
        taken = [path for path in target.iterdir() if path.stem.casefold() in names] if target.is_dir() else []
        for path in sorted([*taken, *(copy for _, copy in copies if copy.exists())]):
            raise InputError(str(path), "this file is already there", "Name a new folder; nothing was written.")
        (target / "notes").mkdir(parents=True, exist_ok=True)
        _copy_all(copies)


def _copy_all(copies: Sequence[tuple[Path, Path]]) -> None:
    """Or none, so that the command can be run again."""
    try:
        for path, copy in copies:
            shutil.copyfile(path, copy)
    except BaseException:
        for _, copy in copies:
            if copy.is_file():
                copy.unlink()
        raise
