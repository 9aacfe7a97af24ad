"""A run as it is kept: a folder with its setup, its calls, and each statement's outcome."""

import os
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.disk.writing import write_over, writing
from tollcheck.evaluation.alarm import Alarm
from tollcheck.evaluation.answers import Answer, Key, as_lines, encode
from tollcheck.evaluation.arms import Asked
from tollcheck.evaluation.graders import Grade
from tollcheck.evaluation.rates import RateCard
from tollcheck.evaluation.station import Override
from tollcheck.llm import Call

FORMAT_VERSION = 1
SETUP, CALLS, OUTCOMES, ANSWERS = "run.json", "calls.jsonl", "outcomes.jsonl", "answers.jsonl"

Record = TypeVar("Record")


class _Versioned(msgspec.Struct, frozen=True):
    format_version: int


class Setup(_Versioned, frozen=True):
    """All that decides a run's answers. `corpus` and `prompt` are digests."""

    version: str
    arm: str
    corpus: str
    limit: int | None
    repeat: int
    prompt: str | None = None
    model: str | None = None
    settings: dict[str, str | int] = {}
    rate_card: RateCard | None = None


class Entry(msgspec.Struct, frozen=True):
    """One call. `question` is the digest of what was asked."""

    question: str
    call: Call
    cost: Decimal | None = None


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    """One statement: what the arm `said`, the `answer` after the station, and the grade of each."""

    name: str
    said: Answer
    answer: Answer
    asked: tuple[Asked, ...] = ()
    overrides: tuple[Override, ...] = ()
    alarms: tuple[Alarm, ...] = ()
    key: Key | None = None
    before: Grade | None = None
    after: Grade | None = None


@dataclass(frozen=True)
class Run:
    name: str
    setup: Setup
    outcomes: tuple[Outcome, ...]
    entries: tuple[Entry, ...]

    @property
    def calls(self) -> dict[str, Call]:
        """The last call for each question: a resumed run asks again where no reply came."""
        return {entry.question: entry.call for entry in self.entries}


def read_run(folder: Path) -> Run:
    setup = read_setup(folder)
    if not (folder / OUTCOMES).is_file():
        raise InputError(str(folder), "this run did not finish", "Give its command again, with --resume.")
    return Run(folder.resolve().name, setup, _read_lines(folder / OUTCOMES, Outcome), read_entries(folder))


def read_setup(folder: Path) -> Setup:
    try:
        data = (folder / SETUP).read_bytes()
        if msgspec.json.decode(data, type=_Versioned).format_version > FORMAT_VERSION:
            raise InputError(str(folder), "a later tollcheck made this run", "Upgrade tollcheck.")
        setup = msgspec.json.decode(data, type=Setup)
    except (OSError, msgspec.DecodeError, UnicodeError, RecursionError):
        remedy = "Name a folder that `tollcheck eval run --out` made."
        raise InputError(str(folder), f"this is not a run: it has no usable {SETUP}", remedy) from None
    return setup


def read_entries(folder: Path) -> tuple[Entry, ...]:
    return _read_lines(folder / CALLS, Entry, may_be_torn=True) if (folder / CALLS).exists() else ()


def write_setup(folder: Path, setup: Setup) -> None:
    write_over(folder / SETUP, msgspec.json.format(encode(setup), indent=1) + b"\n")


def write_outcomes(folder: Path, outcomes: tuple[Outcome, ...]) -> None:
    write_over(folder / ANSWERS, as_lines(each.answer for each in outcomes))
    write_over(folder / OUTCOMES, as_lines(outcomes))


def append_entry(folder: Path, entry: Entry) -> None:
    with writing(folder / CALLS), (folder / CALLS).open("ab") as file:
        file.write(as_lines([entry]))
        file.flush()
        os.fsync(file.fileno())


def _read_lines(path: Path, shape: type[Record], may_be_torn: bool = False) -> tuple[Record, ...]:
    """A run that was killed may have left half a line at the end of its calls."""
    try:
        lines = path.read_bytes().split(b"\n")
        return tuple(msgspec.json.decode(line, type=shape) for line in lines[: -1 if may_be_torn else None] if line)
    except (OSError, msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(str(path), f"the record is damaged: {error}", "Make the run again in a new folder.") from None
