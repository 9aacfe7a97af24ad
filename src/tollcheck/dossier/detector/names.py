"""The proper names that a claim states, and whether receipts carry them."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from tollcheck.dossier.detector.figures import ANY_UNIT, figures_in
from tollcheck.dossier.detector.vocabulary import IDLE, WORDS, any_of, is_english, pattern, plain

_WORDS = WORDS["names"]
_WORD = re.compile(
    r"(?:[A-Z]\.){2,}|[a-z0-9-]+(?:\.[a-z0-9-]{2,})*\.(?:com|org|net|example|io|uk|de)\b|[A-Z]&[A-Z]\b|[^\W_]+"
)
_GENERAL = pattern(_WORDS["general"], _WORDS["legal_forms"])
_FIRMS = pattern(_WORDS["firms"])
_SAME = [pattern(each) for each in _WORDS["same"]]
_HAS_A_ROLE = re.compile(
    rf" (?:is|was|remains|became) (?:an?|the|its|their|one of|among)(?: \w+){{0,3}} "
    rf"(?i:{any_of(_WORDS['roles'].replace(',', 's?,'))})"
)
_ACTS_ON_IT = re.compile(rf" (?:has )?{any_of(_WORDS['deeds'])} (?:it|the (?:company|firm|business|site|plant))\b")
_OPENS = re.compile(r"""(?:^|[\n:;•|]|^ ?[-*]| - )[ "'(\[]*$""")
_OF_A_PLACE = re.compile(r"(?:ian|an|n|ese|ish|i|s)$")
_LONGEST_ACRONYM = 6


class Word(NamedTuple):
    start: int
    end: int
    text: str


def words_of(text: str) -> list[Word]:
    return [Word(*found.span(), found[0]) for found in _WORD.finditer(text)]


def names_in(text: str, is_used: Callable[[str], bool], is_carried: Callable[[str], bool]) -> Iterator[Word]:
    """Each word of a name that is not carried. `is_used` tells whether a source has a word without a capital."""
    words = [word for word in words_of(text) if not word.text.isdigit()]
    is_heading = len(words) > 2 and not any(word.text.islower() and len(word.text) > 3 for word in words)
    is_heading = is_heading and any(word.text[0].isupper() and IDLE.fullmatch(word.text) for word in words[1:])
    figures = figures_in(text)
    for word in words:
        letters = re.sub(r"^\d+(?=[^\W\d]{2})|\d{3,}$", "", word.text)
        in_figure = any(each.start <= word.start and word.end <= each.end for each in figures)
        if in_figure or not ("." in letters or any(map(str.isupper, letters))):
            continue
        if _is_general(letters, text[: word.start]) or is_carried(letters) or is_carried(word.text):
            continue
        opens = is_heading or _OPENS.search(text, max(0, word.start - 8), word.start)
        may_be_a_word = opens and letters.isalpha() and (letters.istitle() or is_heading)
        if not may_be_a_word or _opens_as_a_name(word, text, is_used):
            yield word


def _is_general(word: str, before: str) -> bool:
    is_unit = ANY_UNIT.fullmatch(word) and (len(word) > 1 or re.search(r"[\d°] ?$|degrees $", before[-9:]))
    return bool(
        _GENERAL.fullmatch(word)
        or _GENERAL.fullmatch(word.removesuffix("s"))
        or is_unit
        or re.fullmatch(r"FY\d*", word)
    )


def _opens_as_a_name(word: Word, text: str, is_used: Callable[[str], bool]) -> bool:
    """At the start of a sentence a capital tells nothing, so the dictionary must."""
    if IDLE.fullmatch(word.text) or text.startswith("'t", word.end):
        return False
    is_a_party = _HAS_A_ROLE.match(text, word.end) or _ACTS_ON_IT.match(text, word.end)
    if _FIRMS.fullmatch(word.text) or (is_a_party and not re.search(r"(?:ing|ment|ly|[^s]s|ty|^Staff)$", word.text)):
        return True
    return not (is_used(word.text.lower()) or is_english(word.text))


