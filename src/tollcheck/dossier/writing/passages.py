"""The sentences of a bundle that answer a field, as the finder ranks them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tollcheck.core.places import Document, Line
from tollcheck.dossier.claims import SOURCED
from tollcheck.dossier.evidence.bundle import Bundle, Source
from tollcheck.finder.archive import Archive
from tollcheck.finder.index import Index
from tollcheck.finder.search import Finder, Models

_FEWEST_WORDS = 5
_LONGEST = 700
_ROOT = 6


class Passage(NamedTuple):
    source: Source
    text: str


class Passages:
    """With `models`, a question is searched for by meaning too. Headings, menus and questions are left out."""

    def __init__(self, bundle: Bundle, models: Models | None = None) -> None:
        self.all = [
            Passage(source, sentence)
            for source in bundle.citable
            for sentence in dict.fromkeys(bundle.prose[source].sentences())
            if len(sentence.split()) >= _FEWEST_WORDS and len(sentence) <= _LONGEST and not sentence.endswith("?")
        ]
        self._index, self._by_meaning = Index(), models is not None
        self._index.put("bundle", "", (Document((Line("", at, each.text),)) for at, each in enumerate(self.all)))
        self._finder = Finder(Archive(Path(), self._index), models or Models())

    def close(self) -> None:
        self._index.close()

    def best(self, words: Sequence[str], question: str = "") -> list[Passage]:
        """Those that most searches found come first; then the better tier, then the finder's own order."""
        searches = [(word, "route") for word in words] + [(question, "reranked")] * bool(question and self._by_meaning)
        found: Counter[int] = Counter()
        ranks: Counter[int] = Counter()
        for query, path in searches:
            offers = self._finder.offers(query, path)
            for rank, offer in enumerate(o for o in offers if path != "route" or _has_words(o.line.text, query)):
                found[offer.line.number] += 2 if path == "reranked" and not rank else 1
                ranks[offer.line.number] += rank
        order = sorted(found, key=lambda at: (-found[at], -SOURCED.index(self.all[at].source.tier), ranks[at], at))
        return [self.all[at] for at in order]


def _has_words(text: str, query: str) -> bool:
    """The finder takes "found" for a form of "founded", so a long word must keep its first letters."""
    return all(word[:_ROOT] in text.casefold() for word in query.casefold().split() if len(word) > _ROOT)
