"""Whether a dossier may be published. It fails closed."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate

import msgspec

from tollcheck.dossier.claims import Claim, Clearance, Dossier, Tag
from tollcheck.dossier.detector import HALLUCINATIONS, Detector, Result
from tollcheck.dossier.detector.vendor import own_words
from tollcheck.dossier.evidence.bundle import Bundle, digest
from tollcheck.dossier.files import FORMAT_VERSION


@dataclass(frozen=True, slots=True)
class Checked:
    """A claim that a person has cleared is `ok`, and has its `clearance`."""

    claim: Claim
    result: Result
    why: str
    clearance: Clearance | None = None
    has_crashed: bool = False

    @property
    def can_be_cleared(self) -> bool:
        is_whole = self.claim.tag in list(Tag) and self.claim.text.strip()
        return self.result is Result.UNRESOLVED and bool(is_whole) and not self.has_crashed


@dataclass(frozen=True, slots=True)
class Verdict:
    """`faults` are what is wrong with the dossier as a whole."""

    checked: tuple[Checked, ...]
    faults: tuple[str, ...]

    @property
    def counts(self) -> Counter[Result]:
        return Counter(each.result for each in self.checked)

    @property
    def hallucinations(self) -> int:
        return sum(each.result in HALLUCINATIONS for each in self.checked)

    @property
    def grounded(self) -> list[Claim]:
        return [each.claim for each in self.checked if each.result is Result.OK]

    @property
    def reasons(self) -> list[str]:
        blocked = (each for each in self.checked if each.result is not Result.OK)
        return [*self.faults, *(f"{each.claim.id}: {each.result}: {each.why}" for each in blocked)]

    @property
    def blocks(self) -> bool:
        return bool(self.faults) or not self.checked or len(self.grounded) < len(self.checked)

    @property
    def h_counts(self) -> dict[str, int]:
        counts = self.counts
        return {str(result): counts[result] for result in sorted((*HALLUCINATIONS, Result.H3))}

    def document(self) -> dict[str, object]:
        return {
            "format_version": FORMAT_VERSION,
            "gate_blocks_publish": self.blocks,
            "gate_fails": self.reasons,
            "claims_total": len(self.checked),
            "grounded_ok": len(self.grounded),
            "hallucinations": self.hallucinations,
            "H_counts": self.h_counts,
            "banned_n": self.counts[Result.BANNED],
            "unresolved_n": self.counts[Result.UNRESOLVED],
            "claims": [{"id": each.claim.id, "result": each.result, "why": each.why} for each in self.checked],
        }


def check(dossier: Dossier, bundle: Bundle) -> Verdict:
    detector, clearances = Detector(bundle), {each.saw: each for each in dossier.clearances if each.by.strip()}
    checked = tuple(_checked(claim, detector, clearances) for claim in dossier.claims)
    faults = ["the dossier has no claims"] * (not checked)
    if dossier.vendor.strip() and not _is_same_vendor(dossier.vendor, bundle.manifest.vendor):
        faults.append(f"the dossier is about “{dossier.vendor}”, and the bundle about “{bundle.manifest.vendor}”")
    return Verdict(checked, tuple(faults))


def _checked(claim: Claim, detector: Detector, clearances: dict[str, Clearance]) -> Checked:
    try:
        checked = Checked(claim, *detector.judge(claim))
    except Exception as error:  # Whatever went wrong, the claim was not checked.
        return Checked(claim, Result.UNRESOLVED, f"the check crashed ({type(error).__name__})", has_crashed=True)
    if checked.can_be_cleared and (clearance := clearances.get(what_was_seen(claim, detector.bundle))):
        return Checked(claim, Result.OK, f"cleared by {clearance.by}: {clearance.why}", clearance)
    return checked


def what_was_seen(claim: Claim, bundle: Bundle) -> str:
    sources = [source.text_sha256 for each in claim.citations if (source := bundle.source(each.url))]
    return digest(msgspec.json.encode((claim, sources)))


def _is_same_vendor(one: str, other: str) -> bool:
    """One name may lack the other's last words, or have a legal form more. Spacing does not count."""
    ones, others = own_words(one), own_words(other)
    return "".join(ones) in accumulate(others) or "".join(others) in accumulate(ones) or ones == others
