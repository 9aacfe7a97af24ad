"""A dossier, from any writer. Keys that tollcheck does not know are kept as they are."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.dossier.files import read_json, shaped

MOST_CLAIMS = 20_000
LONGEST_TEXT = 5_000
MOST_CITATIONS = 50


class Tag(StrEnum):
    VENDOR_CLAIMED = "VENDOR-CLAIMED"
    THIRD_PARTY = "THIRD-PARTY"
    MEASURED = "MEASURED"
    ESTIMATED = "ESTIMATED"
    UNKNOWN = "UNKNOWN"


SOURCED = (Tag.VENDOR_CLAIMED, Tag.THIRD_PARTY, Tag.MEASURED)
"""From the weakest evidence to the strongest."""
UNSOURCED = (Tag.ESTIMATED, Tag.UNKNOWN)


def as_tag(written: str) -> str:
    """Case, brackets and what stands between the words do not count."""
    return "-".join(re.findall(r"[^\W_]+", written.upper()))


class Citation(msgspec.Struct, frozen=True):
    url: str = ""
    receipt: str = ""


class Claim(msgspec.Struct, frozen=True, omit_defaults=True):
    """`doubt` is what the validation step held against it."""

    id: str | int
    section: str = ""
    tag: str = ""
    text: str = ""
    integrations: tuple[str, ...] = ()
    citations: tuple[Citation, ...] = ()
    doubt: str = ""


class Clearance(msgspec.Struct, frozen=True):
    """`saw` is the digest of the claim and its sources, so that a change to either reopens it."""

    id: str | int
    by: str
    why: str
    at: str
    saw: str


class _Known(msgspec.Struct):
    claims: tuple[Claim, ...] = ()
    vendor: str = ""
    clearances: tuple[Clearance, ...] = ()


@dataclass(frozen=True, slots=True)
class Dossier:
    """`written` is the whole document as it came."""

    vendor: str
    claims: tuple[Claim, ...]
    clearances: tuple[Clearance, ...]
    written: dict[str, Any]


def read_dossier(path: Path) -> Dossier:
    return dossier_of(read_json(path), path)


def dossier_of(written: Any, path: Path = Path("dossier")) -> Dossier:
    if not isinstance(written, dict):
        raise InputError(str(path), "this is not a dossier", 'Write it as {"vendor": "...", "claims": [...]}.')
    tidy = _without_nulls(written)
    if isinstance(claims := tidy.get("claims"), list):
        if len(claims) > MOST_CLAIMS:
            raise InputError(str(path), f"there are over {MOST_CLAIMS:,} claims", "Split the dossier.")
        tidy["claims"] = [_tidy_claim(each, number) for number, each in enumerate(claims, 1)]
    known = shaped(tidy, _Known, path)
    for claim in known.claims:
        longest = max(map(len, (claim.text, *(each.receipt for each in claim.citations))))
        if longest > LONGEST_TEXT or len(claim.citations) > MOST_CITATIONS:
            cause = f"claim {claim.id} has a text of over {LONGEST_TEXT:,} characters, or over {MOST_CITATIONS} sources"
            raise InputError(str(path), cause, "Split it into several claims.")
    return Dossier(known.vendor, known.claims, known.clearances, written)


def _without_nulls(value: Any) -> Any:
    return {key: each for key, each in value.items() if each is not None} if isinstance(value, dict) else value


def _listed(value: Any) -> list[Any]:
    return [each for each in (value if isinstance(value, list | tuple) else [value]) if each]


def _tidy_claim(written: Any, number: int) -> Any:
    """One thing may stand for a list of one, and a bare URL for a citation."""
    if not isinstance(claim := _without_nulls(written), dict):
        return claim
    cited = (
        {"url": each} if isinstance(each, str) else _without_nulls(each) for each in _listed(claim.get("citations"))
    )
    return {
        "id": f"c{number}",
        **claim,
        "tag": as_tag(str(claim.get("tag", ""))),
        "doubt": str(claim.get("doubt") or ""),
        "integrations": _listed(claim.get("integrations")),
        "citations": [each for each in cited if not isinstance(each, dict) or any(each.values())],
    }
