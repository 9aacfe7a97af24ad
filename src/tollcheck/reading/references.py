"""Find known identifiers in a line, however they are punctuated."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from msgspec import Struct

from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import UNITS
from tollcheck.reading.shapes import Remembered, nines

_RUN = re.compile(r"[^\W\d_]+|\d+")
_BETWEEN = re.compile(r"[\W_]{0,3}")
_GOES_ON = re.compile(r"[^\W_]|[-/.]\d|(?<!\d{4})(?<![-/]\d{3}),\d{3}\b")
_WENT_BEFORE = re.compile(r"(?:[^\W_]|\d[-/.])$")
_AS_WEIGHT = re.compile(rf" ?(?:{'|'.join(UNITS)})\b", re.I)
_NUMBERED = re.compile(
    r"(?:^|#|\b(?:no|nr|n°|nº|number|ref|reference|note|ticket|docket|doc|document|slip|voucher|receipt|challan|grn|dn"
    r"|batch|lot|job|run|re|subject)\b)[\s.:#|-]*$",
    re.I,
)


class Found(Struct, frozen=True, gc=False):
    start: int
    end: int
    identifier: str


class Place(NamedTuple):
    """Where an identifier could stand in a line, going by the line's shape."""

    start: int
    end: int
    is_before_unit: bool


def shape_of(identifier: str) -> str:
    """What identifiers of one series share."""
    return nines(identifier.casefold())


class Index:
    """`DN-20411` is found as `dn 20411` or `DN20411` too, unless two identifiers differ only so."""

    def __init__(self, identifiers: Iterable[str], other_names: Mapping[str, str] | None = None) -> None:
        """A name among `other_names` is found as the identifier that it stands for."""
        self._spellings: dict[str, str] = {}
        for identifier in identifiers:
            self._spellings.setdefault(identity(identifier), identifier)
        others = {name: self.spelling(identifier) for name, identifier in (other_names or {}).items()}
        self._with_other_names = set(others.values())
        self._named = {identity(name): each for name, each in reversed(others.items())} | self._spellings
        self._found: dict[str, list[Found]] = {}
        names = shape_of("\0".join([*self._spellings.values(), *others]))
        self.shapes = frozenset(filter(None, names.split("\0")))
        self.places = places_for(self.shapes)

    def __iter__(self) -> Iterator[str]:
        return iter(self._spellings.values())

    def __contains__(self, name: str) -> bool:
        return identity(name) in self._named

    def spelling(self, identifier: str) -> str:
        return self._spellings[identity(identifier)]

    def with_other_names(self, names: Mapping[str, str]) -> "Index":
        return Index(self, names)

    def has_other_name(self, identifier: str) -> bool:
        return identifier in self._with_other_names

    def find(self, text: str) -> Sequence[Found]:
        found = self._found.get(text)
        if found is None:
            found, taken = [], 0
            for start, end, is_before_unit in self.places[nines(text)]:
                if start >= taken and (identifier := self.written_as(text[start:end], is_before_unit)):
                    found.append(Found(start, end, identifier))
                    taken = end
            self._found[text] = found
        return found

    def written_as(self, written: str, is_before_unit: bool) -> str:
        """The identifier that a piece of a line stands for, or nothing."""
        name = identity(written)
        if name in self._named or is_before_unit:
            return self._named.get(name, "")
        alike = self._by_runs.get(tuple(_RUN.findall(name)), ())
        return alike[0] if len(alike) == 1 else ""

    @cached_property
    def _by_runs(self) -> dict[tuple[str, ...], list[str]]:
        by_runs = defaultdict(list)
        for name, identifier in self._named.items():
            by_runs[tuple(_RUN.findall(name))].append(identifier)
        return by_runs


@lru_cache(maxsize=16)
def places_for(shapes: frozenset[str]) -> Remembered[str, tuple[Place, ...]]:
    """For the shape of a line, its places from left to right; of those that start together, the longest first."""
    series: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for parts in filter(None, (tuple(map(_part, _RUN.findall(shape))) for shape in shapes)):
        series[parts[0]].add(parts)
    lengths = {first: sorted(set(map(len, each)), reverse=True) for first, each in series.items()}

    def places_in(shape: str) -> Iterator[Place]:
        runs = list(_RUN.finditer(shape))
        parts = [_part(run[0]) for run in runs]
        for at, first in enumerate(parts):
            for end in (at + length for length in lengths.get(first, ()) if at + length <= len(parts)):
                if tuple(parts[at:end]) in series[first]:
                    yield from _place(shape, runs[at].start(), runs[end - 1].end())

    return Remembered(lambda shape: tuple(places_in(shape)))


def _part(run: str) -> str:
    return "9" if run.isdigit() else run.casefold()


def _place(text: str, start: int, end: int) -> Iterator[Place]:
    written, before = text[start:end], text[max(0, start - 40) : start]
    if _GOES_ON.match(text, end) or _WENT_BEFORE.search(before):
        return
    is_before_unit = bool(_AS_WEIGHT.match(text, end))
    # A short number or a plain word is an identifier only where something says so.
    if (written.isdigit() and end - start < 6) or written.isalpha():
        if is_before_unit or not _NUMBERED.search(before):
            return
        if end - start < 3 and not before.strip():
            return
    if all(_BETWEEN.fullmatch(gap) for gap in _RUN.split(written)):
        yield Place(start, end, is_before_unit)
