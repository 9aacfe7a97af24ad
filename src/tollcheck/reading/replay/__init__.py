"""Read each shape of note once.

There is one reader. Its run over a note is recorded, with every comparison of values that it made. A later note of
the same shape, for which each of them comes out the same, would lead the reader the same way: so only the
arithmetic is done again. Every other note goes to the reader.
"""

import pickle
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Any, overload

from msgspec import Struct

from tollcheck.core.quantities import exact
from tollcheck.core.readings import Note, Step
from tollcheck.reading.filing import Filed
from tollcheck.reading.layout.columns import separator_of
from tollcheck.reading.layout.mail import messages
from tollcheck.reading.paper import Setting
from tollcheck.reading.reader import damage_in, read_note, read_sheets
from tollcheck.reading.references import shape_of
from tollcheck.reading.remarks.sides import names_that_bear_on
from tollcheck.reading.replay.likeness import Unrepeatable
from tollcheck.reading.replay.recording import Lines, Recording
from tollcheck.reading.shapes import Remembered, nines

_MOST_WAYS = 24
_FAILURES_ALLOWED = 2


class _Shape(Struct):
    """The ways that the reader has taken through notes of one shape, and how often one could not be kept."""

    key: Hashable
    ways: list[Recording]
    failures: int = 0


_shapes: Remembered[Hashable, _Shape] = Remembered(lambda key: _Shape(key, []), cost=2000)
_by_setting: dict[Hashable, Remembered[str, _Shape]] = {}
_news: deque[tuple[Hashable, Recording]] = deque(maxlen=500)


def take_news() -> bytes:
    """The latest recordings, for other processes of the same run to `learn`. It is empty if there are none."""
    news = pickle.dumps(list(_news)) if _news else b""
    _news.clear()
    return news


def learn(news: bytes) -> None:
    for key, way in pickle.loads(news):
        if not (ways := _shapes[key].ways):
            ways.append(way)


class Replayer:
    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        key = (*_measuring(setting), setting.refs.shapes, setting.batches.shapes, setting.principal, setting.processor)
        if key not in _by_setting:
            if len(_by_setting) > 64:
                _by_setting.clear()
            _by_setting[key] = Remembered(partial(_shape_in, setting), cost=2000)
        self._shapes = _by_setting[key]

    def read(self, filed: Filed) -> Note:
        setting, text = self._setting, ""
        lines: Lines = ()
        if filed.held or filed.reversal or filed.sends_back or filed.successors:
            return read_note(filed, setting)
        for sheet in filed.sheets:
            if sheet.borrowed or sheet.ignored or sheet.lines[0].page or sheet.lines[0].sheet:
                return read_note(filed, setting)
            text += "\0" * bool(lines) + "\n".join([line.text for line in sheet.lines])
            lines += sheet.lines
        shape, steps = self._shapes[nines(text)], _Steps(filed, setting)
        for way in shape.ways:
            if note := way.play(filed.ref, lines, text, setting, steps):
                return note
        new = self._record(shape, filed, lines, text)
        return (new and new.play(filed.ref, lines, text, setting, steps)) or read_note(filed, setting)

    def _record(self, shape: _Shape, filed: Filed, lines: Lines, text: str) -> Recording | None:
        if len(shape.ways) >= _MOST_WAYS or shape.failures >= _FAILURES_ALLOWED + len(shape.ways):
            return None
        try:
            if not lines or damage_in(lines) or not _is_plain(filed):
                raise Unrepeatable
            shape.ways.append(Recording(partial(read_sheets, filed, lines), lines, text, self._setting))
        except (Unrepeatable, TypeError, AttributeError, LookupError, ValueError, ArithmeticError, StopIteration):
            shape.failures += 1
            return None
        _news.append((shape.key, shape.ways[-1]))
        return shape.ways[-1]


def _is_plain(filed: Filed) -> bool:
    """Mail has a clock of its own, and in separated values the reader finds identifiers in an altered line."""
    for sheet in filed.sheets:
        if any(each.headers for each in messages(sheet.lines)) or any(separator_of(line.text) for line in sheet.lines):
            return False
    return True


def _measuring(setting: Setting) -> tuple[Hashable, ...]:
    measure = setting.measure
    return setting.words.site, measure.unit, measure.decimals, *measure.conversions.items()


def _shape_in(setting: Setting, shape: str) -> _Shape:
    """Statements share their recordings of a shape, unless their names or series bear on it differently."""
    lines, folded = shape.replace("\0", "\n").split("\n"), shape_of(shape)
    places = tuple((setting.refs.places[line], setting.batches.places[line]) for line in lines)
    batches = frozenset(each for each in setting.batches.shapes if each in folded)
    return _shapes[_measuring(setting), shape, places, batches, names_that_bear_on(folded, setting)]


class _Steps(Sequence[Step]):
    """The working of a note that was played again. The reader goes through the note when it is asked for."""

    __slots__ = ("_filed", "_read", "_setting")

    def __init__(self, filed: Filed, setting: Setting) -> None:
        self._filed, self._setting = filed, setting

    def _steps(self) -> Sequence[Step]:
        if not hasattr(self, "_read"):
            with exact():
                self._read = read_note(self._filed, self._setting).steps
        return self._read

    @overload
    def __getitem__(self, at: int) -> Step: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Step]: ...
    def __getitem__(self, at: int | slice) -> Step | Sequence[Step]:
        return self._steps()[at]

    def __iter__(self) -> Iterator[Step]:
        return iter(self._steps())

    def __len__(self) -> int:
        return len(self._steps())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(tuple(self))

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return tuple, (list(self),)
