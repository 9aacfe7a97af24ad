"""A form's field for something that did not happen says nothing: `Cancelled: No`, `Voided by: ____`."""

import re

from tollcheck.reading.tokens import Token, has

_MISHAPS = "cancel correct replace replaced reweigh withdraw struck deduct hedge wrong difference amendment"
_LABEL = r"(?:[a-z]+ ){0,2}[a-z]+"
_NO = r"no|n|false|none|nil|n/a|not required|-+|_{3,}|\[ ?\]|\( \)|☐"
_FIELD = re.compile(
    rf"({_LABEL})(?: ?[:?]\s*|\s\s+|\t|\s*\|\s*)(?:{_NO}|(0(?:[.,]0+)?(?: ?kg)?))(?=\s*$|\s\s+[a-z]|\s*\|)", re.I
)
_ASKS_IF_RIGHT = re.compile(r"\b(?:correct|right|ok|agree\w*|accept\w*|confirm\w*|done|checked)\b", re.I)


def less_unset_flags(tokens: list[Token]) -> list[Token]:
    if not has(tokens, _MISHAPS):
        return tokens
    dropped: list[Token] = []
    for first in (token for token in tokens if token.opens_cell):
        if field := _FIELD.match(first.line.text, first.start):
            label = [token for token in tokens if field.start() <= token.start < field.end(1)]
            # "Corrected weight: 0" is no empty field, and "Weight correct: No" is a warning.
            is_a_weight = field[2] and has(label, "correct reweigh replace") and not has(label, "amendment")
            if has(label, _MISHAPS) and not is_a_weight and not _ASKS_IF_RIGHT.search(field[1]):
                dropped += [token for token in tokens if field.start() <= token.start < field.end()]
    return [token for token in tokens if token not in dropped]
