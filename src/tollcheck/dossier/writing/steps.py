"""What a step is given and gives, and the steps' extractive forms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from tollcheck.dossier.claims import Citation, Claim, Tag
from tollcheck.dossier.evidence.bundle import Bundle
from tollcheck.dossier.rubric import Field, Rubric
from tollcheck.dossier.writing.passages import Passages


class StepFailed(Exception):
    """A model gave no usable answer."""


@dataclass(frozen=True, slots=True)
class Job:
    bundle: Bundle
    rubric: Rubric
    passages: Passages


class Rejected(NamedTuple):
    """An earlier claim, and the detector's reason against it."""

    claim: Claim
    why: str


class Opinion(NamedTuple):
    action: Literal["keep", "drop", "retag", "doubt"]
    tag: str = ""
    why: str = ""


class Writer(Protocol):
    def screen(self, job: Job) -> bool:
        """Step 01: whether the vendor fits the cohort."""

    def write(self, job: Job, field: Field, rejected: Rejected | None) -> Claim:
        """Step 02: the claim that answers one field."""

    def review(self, job: Job, claim: Claim, earlier: Sequence[Claim]) -> Opinion:
        """Step 03."""


def unknown(field: Field) -> Claim:
    return Claim("", field.section, Tag.UNKNOWN, "No source found.")


class Extractive:
    def screen(self, job: Job) -> bool:
        return not job.rubric.fits or bool(job.passages.best(job.rubric.fits))

    def write(self, job: Job, field: Field, rejected: Rejected | None) -> Claim:
        for source, text in job.passages.best(field.words, field.question):
            if not (rejected and rejected.claim.text == text):
                return Claim("", field.section, source.tier, text, citations=(Citation(source.url, text),))
        return unknown(field)

    def review(self, job: Job, claim: Claim, earlier: Sequence[Claim]) -> Opinion:
        """It drops a claim that another field has already made."""
        is_repeat = claim.citations and any(each.text == claim.text for each in earlier)
        return Opinion("drop", why="it repeats an earlier claim") if is_repeat else Opinion("keep")
