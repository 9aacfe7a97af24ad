"""Taking vendors out of text, and finding what is left of them."""

import re
from collections.abc import Iterable, Iterator

from tollcheck.dossier.detector.vendor import own_words
from tollcheck.dossier.detector.vocabulary import is_english, plain

_SAMPLE = re.compile(r"""“[^”]*”?|"[^"]*"?|(?<!\w)['‘].*?['’](?!\w)|`[^`]*`""", re.S)
_ADDRESS = re.compile(
    r"\b[a-z][a-z0-9+]*://\S+|(?<![\w.@-])(?:[\w.+-]+@)?(?:[\w-]+\.)+[^\W\d_]{2,}\b(?:[/:?]\S+)?", re.I
)
_SHORTEST_RECEIPT = 20


class Scrubber:
    """A vendor is known by its whole name, and by each word of it that is not plain English."""

    def __init__(self, names: Iterable[str], domains: Iterable[str], receipts: Iterable[str]) -> None:
        self._runs = [words for name in names if (words := own_words(name))]
        telling = {word for words in self._runs for word in words if len(word) > 2 and not is_english(word)}
        self._names = sorted({"".join(words) for words in self._runs} | telling)
        self._domains = [each.lower() for each in domains if each]
        self._receipts = [key for each in receipts if len(key := plain(each)) >= _SHORTEST_RECEIPT]

    def scrubbed(self, text: str) -> str:
        text = _ADDRESS.sub("[URL]", _SAMPLE.sub("(sample removed)", text))
        for start, end in reversed(list(self._named(text))):
            text = f"{text[:start]}[VENDOR]{text[end:]}"
        return text

    def _named(self, text: str) -> Iterator[tuple[int, int]]:
        """The longest runs of whole words that spell a name, whatever their case, accents and spacing."""
        words, at = list(re.finditer(r"[^\W_]+", text)), 0
        longest = max(map(len, self._runs), default=0) + 3
        while at < len(words):
            runs = (words[at : at + n] for n in range(longest, 0, -1))
            run = next((run for run in runs if self._spells_a_name([plain(each[0]) for each in run])), [])
            if run:
                yield run[0].start(), run[-1].end()
            at += len(run) or 1

    def _spells_a_name(self, words: list[str]) -> bool:
        inner = [word for word in words[1:-1] if word != "and"]
        return "".join(words if len(words) < 3 else [words[0], *inner, words[-1]]) in self._names

    def survivor(self, text: str) -> str:
        """What the text gives away, or nothing."""
        if any(self._named(text)) or any(len(name) > 6 and name in plain(text) for name in self._names):
            return "a vendor's name"
        if any(each in text.lower() for each in self._domains) or "://" in text:
            return "a domain"
        return "a receipt" * any(each in plain(text) for each in self._receipts)
