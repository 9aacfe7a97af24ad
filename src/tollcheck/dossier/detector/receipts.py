"""A claim's receipts, each in the sentences of its source."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from tollcheck.dossier.detector.figures import Figure, carries, figures_in, implied_in
from tollcheck.dossier.detector.vocabulary import terms
from tollcheck.dossier.evidence.prose import Prose, Quote


class Receipts:
    """`places` has, for each receipt, every place where it stands."""

    def __init__(self, places: Sequence[Sequence[Quote]], sources: Sequence[Prose]) -> None:
        self._places, self._sources = places, sources
        self.quotes = [quote for each in places for quote in each]
        self.texts = [_whole_words(each[0]) for each in places]
        self.sentences = "\n".join(quote.text for quote in self.quotes)

    @cached_property
    def figures(self) -> list[tuple[Quote, Figure]]:
        """They are read in the source, so a receipt that cuts 1,200 down to 200 still carries only 1,200."""
        return [
            (quote, figure)
            for quote in self.quotes
            for figure in (*figures_in(quote.text), *implied_in(quote.text))
            if quote.touches(figure.start, figure.end)
        ]

    def carriers(self, stated: Figure) -> list[tuple[Quote, Figure]]:
        """Those that write the figure or, failing those, those that imply it."""
        beside = [figure for _, figure in self.figures] if stated.dates else []
        found = [(quote, held) for quote, held in self.figures if carries(held, stated, beside)]
        written = [each for each in found if not each[1].is_implied]
        # Any sentence may have an "a" or a "no", so those carry a 1 or a 0 only of something that it speaks of.
        is_idle = stated.values & {0, 1} and not {*stated.nouns} & {*terms(self.sentences)}
        return written or ([] if is_idle else found)

    def choices(self) -> Iterator[list[Quote]]:
        """One place for each receipt: all the first, then all the second, and so on."""
        for at in range(max(map(len, self._places), default=1)):
            yield [each[min(at, len(each) - 1)] for each in self._places]

    def sources_terms(self) -> Iterator[frozenset[str]]:
        return map(_terms_of, self._sources)


@lru_cache(64)
def _terms_of(source: Prose) -> frozenset[str]:
    return frozenset(terms(source.folded))


def _whole_words(quote: Quote) -> str:
    text, start, end = quote.text, quote.start, quote.end
    while start and text[start - 1 : start + 1].isalnum():
        start -= 1
    while end < len(text) and text[end - 1 : end + 1].isalnum():
        end += 1
    return text[start:end]
