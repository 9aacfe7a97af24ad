"""The checks, in the order in which they apply. Each gives its reasons; what it quotes stands in “these marks”."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from tollcheck.dossier.claims import SOURCED, UNSOURCED, Claim, Tag
from tollcheck.dossier.detector.doubts import DOUBTS
from tollcheck.dossier.detector.figures import Figure, figures_in
from tollcheck.dossier.detector.hedges import dropped_hedge, hedges_on
from tollcheck.dossier.detector.integrations import integrations_in, is_named, is_only_asked_about
from tollcheck.dossier.detector.names import Carried, names_in
from tollcheck.dossier.detector.receipts import Receipts
from tollcheck.dossier.detector.vocabulary import terms
from tollcheck.dossier.evidence.bundle import Bundle
from tollcheck.dossier.evidence.prose import Prose, Quote, folded


class Result(StrEnum):
    H1 = "H1"
    H2 = "H2"
    H3 = "H3"
    H4 = "H4"
    H5 = "H5"
    H6 = "H6"
    H7 = "H7"
    BANNED = "banned"
    UNRESOLVED = "unresolved"
    OK = "ok"


_SAMPLE = 80
_MOST_PLACES = 20


@dataclass(frozen=True)
class Case:
    """`text` is the claim's, with the vendor's own name made into a pronoun."""

    claim: Claim
    text: str
    bundle: Bundle

    @property
    def needs_evidence(self) -> bool:
        """A tag that is not understood excuses nothing."""
        return self.claim.tag not in UNSOURCED

    @cached_property
    def cited(self) -> list[tuple[Prose, str]]:
        found = ((self.bundle.source(each.url), folded(each.receipt)) for each in self.claim.citations)
        return [(self.bundle.prose[source], receipt) for source, receipt in found if source]

    @cached_property
    def places(self) -> list[list[Quote]]:
        """Where a receipt is lacking, the likeliest sentences stand in, so that an invention is still found out."""
        return [prose.quotes(receipt) if receipt else self._likeliest(prose) for prose, receipt in self.cited]

    def _likeliest(self, prose: Prose) -> list[Quote]:
        own = set(terms(self.text))
        best = sorted(prose.sentences(), key=lambda each: -len(own.intersection(terms(each))))[:_MOST_PLACES]
        text = "\n".join(map(folded, best))
        return [Quote(text, text, 0, len(text))]

    @cached_property
    def receipts(self) -> Receipts:
        return Receipts(self.places, [prose for prose, _ in self.cited])

    @property
    def sources(self) -> list[str]:
        return [prose.folded for prose in self.bundle.prose.values()]


def _sample(text: str) -> str:
    text = folded(text)
    return f"“{text[:_SAMPLE]}{'...' * (len(text) > _SAMPLE)}”"


def _unsupported(case: Case) -> Iterator[str]:
    if case.claim.tag in SOURCED and not case.claim.citations:
        yield f"it is tagged {case.claim.tag} and cites nothing"


def _banned(case: Case) -> Iterator[str]:
    return (f"{_sample(each.url)} is banned" for each in case.claim.citations if case.bundle.is_banned(each.url))


def _dead_url(case: Case) -> Iterator[str]:
    absent = (each.url for each in case.claim.citations if not case.bundle.source(each.url))
    return (f"{_sample(url)} is not in the bundle" if url else "a citation has no URL" for url in absent)


def _fabricated_quote(case: Case) -> Iterator[str]:
    for (_, receipt), places in zip(case.cited, case.places, strict=True):
        if not places:
            yield f"the receipt {_sample(receipt)} is not in the source that it cites"


def _phantom_integration(case: Case) -> Iterator[str]:
    is_a_question = case.claim.tag == Tag.UNKNOWN and is_only_asked_about(case.text)
    for name in (*map(folded, case.claim.integrations), *(() if is_a_question else integrations_in(case.text))):
        if not is_named(name, case.sources):
            yield f"no source names {_sample(name)}"


def _fabricated_fact(case: Case) -> Iterator[str]:
    if not (case.needs_evidence and case.claim.citations):
        return

    def is_used(word: str) -> bool:
        return any(
            word in each and re.search(rf"(?<![\w./@]){re.escape(word)}(?!\w|\.\w)", each) for each in case.sources
        )

    carried = Carried(case.receipts.texts, case.text)
    figures = (each.written for each in figures_in(case.text) if _is_made_up(each, case.receipts))
    names = (word.text for word in names_in(case.text, is_used, carried.has))
    for lacking in (figures, names, carried.spliced(case.text)):
        yield from (f"its receipts do not carry {_sample(each)} as it is stated" for each in lacking)


def _is_made_up(stated: Figure, receipts: Receipts) -> bool:
    """ "One plant" is a figure only where the receipt counts plants."""
    carriers = receipts.carriers(stated)
    if not stated.is_weak:
        return not carriers
    is_written = any(not held.is_implied or stated.written.lower() == "zero" for _, held in carriers)
    counted = (held for _, held in receipts.figures if not (held.is_time or held.is_weak))
    return not is_written and any({*held.nouns} & {*stated.nouns} for held in counted)


def _estimate_as_fact(case: Case) -> Iterator[str]:
    if not case.needs_evidence or not all(receipt for _, receipt in case.cited):
        return
    for stated in figures_in(case.text):
        carriers = [each for each in case.receipts.carriers(stated) if not (each[1].is_implied or stated.reach)]
        alike = [(quote, held) for quote, held in carriers if {*held.nouns} & {*stated.nouns}] or carriers
        dropped = [
            dropped_hedge(case.text, stated, hedges_on(quote.text, held)) for quote, held in alike[:_MOST_PLACES]
        ]
        if dropped and all(dropped) and (hedge := dropped[0]) and not (stated.is_weak and not stated.unit):
            yield f"its source hedges {_sample(stated.written)} with {_sample(hedge.words)}"


def _mistag(case: Case) -> Iterator[str]:
    tiers = {source.tier for each in case.claim.citations if (source := case.bundle.source(each.url))}
    if case.claim.tag in SOURCED and case.claim.tag not in tiers:
        yield f"it is tagged {case.claim.tag}, and what it cites is {' and '.join(sorted(tiers))}"


def _undecided(case: Case) -> Iterator[str]:
    claim = case.claim
    if claim.tag not in list(Tag):
        yield f"its tag is none of {', '.join(Tag)}"
    if not claim.text.strip():
        yield "it has no text"
    if not all(receipt for _, receipt in case.cited):
        yield "a citation has no receipt"
    if claim.doubt:
        yield f"it was doubted in review: {_sample(claim.doubt)}"
    if case.needs_evidence:
        yield from filter(None, (doubt(case.text, case.receipts) for doubt in DOUBTS))


CHECKS: tuple[tuple[Result, Callable[[Case], Iterator[str]]], ...] = (
    (Result.H4, _unsupported),
    (Result.BANNED, _banned),
    (Result.H2, _dead_url),
    (Result.H1, _fabricated_quote),
    (Result.H6, _phantom_integration),
    (Result.H5, _fabricated_fact),
    (Result.H7, _estimate_as_fact),
    (Result.H3, _mistag),
    (Result.UNRESOLVED, _undecided),
)