class Carried:
    """The names that some receipts have, in the forms that a claim may give them."""

    def __init__(self, receipts: Sequence[str], claim: str) -> None:
        self._claim, self._text = claim, "\n".join(receipts)
        self._words = words_of(self._text)
        self._keys = [plain(word.text) for word in self._words]
        joined = {"".join(self._keys[at : at + n]) for n in (1, 2, 3) for at in range(len(self._keys))}
        parts = {part for key in self._keys for part in re.findall(r"[^\W\d]{2,}", key)}
        self._known = joined | parts | self._by_other_names() | self._written_apart()

    def _by_other_names(self) -> set[str]:
        """The claim's words that the receipts have as a synonym, or as initials."""
        claim, text = (
            re.sub(r"\b([A-Z])\.(?=[A-Z]\.|(?<=\.[A-Z]\.))", r"\1", each) for each in (self._claim, self._text)
        )
        same = [found[0] for group in _SAME if group.search(text) for found in group.finditer(claim)]
        acronyms = {plain(word.text) for word in self._words if word.text.isupper()}
        spelt_out = [" ".join(run) for initials, run in _initials(self._claim) if initials in acronyms]
        return {plain(word.text) for phrase in (*same, *spelt_out) for word in words_of(phrase)}

    def _written_apart(self) -> set[str]:
        pairs = pairwise(plain(word.text) for word in words_of(self._claim))
        return {key for pair in pairs if "".join(pair) in self._keys for key in pair}

    @cached_property
    def _acronyms(self) -> set[str]:
        return {initials for initials, _ in _initials(self._text)}

    def has(self, name: str) -> bool:
        key = plain(name)
        if len(name) == 1:
            return any(word.text == name for word in self._words[1:]) or (key != "a" and key in self._known)
        if {key, f"{key}s", key.removesuffix("s")} & self._known:
            return True
        if name.removesuffix("s").isupper():
            return plain(name.removesuffix("s")) in self._acronyms
        return any(_is_of_place(key, each) or _is_of_place(each, key) for each in self._keys)

    def spliced(self, text: str) -> Iterator[str]:
        """Two words that the claim joins into one name, and the receipts have only in other names."""
        pairs = [(plain(a.text), plain(b.text)) for a, b in _name_pairs(self._text)]
        for one, other in _name_pairs(text):
            first, second = plain(one.text), plain(other.text)
            is_near = any(second in self._keys[at + 1 : at + 3] for at, key in enumerate(self._keys) if key == first)
            if not is_near and any(a == first for a, _ in pairs) and any(b == second for _, b in pairs):
                yield f"{one.text} {other.text}"


def _name_pairs(text: str) -> Iterator[tuple[Word, Word]]:
    for pair in pairwise(words_of(text)):
        are_names = all(
            each.text.istitle() and not (IDLE.fullmatch(each.text) or _GENERAL.fullmatch(each.text)) for each in pair
        )
        if are_names and text[pair[0].end : pair[1].start] == " ":
            yield pair


def _is_of_place(adjective: str, place: str) -> bool:
    """Indian is of India, and Japanese of Japan."""
    return len(place) > 3 and adjective.startswith(place) and bool(_OF_A_PLACE.fullmatch(adjective[len(place) :]))


def _initials(text: str) -> Iterator[tuple[str, list[str]]]:
    """Two words make an acronym only if both have capitals."""
    words = [word.text for word in words_of(text) if word.text not in ("of", "and", "for", "the", "s")]
    for at in range(len(words)):
        for end in range(at + 2, min(at + _LONGEST_ACRONYM, len(words)) + 1):
            run = words[at:end]
            if all(each[0].isupper() for each in run) or (len(run) > 2 and not any(map(IDLE.fullmatch, run))):
                yield plain("".join(each[0] for each in run)), run
