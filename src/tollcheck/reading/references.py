"""Find known identifiers in a line, however they are punctuated."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from tollcheck.core.identifiers import identity
from tollcheck.core.quantities import UNITS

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


class Found(NamedTuple):
    start: int
    end: int
    identifier: str


def shape_of(identifier: str) -> str:
    """What identifiers of one series share."""
    return re.sub(r"\d", "0", identifier.casefold())


class Index:
    """`DN-20411` is found as `dn 20411` or `DN20411` too, unless two identifiers differ only so."""

    def __init__(self, identifiers: Iterable[str], other_names: Mapping[str, str] | None = None) -> None:
        """A name among `other_names` is found as the identifier that it stands for."""
        self._spellings: dict[str, str] = {}
        for identifier in identifiers:
            self._spellings.setdefault(identity(identifier), identifier)
        others = {name: self.spelling(identifier) for name, identifier in (other_names or {}).items()}
        self._with_other_names = set(others.values())
        self._by_runs: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
        for name, identifier in ({each: each for each in self} | others).items():
            self._by_runs[tuple(_RUN.findall(identity(name)))].setdefault(identity(name), identifier)
        self._lengths: dict[str, list[int]] = {}
        for runs in filter(None, self._by_runs):
            self._lengths[runs[0]] = sorted({len(runs), *self._lengths.get(runs[0], ())}, reverse=True)
        self.shapes = {shape_of(each) for each in (*self, *others)}

    def __iter__(self) -> Iterator[str]:
        return iter(self._spellings.values())

    def __contains__(self, name: str) -> bool:
        return identity(name) in self._by_runs.get(tuple(_RUN.findall(identity(name))), ())

    def spelling(self, identifier: str) -> str:
        return self._spellings[identity(identifier)]

    def with_other_names(self, names: Mapping[str, str]) -> "Index":
        return Index(self, names)

    def has_other_name(self, identifier: str) -> bool:
        return identifier in self._with_other_names

    def find(self, text: str) -> list[Found]:
        runs = list(_RUN.finditer(text))
        found: list[Found] = []
        for position, run in enumerate(runs):
            if found and run.start() < found[-1].end:
                continue
            word = run[0].casefold()
            for length in self._lengths.get(word) or self._lengths.get(word.lstrip("0"), []):
                if each := self._at(text, runs[position : position + length]):
                    found.append(each)
                    break
        return found

    def _at(self, text: str, runs: list[re.Match[str]]) -> Found | None:
        start, end = runs[0].start(), runs[-1].end()
        written = identity(text[start:end])
        spelt = self._by_runs.get(tuple(_RUN.findall(written)))
        before = text[max(0, start - 40) : start]
        if not spelt or _GOES_ON.match(text, end) or _WENT_BEFORE.search(before):
            return None
        if not all(_BETWEEN.fullmatch(gap) for gap in _RUN.split(text[start:end])):
            return None
        if written not in spelt and _AS_WEIGHT.match(text, end):
            return None
        # A short number or a plain word is an identifier only where something says so.
        if (written.isdigit() and end - start < 6) or written.isalpha():
            if _AS_WEIGHT.match(text, end) or not _NUMBERED.search(before):
                return None
            if end - start < 3 and not before.strip():
                return None
        identifier = spelt.get(written) or (next(iter(spelt.values())) if len(spelt) == 1 else None)
        return Found(start, end, identifier) if identifier else None
