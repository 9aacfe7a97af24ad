"""One run of the reader over one note, kept so that it can be played again."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from itertools import accumulate
from typing import cast

from msgspec.structs import replace

from tollcheck.core.places import Line
from tollcheck.core.quantities import values_of
from tollcheck.core.readings import Note, Part, Particulars, Settled, Step
from tollcheck.reading.paper import Setting
from tollcheck.reading.replay.likeness import Likeness, Placed, Unrepeatable, days_in
from tollcheck.reading.replay.tape import Recorded, Tape, Worked, Written, source_of
from tollcheck.reading.tokens import Sort, Token

Lines = tuple[Line, ...]


class _Watcher:
    """Puts recording numbers into the tokens, and knows where each token stands in the note's text."""

    def __init__(self, lines: Lines) -> None:
        self._numbers = {id(line): at for at, line in enumerate(lines)}
        self._offsets = [0, *accumulate(len(line.text) + 1 for line in lines)]
        self.tokens: list[Placed] = []
        self.answers: dict[Worked, bool] = {}
        if len(self._numbers) < len(lines):
            raise Unrepeatable

    def __call__(self, tokens: list[Token]) -> None:
        offset = self._offsets[self.at(tokens[0].line)] if tokens else 0
        for token in tokens:
            self.tokens.append(Placed(token, offset + token.start, offset + token.end))
            for mark, value in token.values.items() if token.values else ():
                source = value if token.has("spelt") else _written(token.text, offset + token.start, mark)
                cast(dict[str, object], token.values)[mark] = Recorded(value, source, self.answers)

    def at(self, line: Line) -> int:
        return self._numbers[id(line)]

    def place(self, written: str, line: Line) -> tuple[slice, int]:
        spans = {each[1:] for each in self.tokens if each.token.line is line and each.token.text == written}
        if len(spans) > 1:
            raise Unrepeatable
        return slice(*spans.pop()), self.at(line)

    def place_of_date(self, said: Particulars) -> tuple[slice, int] | None:
        if said.date_line is None:
            return None
        first = next(token for token, _, _ in self.tokens if token.line is said.date_line and token.sort is Sort.DATE)
        if days_in[first.text] != said.dates:
            raise Unrepeatable
        return self.place(first.text, said.date_line)


class Recording:
    """`text` is the note's lines, with one character between each and the next."""

    def __init__(self, read: Callable[[Setting], Note], lines: Lines, text: str, setting: Setting) -> None:
        watcher = _Watcher(lines)
        note = read(replace(setting, watch=watcher))
        reading, said = note.reading, note.particulars
        if not isinstance(reading, Settled) or note.dry or note.accepted or note.rejects:
            raise Unrepeatable
        if any(part.batch_ids or part.label for part in reading.parts):
            raise Unrepeatable
        self._count, self._likeness = len(lines), Likeness(text, watcher.tokens, note.ref, setting)
        figures: list[Settled | Part] = [reading, *reading.parts]
        self._tape = Tape(watcher.answers, [source_of(each.quantity) for each in figures])
        on_lines = [watcher.at(each.line) for each in figures]
        self._quantity, *self._parts = zip(self._tape.results, on_lines, strict=True)
        self._cancelled, self._kinds, self._is_for_several = reading.cancelled, said.kinds, said.is_for_several_batches
        self._kind_line = None if said.kind_line is None else watcher.at(said.kind_line)
        named = enumerate((said.batches, said.materials, said.tickets))
        self._named = [(which, *watcher.place(*each)) for which, names in named for each in names]
        self._date = watcher.place_of_date(said)

    def play(self, ref: str, lines: Lines, text: str, setting: Setting, steps: Sequence[Step]) -> Note | None:
        """The note as the reader would read it, or None if the reader might take another way through it."""
        if len(lines) != self._count or not self._likeness.holds_for(text, ref, setting):
            return None
        values = self._tape.play(text)
        if values is None:
            return None
        named: list[tuple[tuple[str, Line], ...]] = [(), (), ()]
        for which, span, at in self._named:
            named[which] += ((text[span], lines[at]),)
        (value, line), date = self._quantity, self._date
        particulars = Particulars(
            self._kinds,
            None if self._kind_line is None else lines[self._kind_line],
            named[0],
            named[1],
            named[2],
            days_in[text[date[0]]] or () if date else (),
            lines[date[1]] if date else None,
            self._is_for_several,
        )
        parts: tuple[Part, ...] = ()
        for each, at in self._parts:
            parts += (Part(values[each], lines[at]),)
        return Note(ref, lines, Settled(values[value], lines[line], parts, self._cancelled), particulars, steps)


def _written(text: str, start: int, mark: str) -> Written:
    """Plain digits are worth the same under either decimal mark. A like note has as many, after as many zeros."""
    if not text.isdigit():
        return Written(start, start + len(text), _WITH_MARK[mark], None)
    limit = 10 ** len(text.lstrip("0"))
    return Written(start, start + len(text), Decimal, (Decimal(limit // 10), Decimal(limit - 1)))


def _value(mark: str, written: str) -> Decimal:
    return values_of(written)[mark]


_WITH_MARK = {mark: partial(_value, mark) for mark in ".,"}
