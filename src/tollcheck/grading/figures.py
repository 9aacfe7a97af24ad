"""The figures of a grade, from the sample and the consensus alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tollcheck.grading.record import MISSING, STRATA, Prompt, Record, Values
from tollcheck.grading.statistics import wilson

THRESHOLDS = (2, 1)


@dataclass(frozen=True, slots=True)
class Figures:
    """One path in one stratum. The interval is that of `prompts_with_one` out of `prompts_offered_on`."""

    stratum: str
    path: str
    threshold: int
    prompts: int
    prompts_offered_on: int
    documents: int
    documents_at: int
    prompts_with_one: int
    wilson_low: float | None
    wilson_high: float | None
    first_offered_at: int


def strata_of(record: Record) -> dict[str, list[Prompt]]:
    return {name: [each for each in record.sample.values() if each.stratum == name] for name in STRATA}


def figures(record: Record, values: Values) -> Iterator[Figures]:
    for stratum, prompts in strata_of(record).items():
        for side, path in enumerate(record.paths):
            scores = [[values[each.id, document] for document in each.offers[side]] for each in prompts]
            yield from (_counted(stratum, path, threshold, scores) for threshold in THRESHOLDS)


def _counted(stratum: str, path: str, threshold: int, scores: Sequence[Sequence[int]]) -> Figures:
    lists = [[score >= threshold for score in own] for own in scores if own]
    with_one = sum(map(any, lists))
    low, high = (round(end, 4) for end in wilson(with_one, len(lists))) if lists else (None, None)
    return Figures(
        stratum,
        path,
        threshold,
        prompts=len(scores),
        prompts_offered_on=len(lists),
        documents=sum(map(len, lists)),
        documents_at=sum(map(sum, lists)),
        prompts_with_one=with_one,
        wilson_low=low,
        wilson_high=high,
        first_offered_at=sum(own[0] for own in lists),
    )


def flagged(record: Record, values: Values) -> dict[str, int]:
    return {name: sum(values[each.id, MISSING] for each in own) for name, own in strata_of(record).items()}
