"""The runs that the board can show: those that come with tollcheck, and a user's own."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from tollcheck.core.errors import InputError
from tollcheck.evaluation.record import OUTCOMES, SETUP, Run, read_run
from tollcheck.llm import setting

RECORDED = Path(__file__).parent / "recorded"
_OPENS_ON = "corpus-reader"


class Shelf:
    """It is looked through afresh each time, so a run shows as soon as it is finished."""

    def __init__(self, folders: Sequence[Path] = ()) -> None:
        for folder in folders:
            if not folder.is_dir():
                raise InputError(str(folder), "this is not a folder", "Name a run, or a folder of runs.")
        self._folders = folders
        self._pair = [name for name in (setting("RECORDED_RUN"), setting("REPEAT_RUN")) if name]

    def look(self) -> tuple[dict[str, Run], list[InputError]]:
        """The runs by name, with those to open on first; and what is wrong with any that cannot be shown."""
        runs: dict[str, Run] = {}
        faults = []
        for folder in dict.fromkeys(each.resolve() for each in self._in_order()):
            try:
                run = _read(folder, _stamp(folder))
            except InputError as error:
                faults.append(error)
                continue
            name = run.name
            while name in runs:
                name += "'"
            runs[name] = Run(name, run.setup, run.outcomes, run.entries)
        return runs, faults

    def opening(self, runs: dict[str, Run]) -> list[Run]:
        """The pair that the settings name, or else the first run."""
        named = {Path(each).resolve().name for each in self._pair}
        return [run for run in runs.values() if run.name in named] or list(runs.values())[:1]

    def _in_order(self) -> Iterator[Path]:
        own = [run for folder in self._folders for run in _runs_in(folder)]
        found = [*own, RECORDED / _OPENS_ON, *_runs_in(RECORDED)]
        for name in self._pair:
            yield next((each for each in found if each.name == name), Path(name))
        yield from found


def _runs_in(folder: Path) -> list[Path]:
    return [folder] if (folder / SETUP).is_file() else sorted(path.parent for path in folder.glob(f"*/{SETUP}"))


def _stamp(folder: Path) -> int:
    try:
        return (folder / OUTCOMES).stat().st_mtime_ns
    except OSError:
        return 0


@lru_cache(maxsize=64)
def _read(folder: Path, stamp: int) -> Run:
    return read_run(folder)
