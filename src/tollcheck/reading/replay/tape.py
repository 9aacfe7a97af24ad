"""Numbers that record what is done with them, and the record, which can be played again on other numbers."""

import operator
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any, NamedTuple, NoReturn

from tollcheck.core.quantities import ZERO

Operation = Callable[[Any, Any], Any]


class Written(NamedTuple):
    """A figure in the text, how it is read, and the least and most that it can be if it is a whole number."""

    start: int
    end: int
    read: Callable[[str], Decimal]
    range: tuple[Decimal, Decimal] | None


class Worked(NamedTuple):
    operation: Operation
    left: "Source"
    right: "Source"


Source = Written | Worked | Decimal


def _worked(operation: Operation, is_reflected: bool = False) -> Callable[["Recorded", object], Any]:
    def work(self: "Recorded", other: object) -> Any:
        if isinstance(other, Decimal | int):
            other = Recorded(Decimal(other), Decimal(other), self.answers)
        if not isinstance(other, Recorded):
            return NotImplemented
        left, right = (other, self) if is_reflected else (self, other)
        value, source = operation(left.value, right.value), Worked(operation, left.source, right.source)
        if not isinstance(value, bool):
            is_unchanged = operation is operator.add and isinstance(left.source, Decimal) and not left.source
            return right if is_unchanged else Recorded(value, source, self.answers)
        if not _is_foregone(source):
            self.answers[source] = value
        return value

    return work


def _is_foregone(comparison: Worked) -> bool:
    """Whether it comes out the same for all figures of these lengths."""
    _, left, right = comparison
    ones, others = _range_of(left), _range_of(right)
    if not ones or not others:
        return left == right
    return left == right or ones[1] < others[0] or others[1] < ones[0] or len({*ones, *others}) == 1


def _range_of(source: Source) -> tuple[Decimal, Decimal] | None:
    if isinstance(source, Decimal):
        return source, source
    if isinstance(source, Written):
        return source.range
    ones, others = _range_of(source.left), _range_of(source.right)
    if not ones or not others:
        return None
    if source.operation is operator.mod:
        return (ZERO, ZERO) if isinstance(source.left, Written) and source.right == 1 else None
    corners = [source.operation(one, other) for one in ones for other in others]
    return min(corners), max(corners)


class Recorded:
    """Stands in for a Decimal. Every comparison goes into `answers`; any other look at its value is a TypeError."""

    __slots__ = ("answers", "source", "value")

    def __init__(self, value: Decimal, source: Source, answers: dict[Worked, bool]) -> None:
        self.value, self.source, self.answers = value, source, answers

    __add__, __radd__ = _worked(operator.add), _worked(operator.add, True)
    __sub__, __rsub__ = _worked(operator.sub), _worked(operator.sub, True)
    __mul__, __rmul__ = _worked(operator.mul), _worked(operator.mul, True)
    __lt__, __le__, __gt__, __ge__ = map(_worked, (operator.lt, operator.le, operator.gt, operator.ge))
    __eq__, __ne__, __mod__ = map(_worked, (operator.eq, operator.ne, operator.mod))

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __neg__(self) -> Any:
        return self.__rsub__(0)

    def __abs__(self) -> Any:
        return -self if self.__lt__(0) else self

    def __hash__(self) -> int:
        """That of zero, the one plain number that it may meet in a set. So sets must compare, and that is recorded."""
        return 0

    def __repr__(self) -> NoReturn:
        raise TypeError("a recorded number cannot be written out")


def source_of(value: object) -> Source:
    return value.source if isinstance(value, Recorded) else Decimal(str(value))


class Tape:
    """Works out `results` from a text, if every comparison comes out as it was recorded."""

    def __init__(self, answers: dict[Worked, bool], results: Iterable[Source]) -> None:
        results = list(results)
        sources: dict[Source, None] = {}
        for source in (*(side for each in answers for side in (each.left, each.right)), *results):
            _gather(source, sources)
        self._fixed = [each for each in sources if isinstance(each, Decimal)]
        self._written = [each for each in sources if isinstance(each, Written)]
        worked = [each for each in sources if isinstance(each, Worked)]
        at = {each: place for place, each in enumerate([*self._fixed, *self._written, *worked])}
        self._steps = [(each.operation, at[each.left], at[each.right]) for each in worked]
        self._tests = [(each.operation, at[each.left], at[each.right], answer) for each, answer in answers.items()]
        self.results = [at[each] for each in results]

    def play(self, text: str) -> list[Decimal] | None:
        """The values, among which `results` has the places of those asked for."""
        values = self._fixed.copy()
        for start, end, read, _ in self._written:
            values.append(read(text[start:end]))
        for operation, left, right in self._steps:
            values.append(operation(values[left], values[right]))
        for operation, left, right, answer in self._tests:
            if operation(values[left], values[right]) is not answer:
                return None
        return values


def _gather(source: Source, sources: dict[Source, None]) -> None:
    if isinstance(source, Worked) and source not in sources:
        _gather(source.left, sources)
        _gather(source.right, sources)
    sources[source] = None
