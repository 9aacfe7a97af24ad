"""What the figures cannot say: who rated, how the sample was drawn, and whether they decide anything."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tollcheck.core.errors import InputError
from tollcheck.grading.figures import Figures
from tollcheck.grading.files import Row
from tollcheck.grading.record import STRATA, Record, Values

_UNKNOWN = "not recorded"


@dataclass(frozen=True, slots=True)
class Decision:
    """The score that is useful, and the share of queries on which a path must offer one."""

    useful: int | None = None
    decide_at: float | None = None


def who_rated(record: Record, consensus: Values) -> Iterator[str]:
    rows = _raters(record)
    models, people = (
        {role: {row[column] for row in rows if row["rater"] == role} - {""} for role in ("a", "b")}
        for column in ("model", "person")
    )
    for role in ("a", "b", "third"):
        own = [row for row in rows if row["rater"] == role]
        names = {f"the model {row['model']}" if row["model"] else row["person"] or _UNKNOWN for row in own}
        yield f"Rater {role}: {'; '.join(sorted(names)) or _UNKNOWN}."
    if shared := models["a"] & models["b"]:
        yield f"Both raters were one model ({', '.join(sorted(shared))}): their agreement shows only that it is steady."
    elif people["a"] & people["b"]:
        yield "One person rated as both a and b: the agreement shows only that they are steady."
    else:
        is_known = all(models[role] or people[role] for role in ("a", "b"))
        yield "The two raters were not one model." if is_known else f"Whether both raters were one model: {_UNKNOWN}."
    checked = record.scores("owner")
    if checked:
        same = sum(consensus[item] == value for item, value in checked.items())
        prompts = len({prompt for prompt, _ in checked})
        yield f"The spot check of {prompts} queries has the consensus's value on {same} of {len(checked)} items."
    if roles := sorted({row["rater"] for row in rows if row["person"]}):
        yield f"A person rated as: {', '.join(roles)}."
    elif rows and all(row["model"] for row in rows) and (not checked or any(row["rater"] == "owner" for row in rows)):
        yield "No person checked any of this: every value is model-labelled."
    else:
        yield f"Whether a person checked anything: {_UNKNOWN}."


def _raters(record: Record) -> list[Row]:
    """The figures do not rest on this file, so one that cannot be read is as good as none."""
    try:
        return record.rows("raters.tsv", "rater")
    except InputError:
        return []


def how_drawn(record: Record) -> Iterator[str]:
    drawn = record.drawn
    for name in ("seed", "until", "model digest"):
        yield f"{name.capitalize()}: {drawn.get(name, _UNKNOWN)}."
    for stratum in STRATA:
        sizes = re.search(r"kept (\d+), drawn (\d+)", drawn.get(f"stratum {stratum}", ""))
        how = sizes and ("taken whole" if sizes[1] == sizes[2] else "sampled") + f", {sizes[2]} of {sizes[1]} queries"
        yield f"Stratum {stratum}: {how or f'whether it was sampled is {_UNKNOWN}'}."


def what_it_decides(record: Record, rows: Sequence[Figures], given: Decision) -> Iterator[str]:
    fixed = _fixed(record)
    useful = given.useful or fixed.useful
    share = fixed.decide_at if given.decide_at is None else given.decide_at
    for what, key, value, early in (
        ("The score that is useful", "useful", useful, fixed.useful),
        ("The share that decides", "decide at", share, fixed.decide_at),
    ):
        if value is None:
            yield f"{what}: {'not fixed' if key in record.drawn else _UNKNOWN}."
        elif value == early:
            yield f"{what}: {value}, fixed at the draw, before any figure was seen."
        else:
            yield f"{what}: {value}, given with the report, when the figures could be seen."
    if share is None:
        yield "With no share to decide at, no interval is held against a threshold."
        return
    for row in rows:
        if row.wilson_low is not None and row.wilson_high is not None and useful in (None, row.threshold):
            where = "lies above" if row.wilson_low > share else "lies below" if row.wilson_high < share else "contains"
            undecided = ", so it does not decide" * (where == "contains")
            yield f"{row.stratum}, {row.path}, score {row.threshold} or more: the interval {where} {share}{undecided}."


def _fixed(record: Record) -> Decision:
    useful, share = (record.drawn.get(name, "not fixed") for name in ("useful", "decide at"))
    try:
        return Decision(None if useful == "not fixed" else int(useful), None if share == "not fixed" else float(share))
    except ValueError as error:
        cause = "a threshold in it is not a number"
        raise InputError(str(record.folder / "draw.txt"), cause, "Restore the file as it was drawn.") from error
