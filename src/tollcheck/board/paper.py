"""A note's lines as a page shows them: by file and page, each with what was done with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from tollcheck.core.places import Line
from tollcheck.core.readings import Held, Step


@dataclass(frozen=True, slots=True)
class Row:
    """`role` is governs, held, used, aside, or nothing."""

    line: Line
    role: str
    steps: Sequence[Step]


@dataclass(frozen=True, slots=True)
class Sheet:
    first: Line
    rows: Sequence[Row]


def sheets(
    lines: Sequence[Line], steps: Sequence[Step] = (), governing: Line | None = None, held: Held | None = None
) -> list[Sheet]:
    def row(line: Line) -> Row:
        own = [step for step in steps if step.line == line]
        roles = {
            "governs": line == governing,
            "held": held is not None and line in held.lines,
            "used": any(step.used for step in own),
            "aside": bool(own),
        }
        return Row(line, next((role for role, applies in roles.items() if applies), ""), own)

    grouped = (list(own) for _, own in groupby(written(lines), key=lambda line: (line.source, line.page)))
    return [Sheet(own[0], [row(line) for line in own]) for own in grouped]


def written(lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if any(each.isalnum() for each in line.text)]
