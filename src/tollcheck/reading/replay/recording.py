"""One run of the reader over one note, kept so that it can be played again."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache
from itertools import accumulate
from typing import cast

from msgspec.structs import replace

from tollcheck.core.places import Line
from tollcheck.core.quantities import values_of
from tollcheck.core.readings import Note, Part, Particulars, Settled, Step
from tollcheck.reading.paper import Setting
from tollcheck.reading.replay.likeness import Likeness, Placed, Unrepeatable, days_in, picker
from tollcheck.reading.replay.tape import Recorded, Tape, Worked, Written, source_of
from tollcheck.reading.tokens import Sort, Token

Lines = tuple[Line, ...]


class Recording:
    """`text` is the note's lines, with one character between each and the next."""

    def __init__(self, read: Callable[[Setting], Note], lines: Lines, text: str, setting: Setting) -> None:
        self._count = len(lines)
        self._numbers = {id(line): at for at, line in enumerate(lines)}
        self._offsets = [0, *accumulate(len(line.text) + 1 for line in lines)]
        self._tokens: list[Placed] = []
        self._answers: dict[Worked, bool] = {}
        note = read(replace(setting, watch=self._watch))
        reading, said = note.reading, note.particulars
        if not isinstance(reading, Settled) or note.dry or note.accepted or note.rejects:
            raise Unrepeatable
        if any(part.batch_ids or part.label for part in reading.parts) or len(self._numbers) < len(lines):
            raise Unrepeatable
        self._likeness = Likeness(text, self._tokens, note.ref, setting)
        figures: list[Settled | Part] = [reading, *reading.parts]
        self._tape = Tape(self._answers, [source_of(each.quantity) for each in figures])
        self._quantity, *self._parts = zip(self._tape.results, [self._at(each.line) for each in figures], strict=True)
        self._cancelled, self._kinds, self._is_for_several = reading.cancelled, said.kinds, said.is_for_several_batches
        self._kind_line = None if said.kind_line is None else self._at(said.kind_line)
        named = [self._place(*each) for each in (*said.batches, *said.materials, *said.tickets)]
        self._names, self._name_lines = picker([span for span, _ in named]), picker([at for _, at in named])
        self._cuts = len(said.batches), len(said.batches) + len(said.materials)
        self._date = self._place_of_date(said)

    def _at(self, line: Line) -> int:
        return self._numbers[id(line)]

    def _watch(self, tokens: list[Token]) -> None:
        for token in tokens:
            offset = self._offsets[self._at(token.line)]
            start, end = offset + token.start, offset + token.end
            self._tokens.append(Placed(token, start, end))
            for mark, value in (token.values or {}).items():
                source = value if token.has("spelt") else _written(token.text, start, mark)
                cast(dict[str, object], token.values)[mark] = Recorded(value, source, self._answers)

    def _place(self, written: str, line: Line) -> tuple[slice, int]:
        spans = {each[1:] for each in self._tokens if each.token.line is line and each.token.text == written}
        if len(spans) > 1:
            raise Unrepeatable
        start, end = spans.pop()
        return slice(start, end), self._at(line)

    def _place_of_date(self, said: Particulars) -> tuple[slice, int] | None:
        if said.date_line is None:
            return None
        first = next(
            each.token for each in self._tokens if each.token.line is said.date_line and each.token.sort is Sort.DATE
        )
        if days_in[first.text] != said.dates:
            raise Unrepeatable
        return self._place(first.text, said.date_line)

    def play(self, ref: str, lines: Lines, text: str, setting: Setting, steps: Sequence[Step]) -> Note | None:
        """The note as the reader would read it, or None if the reader might take another way through it."""
        if len(lines) != self._count or not self._likeness.holds_for(text, ref, setting):
            return None
        values = self._tape.play(text)
        if values is None:
            return None
        named = tuple(zip(self._names(text), self._name_lines(lines)))  # noqa: B905
        (value, line), date, (materials, tickets) = self._quantity, self._date, self._cuts
        particulars = Particulars(
            self._kinds,
            None if self._kind_line is None else lines[self._kind_line],
            named[:materials],
            named[materials:tickets],
            named[tickets:],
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
        return Written(start, start + len(text), _reader(mark), None)
    limit = 10 ** len(text.lstrip("0"))
    return Written(start, start + len(text), Decimal, (Decimal(limit // 10), Decimal(limit - 1)))


@cache
def _reader(mark: str) -> Callable[[str], Decimal]:
    return lambda written: values_of(written)[mark]
