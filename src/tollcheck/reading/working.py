"""The record of what was done with each line."""

from collections.abc import Iterable

from tollcheck.core.places import Line
from tollcheck.core.readings import Step


class Working:
    def __init__(self) -> None:
        self._steps: dict[Line, list[Step]] = {}

    def used(self, line: Line, why: str, rule: str = "") -> None:
        self._add(Step(line, True, why, rule))

    def set_aside(self, line: Line, why: str, rule: str = "") -> None:
        self._add(Step(line, False, why, rule))

    def _add(self, step: Step) -> None:
        steps = self._steps.setdefault(step.line, [])
        if step not in steps:
            steps.append(step)

    def steps(self, lines: Iterable[Line]) -> tuple[Step, ...]:
        return tuple(step for line in lines for step in self._steps.get(line, ()))
