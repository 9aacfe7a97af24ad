"""A sheet's row, and the cells in it that are more than their text."""

from tollcheck.core.places import Line


class Stored(str):
    """A number that the sheet stores as one. Its decimal mark is the point, whatever the file's style."""


class Flawed(str):
    """A cell that shows an error, or a formula with no stored value. Its text says which."""


class SheetRow(Line, frozen=True):
    cells: tuple[str, ...] = ()
