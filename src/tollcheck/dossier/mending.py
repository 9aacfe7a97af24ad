"""The two changes to a dossier that need no model: mending its tags, and a person's clearance."""

from copy import deepcopy
from typing import Any

import msgspec
from msgspec.structs import replace

from tollcheck.core.errors import GateError, InputError
from tollcheck.dossier.claims import SOURCED, Claim, Clearance, Dossier
from tollcheck.dossier.detector import Result
from tollcheck.dossier.evidence.bundle import Bundle
from tollcheck.dossier.evidence.freezing import now
from tollcheck.dossier.gate import check, what_was_seen


def retagged(claim: Claim, bundle: Bundle) -> Claim:
    """Of sources in several tiers, the weakest gives the tag."""
    tiers = (source.tier for each in claim.citations if (source := bundle.source(each.url)))
    return replace(claim, tag=min(tiers, key=SOURCED.index).value)


def fix(dossier: Dossier, bundle: Bundle) -> tuple[dict[str, Any], list[str]]:
    """The document with each H3 mended and nothing else touched, and what was changed."""
    written, changes = deepcopy(dossier.written), []
    for at, each in enumerate(check(dossier, bundle).checked):
        if each.result is Result.H3:
            written["claims"][at]["tag"] = tag = retagged(each.claim, bundle).tag
            changes.append(f"{each.claim.id}: {each.claim.tag} is now {tag}")
    return written, changes


def clear(dossier: Dossier, bundle: Bundle, claim_id: str, by: str, why: str) -> dict[str, Any]:
    """The document with one more clearance."""
    named = [each for each in check(dossier, bundle).checked if str(each.claim.id) == claim_id]
    if len(named) != 1:
        raise InputError(claim_id, f"{len(named)} claims have this id", "Name the id of exactly one claim.")
    (checked,) = named
    if not checked.can_be_cleared:
        state = f"{checked.result} ({checked.why})"
        raise GateError(f"{claim_id} is {state}. Only an unresolved claim that was checked in full can be cleared.")
    clearance = Clearance(checked.claim.id, by, why, now(), what_was_seen(checked.claim, bundle))
    return dossier.written | {
        "clearances": [*(dossier.written.get("clearances") or ()), msgspec.to_builtins(clearance)]
    }
