"""From the paths that a user gives to the packets and period folders in them."""

from collections.abc import Iterator, Sequence
from os import DirEntry
from os.path import realpath
from pathlib import Path

from tollcheck.core.errors import InputError
from tollcheck.core.limits import MAX_FOLDER_DEPTH
from tollcheck.core.records import Paperwork
from tollcheck.sources.contract import Contracts
from tollcheck.sources.notes import PageProgress, is_folder, too_deep
from tollcheck.sources.packet import is_packet, read_packet
from tollcheck.sources.period import files_of, is_period_folder, listing, read_files, stem_of

_NOT_PACKETS = {"contract", "readme", "about", "vocabulary", "exports"}


def discover(path: Path) -> list[Path]:
    """The packets and period folders that a path stands for, in the order of their names."""
    if not is_folder(path) or is_period_folder(held := listing(path)):
        return [path]
    found = list(_inside(path, held, 0, {realpath(path)}))
    if not found:
        remedy = "`tollcheck init DIR` lays out a period folder."
        raise InputError(str(path), "the folder holds no statement, packet or period folder", remedy)
    return found


def load(path: Path, contract: Path | None, contracts: Contracts, progress: PageProgress | None = None) -> Paperwork:
    if is_folder(path):
        return read_files(files_of(path, contract), contracts, progress)
    return read_packet(path, contract, contracts)


def _inside(folder: Path, held: Sequence[DirEntry[str]], depth: int, entered: set[str]) -> Iterator[Path]:
    """A folder that links lead to again is not entered again."""
    for entry in held:
        path = folder / entry.name
        if not entry.is_file(follow_symlinks=False) and is_folder(path):
            if depth == MAX_FOLDER_DEPTH:
                raise too_deep(path)
            if is_period_folder(inner := listing(path)):
                yield path
            elif (real := realpath(path)) not in entered:
                entered.add(real)
                yield from _inside(path, inner, depth + 1, entered)
        # A text file is taken for a packet unseen, so that an emptied one is refused and not passed over.
        elif stem_of(entry.name) not in _NOT_PACKETS and (
            (entry.name.lower().endswith(".txt") and not depth) or is_packet(path)
        ):
            yield path
