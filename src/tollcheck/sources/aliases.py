"""`aliases.csv`: the processor's number for a movement, beside the number of its note."""

from pathlib import Path

from tollcheck.core.errors import InputError
from tollcheck.core.records import Alias
from tollcheck.sources.formats import read_lines
from tollcheck.sources.tables.headers import words_of
from tollcheck.sources.tables.splitting import separators_in, split


def read_aliases(path: Path) -> tuple[Alias, ...]:
    """Without a header, the booked number comes first."""
    booked, note = 0, 1
    aliases: list[Alias] = []
    for line in read_lines(path, may_be_empty=True):
        cells = next((split(line, separator) for separator in separators_in(line)), [])
        headed = [next((name for name in ("booked", "note") if name in words_of(cell)), "") for cell in cells]
        if {"booked", "note"} <= set(headed):
            booked, note, aliases = headed.index("booked"), headed.index("note"), []
        elif len(cells) > max(booked, note) and cells[booked] and cells[note]:
            aliases.append(Alias(str(cells[booked]), str(cells[note])))
        elif aliases and any(cells):
            raise InputError(line, "the row does not have two numbers", "Give the booked number, and then the note's.")
    return tuple(aliases)
