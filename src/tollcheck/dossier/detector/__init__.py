"""The detector: deterministic, with no model. A claim gets the first result that applies."""

from typing import NamedTuple

from tollcheck.dossier.claims import Claim
from tollcheck.dossier.detector.checks import CHECKS, Case, Result
from tollcheck.dossier.detector.vendor import own_name
from tollcheck.dossier.evidence.bundle import Bundle
from tollcheck.dossier.evidence.prose import folded, in_sentences

__all__ = ["HALLUCINATIONS", "Detector", "Judgement", "Result"]

HALLUCINATIONS = (Result.H1, Result.H2, Result.H4, Result.H5, Result.H6, Result.H7)


class Judgement(NamedTuple):
    result: Result
    why: str


class Detector:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self._own_name = own_name(folded(bundle.manifest.vendor), bundle.manifest.domains)

    def judge(self, claim: Claim) -> Judgement:
        case = Case(claim, in_sentences(self._own_name.sub("it", folded(claim.text))), self.bundle)
        for result, check in CHECKS:
            if why := next(check(case), ""):
                return Judgement(result, why)
        return Judgement(Result.OK, "its receipts carry it" if case.needs_evidence else "its tag claims no source")
