"""Ask more of a digit on a worn page, where the recogniser is sure of wrong ones too."""

from collections.abc import Sequence
from statistics import fmean

from msgspec.structs import replace

from tollcheck.sources.pages.ocr.lettering import LEGIBLE, Phrase

_FIRM_LETTER = 0.95
_SIGNATURE_WORDS = 2
# Shares of the page's letters that are not firm.
_WORN = 0.025
_RUINED = 0.1
# The score that each digit and point of a figure must have.
_SURE = 0.985
_SURE_WHEN_WORN = 0.999
_NEVER_SURE = 2.0
# A code must also match a known one, so less is asked of it.
_SURE_CODE = 0.9


def doubted(phrases: Sequence[Phrase], *, is_coarse: bool) -> list[Phrase]:
    """A page `is_coarse` if it has too few pixels to a letter."""
    scores = [score for phrase in phrases if not _may_be_signature(phrase) for score in phrase.letter_scores]
    wear = fmean([score < _FIRM_LETTER for score in scores] or [1])
    signs = (wear > _WORN) + (wear > _RUINED) + is_coarse
    for_figure = (_SURE, _SURE_WHEN_WORN, _NEVER_SURE)[min(signs, 2)]
    return [_doubted(phrase, for_figure, _SURE if signs else _SURE_CODE) for phrase in phrases]


def _may_be_signature(phrase: Phrase) -> bool:
    return phrase.score < LEGIBLE and len(phrase.words) <= _SIGNATURE_WORDS


def _doubted(phrase: Phrase, for_figure: float, for_code: float) -> Phrase:
    words = [
        replace(word, is_unsure=True) if word.has_digit and score < (for_code if word.is_code else for_figure) else word
        for word, score in zip(phrase.words, phrase.digit_scores, strict=True)
    ]
    return replace(phrase, words=words)
