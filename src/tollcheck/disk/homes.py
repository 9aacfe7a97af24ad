"""The places that serve when the user names none."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def cache_folder() -> Path:
    return Path(os.environ.get("TOLLCHECK_CACHE") or user_cache_path("tollcheck", appauthor=False))


def board_database(*, make_folder: bool = False) -> Path:
    return user_data_path("tollcheck", appauthor=False, ensure_exists=make_folder) / "board.sqlite"
