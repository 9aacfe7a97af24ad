"""What is no proven fault, and still needs a person's eye. Each doubt is a function that gives its reason, or none."""

import re
from collections.abc import Sequence

from tollcheck.dossier.detector.clauses import clause_at
from tollcheck.dossier.detector.figures import Figure, figures_in
from tollcheck.dossier.detector.hedges import looks_ahead, only_meant
from tollcheck.dossier.detector.negation import changed_negation, denies
from tollcheck.dossier.detector.receipts import Receipts
from tollcheck.dossier.detector.vocabulary import WORDS, pattern, terms

_OPPOSITES = [(pattern(one), pattern(other)) for one, other in WORDS["meaning"]["opposites"]]
_GRAVE = [pattern(each) for each in WORDS["meaning"]["grave"]]
_FEWEST_TERMS = 5


def _negation(claim: str, receipts: Receipts) -> str:
    """Of a receipt that stands in several places, one place that agrees is enough."""
    reasons = [changed_negation(claim, quotes) for quotes in receipts.choices()]
    return reasons[0] if all(reasons) else ""


def _moved_figure(claim: str, receipts: Receipts) -> str:
    for stated in figures_in(claim):
        carriers = receipts.carriers(stated)
        taken = {id(held) for _, held in carriers}
        others = [(quote, held) for quote, held in receipts.figures if id(held) not in taken and not held.is_implied]
        if stated.is_time:
            lead = _lead(claim, stated)
            is_its_own = any(lead in terms(_since_the_last_time(quote.text, each)) for quote, each in carriers)
            rivals = [each for quote, each in others if lead and each.is_time and _lead(quote.text, each) == lead]
        else:
            nouns = set(stated.nouns)
            is_its_own = any(nouns.issuperset(each.nouns) for _, each in carriers)
            shared = max((len(nouns.intersection(each.nouns)) for _, each in carriers), default=0)
            counts = (each for _, each in others if not (each.is_time or each.is_weak))
            rivals = [
                each for each in counts if len(nouns.intersection(each.nouns)) > shared and _same_head(each, stated)
            ]
        if carriers and rivals and not is_its_own:
            return f"its receipt says of “{rivals[0].written}” what it says of “{stated.written}”"
    return ""


def _same_head(one: Figure, other: Figure) -> bool:
    return one.nouns[-1] in other.nouns or other.nouns[-1] in one.nouns


def _since_the_last_time(text: str, figure: Figure) -> str:
    start = max((each.end for each in figures_in(text) if each.is_time and each.end <= figure.start), default=0)
    return (
        text[start : clause_at(text, figure.start)[1]]
        if text[start : figure.start].strip(", ") not in ("and", "to", "-", "")
        else text
    )


def _lead(text: str, figure: Figure) -> str:
    """What happened at that time: the verb in "founded in 1998"."""
    found = re.search(
        r"\b(\w+ed|built|won|sold|bought|began) (?:in|on) $", text[max(0, figure.start - 40) : figure.start], re.I
    )
    return "".join(terms(found[1])) if found else ""


def _turned_round(claim: str, receipts: Receipts) -> str:
    source = receipts.sentences
    for pair in _OPPOSITES:
        for mine, theirs in (pair, pair[::-1]):
            said, against = mine.search(claim), theirs.search("\n".join(receipts.texts))
            if (
                said
                and against
                and not denies(claim, said.start())
                and not mine.search(source)
                and not theirs.search(claim)
            ):
                return f"it says “{said[0]}” where its source says “{against[0]}”"
    return ""


def _grave(claim: str, receipts: Receipts) -> str:
    said = (found[0] for kind in _GRAVE if (found := kind.search(claim)) and not kind.search(receipts.sentences))
    return next((f"it says “{word}”, and its source says nothing of the kind" for word in said), "")


def _plan_as_fact(claim: str, receipts: Receipts) -> str:
    """A claim with a figure has been asked this already, as H7."""
    if any(not each.is_weak for each in figures_in(claim)):
        return ""
    meant, done = set[str](), set[str]()
    for quote in receipts.quotes:
        rest = quote.text
        for start, end in only_meant(quote.text):
            meant.update(terms(quote.text[start:end]) if quote.touches(start, end) else ())
            rest = rest[:start] + " " * (end - start) + rest[end:]
        done.update(terms(rest))
    own = set(terms(claim))
    is_from_the_plan = len(own & (meant - done)) > len(own & done)
    return "its source tells of a plan or an allegation, and it tells of a fact" * (
        is_from_the_plan and not looks_ahead(claim)
    )


def _unrelated(claim: str, receipts: Receipts) -> str:
    own = set(terms(claim))
    if not any(map(terms, receipts.texts)):
        return "its receipt says nothing"
    if len(own) < _FEWEST_TERMS or re.search(r"\d|(?<=\w) [A-Z]", claim) or _shares(own, terms(receipts.sentences)):
        return ""
    return "" if any(own & each for each in receipts.sources_terms()) else "it has no word in common with its source"


def _shares(own: set[str], theirs: Sequence[str]) -> bool:
    return any(mine[:4] == each[:4] for mine in own for each in theirs)


DOUBTS = (_negation, _moved_figure, _turned_round, _grave, _plan_as_fact, _unrelated)
