"""The procedure as data: the wording of each rule and hold, and the verdicts in the order they are tried."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from tollcheck.core.readings import Held, Reason
from tollcheck.core.results import Batch, MaterialBalance, Status, Verdict

NAME = "TYR-2026"
STANDING = "an invented desk procedure, not a law or a trade standard"

COUNTING = {
    "C-1": "A quantity counts when it is on a note and its reference is booked.",
    "C-2": "Where a note changes or completes its own figure, the changed figure counts.",
    "C-3": "A continuation belongs to the note that it continues.",
    "C-4": "Packaging, tare, samples and whatever is not chargeable never move a net figure.",
    "C-5": "Another unit counts at the note's stated equivalent, or at a factor that the contract agrees.",
    "C-6": "A batch's provided, returned and output add up its noted movements; nothing is estimated.",
}

HOLDS = {
    Reason.NO_QUANTITY: "the note gives no quantity for the material",
    Reason.UNCLEAR_FIGURE: "a figure is illegible, approximate or can be read two ways",
    Reason.UNSURE_SCAN: "the scan could not be read with certainty",
    Reason.UNEXPLAINED_WEIGHT: "it is not clear what a weight on the note stands for",
    Reason.UNEXPLAINED_REMARK: "a remark may bear on the quantity",
    Reason.WEIGHT_DOUBTED: "the note casts doubt on its weight and gives none in its place",
    Reason.STILL_OPEN: "the note says that the weight is still open",
    Reason.FIGURES_DISAGREE: "the note's figures do not agree",
    Reason.NO_TARE: "there is a gross weight with no tare and no net",
    Reason.OTHER_UNIT: "the quantity is in another unit, with no stated equivalent and no factor in the contract",
    Reason.FRACTION: "the quantity has more decimals than the contract allows",
    Reason.NO_DRY_WEIGHT: "the contract counts dry weight, and the note does not settle it",
    Reason.CORRECTION_UNCLEAR: "it is not clear what a correction changes, or whether it applies",
    Reason.CORRECTION_ORDER: "corrections differ, and their order cannot be told",
    Reason.CONTINUATION_MISSING: "a sheet of the note was not found",
    Reason.CONTINUATION_SHARED: "a continuation could belong to this note or to another",
    Reason.COPIES_DIFFER: "copies of the note differ, and neither replaces the other",
    Reason.TWO_NOTES: "more than one note could be this booking's, or its note could be another's",
    Reason.KIND_CONTRADICTS: "the note records another kind of movement than the booking",
    Reason.NOT_DIVIDED: "the movement is for several batches, kinds or materials, and the note does not divide it",
    Reason.DAMAGED: "the note is damaged, or too long to be one note",
    Reason.READER_FAULT: "tollcheck failed while reading this note; please report it",
}


class Test(Struct, frozen=True):
    """One verdict. `matches` gives None when the answer depends on a held note or on missing terms."""

    rule: str
    verdict: Verdict
    wording: str
    matches: Callable[[Batch], bool | None]


def _loss_over_allowance(batch: Batch) -> bool | None:
    return None if batch.allowance is None else batch.tested.loss > batch.allowance


def _unsupported(batch: Batch) -> bool:
    return Status.NO_NOTE in [movement.status for movement in batch.movements]


def _unreconciled(batch: Batch) -> bool | None:
    """Each material must close by itself: to nothing, or to just what the differences within tolerance make."""
    parts: Sequence[Batch | MaterialBalance] = (batch, *batch.materials)
    are_open = [None if each.balance is None else each.balance not in (0, each.tolerated) for each in parts]
    return any(are_open) or (None if None in are_open else False)


def _below_band(batch: Batch) -> bool | None:
    output, consumed = batch.tested.output, batch.tested.consumed
    if output is None or consumed is None or batch.terms is None:
        return None
    return output * 10000 < batch.terms.yield_min_bp * consumed


def _above_band(batch: Batch) -> bool | None:
    output, consumed = batch.tested.output, batch.tested.consumed
    if output is None or consumed is None or batch.terms is None:
        return None
    return output * 10000 > batch.terms.yield_max_bp * consumed


TESTS = (
    Test("TY-1", Verdict.LOSS_OVER_ALLOWANCE, "the accounted loss is more than the allowance", _loss_over_allowance),
    Test("TY-2", Verdict.UNSUPPORTED, "a booked movement has no note", _unsupported),
    Test("TY-3", Verdict.UNRECONCILED, "the balance does not close", _unreconciled),
    Test("TY-4", Verdict.YIELD_BELOW_BAND, "the output is under the band", _below_band),
    Test("TY-5", Verdict.YIELD_ABOVE_BAND, "the output is over the band", _above_band),
    Test("TY-6", Verdict.WITHIN_TERMS, "no test finds a fault", lambda _: True),
)
TEST_OF = {test.verdict: test for test in TESTS}


def verdict_of(batch: Batch) -> Verdict | None:
    """The first verdict that matches, or None once a test before it cannot be decided."""
    for test in TESTS:
        if (matched := test.matches(batch)) is not False:
            break
    return test.verdict if matched else None


def why_held(held: Held) -> str:
    return f"{HOLDS[held.reason]} ({held.detail})" if held.detail else HOLDS[held.reason]
