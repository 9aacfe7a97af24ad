"""The failures that a caller can expect. Only the command line turns them into exit codes."""

import json
from collections.abc import Mapping
from pathlib import PurePath

from tollcheck.core.places import Line

_EXCERPT = 160

Settings = Mapping[str, str | Mapping[str, str]]


class TollcheckError(Exception):
    """Base of every expected failure."""


class InputError(TollcheckError):
    """A file cannot be used. It says where, why, and what to do about it. `settings` would settle it, as a pin."""

    def __init__(self, where: Line | str, cause: str, remedy: str, settings: Settings | None = None) -> None:
        super().__init__(where, cause, remedy, settings)
        self.file = where.file if isinstance(where, Line) else where
        self.line = where.number if isinstance(where, Line) else None
        self.place = f"{where.source}, {where.position}" if isinstance(where, Line) else where
        self.excerpt = where.text.strip()[:_EXCERPT] if isinstance(where, Line) else ""
        self.cause = cause
        self.remedy = f"{remedy}\n{pin_text(self.file, settings)}" if settings else remedy

    def __str__(self) -> str:
        excerpt = f"\n  > {self.excerpt}" if self.excerpt else ""
        return f"{self.place}: {self.cause}{excerpt}\n  " + self.remedy.replace("\n", "\n    ")


class GateError(TollcheckError):
    """A result failed the checks that are made before it is published."""


def pin_text(file: str, settings: Settings) -> str:
    """The lines of a TOML contract that pin how a file is read."""

    def written(value: str | Mapping[str, str]) -> str:
        if isinstance(value, str):
            return json.dumps(value, ensure_ascii=False)
        return "{ " + ", ".join(f"{key} = {written(each)}" for key, each in value.items()) + " }"

    parts = PurePath(file).parts
    start = max((at for at, part in enumerate(parts[:-1]) if part.casefold() == "notes"), default=len(parts) - 1)
    lines = (f"{key} = {written(value)}" for key, value in settings.items())
    return "\n".join([f"[files.{written('/'.join(parts[start:]))}]", *lines])
