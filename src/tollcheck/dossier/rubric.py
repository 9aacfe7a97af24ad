"""What a cohort's dossiers must answer, and the score of one that does."""

import re
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.dossier.claims import Claim, Tag
from tollcheck.dossier.detector.negation import denies
from tollcheck.dossier.evidence.prose import in_sentences
from tollcheck.dossier.files import read_toml, shaped

GENERAL = Path(__file__).with_name("general-rubric.toml")
_CREDIT = {Tag.MEASURED: Decimal(1), Tag.THIRD_PARTY: Decimal(1), Tag.VENDOR_CLAIMED: Decimal("0.5")}


class Field(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`words` are searched for. With `wants`, only a claim that affirms one of those earns the weight."""

    section: str
    question: str
    words: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    weight: Decimal = Decimal(1)
    wants: tuple[str, ...] = ()


class Rubric(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A vendor fits the cohort if a source has one of `fits`. `credit` is the share of a weight that a tag earns."""

    field: Annotated[tuple[Field, ...], msgspec.Meta(min_length=1)]
    cohort: str = ""
    about: str = ""
    fits: tuple[str, ...] = ()
    credit: dict[Tag, Decimal] = {}
    format_version: int = 1


class Score(msgspec.Struct, frozen=True):
    """Points out of 100."""

    headline: float
    sections: dict[str, float]


def read_rubric(path: Path, cohort: str = "") -> Rubric:
    rubric = shaped(read_toml(path), Rubric, path)
    if cohort and rubric.cohort and rubric.cohort != cohort:
        raise InputError(str(path), f"this rubric is for {rubric.cohort}, not {cohort}", "Name the cohort's own.")
    if not all(each.weight.is_finite() and 0 < each.weight < 10**9 for each in rubric.field):
        raise InputError(str(path), "a weight is not a number above 0", "Correct it.")
    if not all(each.is_finite() and 0 <= each <= 1 for each in rubric.credit.values()):
        raise InputError(str(path), "a credit is not between 0 and 1", "Correct it.")
    if len({each.section.casefold() for each in rubric.field}) < len(rubric.field):
        raise InputError(str(path), "two fields have the same section", "Give each its own.")
    return rubric


def score(grounded: Iterable[Claim], rubric: Rubric) -> Score:
    """Each field earns its weight once, by its best claim."""
    claims, credit = list(grounded), {str(tag): share for tag, share in (_CREDIT | rubric.credit).items()}
    whole = sum(each.weight for each in rubric.field)
    points: dict[str, Decimal] = {}
    for field in rubric.field:
        shares = [credit.get(each.tag, Decimal(0)) for each in claims if _earns(each, field)]
        points[field.section] = 100 * max(shares, default=Decimal(0)) * field.weight / whole
    return Score(
        float(round(sum(points.values(), Decimal(0)), 1)),
        {name: float(round(each, 1)) for name, each in points.items()},
    )


def _earns(claim: Claim, field: Field) -> bool:
    if claim.section.strip().casefold() != field.section.casefold():
        return False
    text = in_sentences(claim.text)
    wanted = (found for word in field.wants for found in re.finditer(rf"(?<!\w){re.escape(word)}", text, re.I))
    return not field.wants or any(not denies(text, found.start()) for found in wanted)
