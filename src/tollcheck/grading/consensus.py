"""Step 4: how far the two raters agree, and one value for each item."""

from collections.abc import Iterator
from fractions import Fraction
from statistics import median_low

from tollcheck.disk.writing import write_into
from tollcheck.grading.files import as_table
from tollcheck.grading.record import MISSING, SCORE_COLUMNS, STRATA, Item, Record, Values, require
from tollcheck.grading.statistics import kappa

_COLUMNS = ("stratum", "documents", "exact_share", "weighted_kappa", "prompts", "missing_share", "missing_kappa")


def _both(record: Record) -> tuple[Values, Values]:
    a, b = record.scores("a"), record.scores("b")
    for name, scores in (("a", a), ("b", b)):
        require(record.items, scores, record.folder / f"scores-{name}.tsv", "Both raters must score everything.")
    return a, b


def disputed(record: Record) -> list[Item]:
    a, b = _both(record)
    return [item for item in record.items if a[item] != b[item]]


def settle(record: Record) -> str:
    """Write the consensus, and give the text of agreement.txt."""
    (a, b), third = _both(record), record.scores("third")
    remedy = "Write the third pass with `tollcheck grade batches --third`, and have it rated."
    require(disputed(record), third, record.folder / "scores-third.tsv", remedy)
    rows = [
        (*item, a[item], "agreed")
        if a[item] == b[item]
        else (*item, median_low([a[item], b[item], third[item]]), "third")
        for item in record.items
    ]
    agreement = as_table(_COLUMNS, _agreement(record, a, b))
    write_into(
        record.folder, {"agreement.txt": agreement, "consensus.tsv": as_table((*SCORE_COLUMNS, "settled_by"), rows)}
    )
    return agreement


def _agreement(record: Record, a: Values, b: Values) -> Iterator[list[object]]:
    for stratum in (*STRATA, "overall"):
        items = [item for item in record.items if stratum in (record.sample[item[0]].stratum, "overall")]
        row: list[object] = [stratum]
        for is_flag in (False, True):
            pairs = [(a[item], b[item]) for item in items if (item[1] == MISSING) == is_flag]
            share = Fraction(sum(one == other for one, other in pairs), len(pairs)) if pairs else None
            row += [
                len(pairs),
                *("undefined" if each is None else f"{float(each):.4f}" for each in (share, kappa(pairs))),
            ]
        yield row
