"""What the four formats share: each statement is rendered by itself, and the sections are joined in a frame."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from msgspec import Struct

from tollcheck.core.errors import InputError
from tollcheck.core.results import Observation, StatementResult, Status, Verdict

Section = tuple[str, list[str], str]
"""The text before a statement's observations, each of them, and the text after. So more can be added later."""


class Tally(Struct, frozen=True, gc=False):
    """What one statement adds to the summary."""

    has_findings: bool
    verdicts: tuple[Verdict | None, ...]
    cited: int
    held: int
    no_note: int
    observations: int


class Rendered(Protocol):
    @property
    def tally(self) -> Tally: ...

    def section(self) -> Section: ...


class Report(Struct, frozen=True):
    """`text` is made as it is used."""

    text: Iterable[str]
    refused: Sequence[InputError]
    has_findings: bool


class Layout:
    """One format. `shows_candidates` says whether the candidates for a missing note must be looked for."""

    shows_candidates = False

    def around(self, statement: StatementResult) -> tuple[str, str]:
        """A statement's text before its observations, and after them."""
        raise NotImplementedError

    def observation(self, observation: Observation) -> str:
        raise NotImplementedError

    def listed(self, observations: Sequence[str]) -> str:
        raise NotImplementedError

    def framed(self, statements: Sequence[Rendered], refused: Sequence[InputError]) -> Iterator[str]:
        return map(self.whole, statements)

    def section(self, statement: StatementResult) -> Section:
        before, after = self.around(statement)
        return before, [self.observation(each) for each in statement.observations], after

    def whole(self, statement: Rendered) -> str:
        before, observations, after = statement.section()
        return f"{before}{self.listed(observations)}{after}"

    def report(self, statements: Sequence[Rendered], refused: Sequence[InputError]) -> Report:
        return Report(self.framed(statements, refused), refused, any(each.tally.has_findings for each in statements))


def tally_of(statement: StatementResult) -> Tally:
    statuses = [each.status for batch in statement.batches for each in batch.movements]
    return Tally(
        statement.has_findings,
        tuple(batch.verdict for batch in statement.batches),
        statuses.count(Status.CITED),
        statuses.count(Status.HELD),
        statuses.count(Status.NO_NOTE),
        len(statement.observations),
    )
