"""The failures that a caller can expect. Only the command line turns them into exit codes."""

from tollcheck.core.places import Line

_EXCERPT = 160


class TollcheckError(Exception):
    """Base of every expected failure."""


class InputError(TollcheckError):
    """A file cannot be used. It says where, why, and what to do about it."""

    def __init__(self, where: Line | str, cause: str, remedy: str) -> None:
        super().__init__(where, cause, remedy)
        self.file = where.file if isinstance(where, Line) else where
        self.line = where.number if isinstance(where, Line) else None
        self.excerpt = where.text.strip()[:_EXCERPT] if isinstance(where, Line) else ""
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        excerpt = f"\n  > {self.excerpt}" if self.excerpt else ""
        return f"{place}: {self.cause}{excerpt}\n  {self.remedy}"


class GateError(TollcheckError):
    """A result failed the checks that are made before it is published."""
