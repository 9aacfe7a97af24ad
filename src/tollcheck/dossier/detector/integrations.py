"""The integrations that a claim names, and whether any source names them."""

import re
from collections.abc import Iterator, Sequence

from tollcheck.dossier.detector.clauses import sentence_at
from tollcheck.dossier.detector.vocabulary import IDLE, WORDS, any_of, is_english, pattern

_WORDS = WORDS["integrations"]
_PRODUCTS = pattern(_WORDS["products"])
_MAKERS, _KINDS, _DATA = (pattern(_WORDS[name]) for name in ("makers", "kinds", "data"))
_NOT_KNOWN = pattern(_WORDS["unknown"])
_PART = r"[a-z]?[A-Z][\w&+]*(?:[./][\w]+)*"
_NAME = re.compile(rf"{_PART}(?: {_PART}| \d+\b(?! [a-z]+s\b)){{0,3}}")
_LEAD_IN = r"(?: (?:the|both|its|their|customers'|an?|(?:\w+ )?\w+ (?:such as|including|like))){0,3}"
_LIST = rf"{_LEAD_IN} (?P<names>{_NAME.pattern}(?:(?:,? (?:and|or|as well as)|,)(?: with| to)? {_NAME.pattern})*)"
_AFTER_CUE = re.compile(rf"(?i:{any_of(_WORDS['before'])}){_LIST}")
_AFTER_WEAK_CUE = re.compile(rf"(?i:{any_of(_WORDS['before_in_data'])}){_LIST}")
_BEFORE_CUE = re.compile(
    rf"\b(?P<names>{_NAME.pattern}(?:(?:,? and|,) {_NAME.pattern}){{0,5}})"
    rf"(?:[- ](?i:{any_of(_WORDS['after'])})|{_WORDS['passive']})"
)


def integrations_in(text: str) -> Iterator[str]:
    """Well-known products, and any name that stands where an integration would."""
    for found in _PRODUCTS.finditer(text):
        is_in_own_case = re.fullmatch(_PRODUCTS.pattern, found[0]) or found[0].isupper()
        if is_in_own_case or not all(map(is_english, found[0].split())):
            yield found[0]
    weak = (each for each in _AFTER_WEAK_CUE.finditer(text) if _DATA.search(text, *sentence_at(text, each.start())))
    for found in (*_AFTER_CUE.finditer(text), *weak, *_BEFORE_CUE.finditer(text)):
        for name in _NAME.finditer(text, *found.span("names")):
            words = name[0].split()
            if name.start() == sentence_at(text, name.start())[0] and is_english(words[0]):
                words = words[1:]
            if not all(_KINDS.fullmatch(word) or IDLE.fullmatch(word) for word in words):
                yield " ".join(words)


def is_only_asked_about(text: str) -> bool:
    """ "No source mentions Oracle" names no integration."""
    return bool(_NOT_KNOWN.search(text))


def is_named(integration: str, sources: Sequence[str]) -> bool:
    """A source may leave out the product's maker, and words such as ERP."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=\w) ?\([^()]*\)", "", integration))
    own = [word for word in words if not _KINDS.fullmatch(word)] or words
    is_made_by = len(own) > 1 and _MAKERS.fullmatch(own[0]) and not own[1].isdigit()
    return not words or any(_stands_in(form, sources) for form in (words, own, own[1:] if is_made_by else own))


def _stands_in(words: list[str], sources: Sequence[str]) -> bool:
    """The herb is not Sage, and a tree's sap is not SAP."""
    spelt = r"\W{0,2}".join(map(re.escape, words))
    name = re.compile(rf"(?<![^\W_]){spelt}(?![^\W\d_]|(?<=\d)\d)", re.I)
    has_capital = not "".join(words).islower()
    return any(
        not (has_capital and len(words) == 1 and found[0].islower() and is_english(found[0]))
        for source in sources
        for found in name.finditer(source)
    )
