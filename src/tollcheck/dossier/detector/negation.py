"""Whether a claim drops or adds a negation of its source."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tollcheck.dossier.detector.clauses import clause_at, clauses
from tollcheck.dossier.detector.vocabulary import WORDS, blanked, pattern, stem, terms
from tollcheck.dossier.evidence.prose import Quote

_WORDS = WORDS["negation"]
_PLAIN, _IMPLICIT, _FALSE = (pattern(_WORDS[name]) for name in ("plain", "implicit", "false"))
_AFFIXED = re.compile(r"\b(?:non-?|un(?!der|it|til|less|load))([a-z]{4,})|\b([a-z]+)-free\b", re.I)
_OF_ITS_SUBJECT = re.compile(r"revoked|withdrawn|suspended|lapsed|discontinued|ceased|denied", re.I)
_HEAD = 2


class Clause(NamedTuple):
    """`denied` are the terms after its negation, and `rest` those before it, or all of them if it has none."""

    negation: str
    denied: list[str]
    rest: set[str]
    may_deny: bool

    @property
    def terms(self) -> set[str]:
        return {*self.denied, *self.rest}


def _clauses(text: str, quote: Quote | None = None) -> Iterator[Clause]:
    text = blanked(text, _FALSE)
    for start, end in clauses(text):
        if quote and not quote.touches(start + 2 * bool(start), end):
            continue
        clause = text[start:end]
        may_deny = bool(_IMPLICIT.search(clause))
        if found := _PLAIN.search(clause):
            before, after = terms(clause[: found.start()]), terms(blanked(clause[found.end() :], _PLAIN))
            is_backward = not after or _OF_ITS_SUBJECT.fullmatch(found[0])
            yield Clause(found[0], before + after if is_backward else after, set() if is_backward else {*before}, True)
        elif said := terms(clause):
            yield Clause("", [], {*said}, may_deny)


def denies(text: str, at: int) -> bool:
    """Whether the clause that has this place is a denial."""
    return bool(_PLAIN.search(blanked(text, _FALSE), *clause_at(text, at)))


def changed_negation(claim: str, quotes: Sequence[Quote]) -> str:
    """What was dropped or added, in words, or nothing."""
    own, theirs = list(_clauses(claim)), [each for quote in quotes for each in _clauses(quote.text, quote)]
    for clause in own:
        if clause.negation and _is_added(clause, theirs):
            return f"it says “{clause.negation}”, and its source does not"
    if dropped := _dropped(own, theirs):
        return f"its source says “{dropped}”, and it does not"
    return _changed_affix(claim, " ".join(quote.text for quote in quotes), own, theirs)


def _is_added(clause: Clause, theirs: Sequence[Clause]) -> bool:
    """No clause of the source denies anything, or what this denies stands only in those that do not."""
    denied = set(clause.denied)
    best_denial = max((len(denied & each.terms) for each in theirs if each.may_deny), default=-1)
    return best_denial < max((len(denied & each.terms) for each in theirs if not each.may_deny), default=0)


def _dropped(own: Sequence[Clause], theirs: Sequence[Clause]) -> str:
    affirmed = {term for each in theirs for term in each.rest}
    flat = {term for each in own if not each.may_deny for term in each.terms}
    denied_too = {term for each in own if each.may_deny for term in each.terms}
    for denial in (each for each in theirs if each.negation):
        only_denied = [term for term in denial.denied if term not in affirmed]
        repeated = [term for term in only_denied if term in flat and term not in denied_too]
        if repeated and ({*repeated} & {*denial.denied[:_HEAD]} or 2 * len(repeated) >= len(only_denied)):
            return denial.negation
        # In other words than the source's, a claim that denies nothing must rest on something that it affirms.
        elsewhere = {term for each in theirs if not each.negation for term in each.rest}
        rests_on_subject = 2 * len(flat & denial.rest) > len(flat)
        if not any(each.may_deny for each in own) and not flat & elsewhere and not rests_on_subject:
            return denial.negation
    return ""


def _changed_affix(claim: str, source: str, own: Sequence[Clause], theirs: Sequence[Clause]) -> str:
    """ "Uncertified" against "certified", either way round."""
    for text, clauses_of_other, other in ((source, own, claim), (claim, theirs, source)):
        for found in _AFFIXED.finditer(text):
            base = stem(found[1] or found[2])
            is_affirmed = any(base in each.terms and not each.may_deny for each in clauses_of_other)
            if is_affirmed and found[0].lower() not in other.lower() and base not in terms(blanked(text, _AFFIXED)):
                return f"only one of it and its source says “{found[0]}”"
    return ""
