"""Most lines differ from others only in their digits, so what does not depend on those is worked out once."""

from collections.abc import Callable, Hashable, Sequence, Sized
from typing import TypeVar

from tollcheck.core.places import Line

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

_NINES = bytes.maketrans(b"012345678", b"999999999")
_ROOM = 8_000_000
_last: list[tuple[Sequence[Line], Sequence[str]]] = [((), ())]


class Remembered(dict[Key, Value]):
    """A function's results, looked up as fast as a dictionary's. When it has grown large, it forgets them all.

    `cost` is the room that a result takes, on the scale of one character of a key.
    """

    def __init__(self, work: Callable[[Key], Value], cost: int = 100) -> None:
        self._work, self._cost, self._size = work, cost, 0

    def __missing__(self, key: Key) -> Value:
        if self._size > _ROOM:
            self.clear()
            self._size = 0
        self._size += self._cost + (len(key) if isinstance(key, Sized) else 0)
        value = self[key] = self._work(key)
        return value


def nines(text: str) -> str:
    """A text's shape: it has a 9 for every digit. This is several times faster on bytes."""
    return text.encode("utf-8", "surrogatepass").translate(_NINES).decode("utf-8", "surrogatepass")


def shapes_of(lines: Sequence[Line]) -> Sequence[str]:
    """The last lines are remembered, since the look for exports and the filing ask for the same."""
    last, shapes = _last[0]
    if lines is not last or not isinstance(lines, tuple):
        shapes = nines("\n".join([line.text for line in lines])).split("\n")
        shapes = shapes if len(shapes) == len(lines) else [nines(line.text) for line in lines]
        _last[0] = lines, shapes
    return shapes
