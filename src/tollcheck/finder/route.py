"""The deterministic path: marks and their near misses, then keywords. Each offer has its reason."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tollcheck.finder.index import Index
from tollcheck.finder.marks import Mark, Sort, take_marks
from tollcheck.finder.slips import EXACT, HINT, MOST, ONE_DIGIT, SAME_WEIGHT, SWAPPED_WEIGHT, Match, matches
from tollcheck.finder.words import KINDS, keywords

_MOST_MARKS = 20
_ALL_WORDS = 3
_LONGEST_COUNT = 3


@dataclass(slots=True)
class Hit:
    """A passage, with its best match for each mark that was asked for, and the keywords if it has them all."""

    passage: int
    matches: list[Match] = field(default_factory=list)
    words: Sequence[str] = ()
    bm25: float = 0
    cosine: float = 0

    @property
    def points(self) -> float:
        return sum(each.worth for each in self.matches) + _ALL_WORDS * bool(self.words)

    @property
    def is_exact(self) -> bool:
        return any(each.likeness is EXACT for each in self.matches)

    @property
    def is_by_number(self) -> bool:
        return sum(each.points for each in self.matches) >= SAME_WEIGHT.points

    @property
    def reasons(self) -> tuple[str, ...]:
        worded = [f"it has the words: {', '.join(self.words)}"] if self.words else []
        return (*(each.reason for each in self.matches), *worded)


def hits_for(found: Iterable[Match]) -> dict[int, Hit]:
    best: dict[int, dict[str, Match]] = defaultdict(dict)
    for match in sorted(found, key=lambda each: (-each.worth, each.seen.line)):
        best[match.seen.passage].setdefault(match.asked.written, match)
    return {passage: Hit(passage, list(own.values())) for passage, own in best.items()}


def in_order(index: Index, hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.points, -hit.bm25, index.place(hit.passage)))


def parse(query: str) -> tuple[list[Mark], list[str]]:
    """Among words, a short bare number is more likely a count or a weight than a reference."""
    marks, rest = take_marks(query)
    words = keywords(rest)
    return [
        Mark(Sort.WEIGHT, mark.written, mark.digits)
        if len(words) > 2 and mark.sort is Sort.CODE and not mark.series and len(mark.digits) <= _LONGEST_COUNT
        else mark
        for mark in marks[:_MOST_MARKS]
    ], words


def route(index: Index, query: str) -> list[Hit]:
    marks, words = parse(query)
    hits = hits_for(match for mark in marks for match in matches(index, mark))
    for passage, bm25 in index.with_words(words).items() if words else ():
        if passage in hits or not marks:
            hit = hits.setdefault(passage, Hit(passage))
            hit.words, hit.bm25 = words, bm25
    enough = _enough(marks, words)
    sure = [hit for hit in hits.values() if hit.points >= enough and not _is_a_guess(hit)]
    return in_order(index, sure)[:MOST]


def _enough(marks: Sequence[Mark], words: Sequence[str]) -> float:
    """A weight, a date or words do alone only where nothing more telling was asked for."""
    sorts = {mark.sort for mark in marks}
    if any(mark.sort is Sort.CODE and mark.series for mark in marks):
        return ONE_DIGIT.points
    if Sort.CODE in sorts or (marks and not KINDS.issuperset(words)):
        return SAME_WEIGHT.points
    return SWAPPED_WEIGHT.points


def _is_a_guess(hit: Hit) -> bool:
    """Words such as "despatch note" do not pick one out of many near numbers."""
    return bool(hit.matches) and all(each.points == HINT for each in hit.matches)
