"""Whether a claim drops or adds a negation of its source."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tollcheck.dossier.detector.clauses import clause_at, clauses
from tollcheck.dossier.detector.vocabulary import WORDS, any_of, blanked, pattern, plain, stem, terms
from tollcheck.dossier.evidence.prose import Quote

_WORDS = WORDS["negation"]
_PLAIN, _IMPLICIT, _FALSE = (pattern(_WORDS[name]) for name in ("plain", "implicit", "false"))
_UNDOING = pattern(_WORDS["undoing"])
_LOOSE = pattern(_WORDS["implicit"], _WORDS["loose"])
_AFFIXED = re.compile(r"\b(?:non-?|un(?!der|it|til|less|load))([a-z]{4,})|\b([a-z]{3,})(?:-free|less)\b", re.I)
_OF_ITS_SUBJECT = re.compile(rf"(?:\S+ (?:\w+ly |be |been |yet )?)?{any_of(_WORDS['of_its_subject'])}", re.I)
_HEAD, _SUBJECT = 2, 3


class Clause(NamedTuple):
    """`denied` are the terms after its negation, and `rest` those before it, or all of them if it has none.

    A negation that comes only after the receipt has ended is not `is_quoted`.
    """

    negation: str
    denied: list[str]
    rest: set[str]
    may_deny: bool
    is_quoted: bool = True

    @property
    def terms(self) -> set[str]:
        return {*self.denied, *self.rest}


def _clauses(text: str, other: str, quote: Quote | None = None) -> Iterator[Clause]:
    """A word that only may deny does not, if the `other` text has it too."""
    shared, implicit = set(terms(other)), _IMPLICIT if quote else _LOOSE
    text = blanked(text, _FALSE)
    for start, end in clauses(text):
        if quote and not quote.touches(start + 2 * bool(start), end):
            continue
        clause = text[start:end]
        may_deny = any(not shared.issuperset(terms(each[0]) or [""]) for each in implicit.finditer(clause))
        may_deny = may_deny or any(
            stem(each[1] or each[2]) in shared
            for each in _AFFIXED.finditer(clause)
            if plain(each[0]) not in plain(other)
        )
        undoing = (each for each in _UNDOING.finditer(clause) if stem(each[0]) not in shared)
        if found := _PLAIN.search(clause) or next(undoing, None):
            before, after = terms(clause[: found.start()]), terms(blanked(clause[found.end() :], _PLAIN))
            is_backward = not after or _OF_ITS_SUBJECT.match(clause, found.start())
            denied, rest = (before[-_SUBJECT:] + after, before[:-_SUBJECT]) if is_backward else (after, before)
            yield Clause(found[0], denied, {*rest}, True, not quote or start + found.start() < quote.end)
        elif said := terms(clause):
            yield Clause("", [], {*said}, may_deny)


def denies(text: str, at: int) -> bool:
    """Whether the clause that has this place is a denial."""
    return any(each.search(blanked(text, _FALSE), *clause_at(text, at)) for each in (_PLAIN, _UNDOING))


def changed_negation(claim: str, quotes: Sequence[Quote]) -> str:
    """What was dropped or added, in words, or nothing."""
    source = " ".join(quote.text for quote in quotes)
    own = list(_clauses(claim, source))
    theirs = [each for quote in quotes for each in _clauses(quote.text, claim, quote)]
    for clause in own:
        if clause.negation and _is_added(clause, theirs):
            return f"it says “{clause.negation}”, and its source does not"
    if dropped := _dropped(own, theirs):
        return f"its source says “{dropped}”, and it does not"
    return _changed_affix(claim, source, own, theirs)


def _is_added(clause: Clause, theirs: Sequence[Clause]) -> bool:
    """No clause of the source denies anything, or what this denies stands only in those that do not."""
    denied = set(clause.denied)
    best_denial = max((len(denied & each.terms) for each in theirs if each.may_deny), default=-1)
    affirmed = [denied & each.terms for each in theirs if not each.may_deny]
    telling = (each for each in affirmed if len(each) > 1 or each & {*clause.denied[:1]})
    return best_denial < max(map(len, telling), default=0)


def _dropped(own: Sequence[Clause], theirs: Sequence[Clause]) -> str:
    affirmed = {term for each in theirs for term in each.rest}
    flat = {term for each in own if not each.may_deny for term in each.terms}
    denied_too = {term for each in own if each.may_deny for term in each.terms}
    for denial in (each for each in theirs if each.negation):
        only_denied = [term for term in denial.denied if term not in affirmed]
        repeated = [term for term in only_denied if term in flat and term not in denied_too]
        if repeated and ({*repeated} & {*denial.denied[:_HEAD]} or 2 * len(repeated) >= len(only_denied)):
            return denial.negation
        # Where the denial is all that the receipt says, a claim that denies nothing has dropped it, in whatever words.
        is_all_it_says = denial.is_quoted and all(each.negation for each in theirs) and len(denial.rest) <= _SUBJECT
        rests_on_subject = 2 * len(flat & denial.rest) > len(flat)
        if is_all_it_says and not rests_on_subject and not any(each.may_deny for each in own):
            return denial.negation
    return ""


def _changed_affix(claim: str, source: str, own: Sequence[Clause], theirs: Sequence[Clause]) -> str:
    """ "Uncertified" against "certified", either way round."""
    for text, clauses_of_other, other in ((source, own, claim), (claim, theirs, source)):
        for found in _AFFIXED.finditer(text):
            base = stem(found[1] or found[2])
            is_affirmed = any(base in each.terms and not each.may_deny for each in clauses_of_other)
            if is_affirmed and plain(found[0]) not in plain(other) and base not in terms(blanked(text, _AFFIXED)):
                return f"only one of it and its source says “{found[0]}”"
    return ""
