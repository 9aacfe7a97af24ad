"""One period's result beside its decisions: what is held, what was found, and where each decision stands."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from tollcheck.core.identifiers import identity
from tollcheck.core.readings import Note
from tollcheck.core.results import Batch, Movement, StatementResult, Status, Verdict
from tollcheck.store.decisions import About, Action, Decision, Standing, Subject
from tollcheck.store.review import Docket


@dataclass(frozen=True, slots=True)
class Finding:
    """A batch's verdict, a movement that differs or has no note, or a note that is not booked."""

    subject: Subject
    batch: Batch | None = None
    movement: Movement | None = None
    note: Note | None = None

    @property
    def is_tolerated(self) -> bool:
        """A difference that the contract allows is on record, and asks for nothing."""
        return self.movement is not None and self.movement.is_within_tolerance


class Reviewed:
    """It never changes, so each list is made once."""

    def __init__(self, statement: StatementResult, docket: Docket) -> None:
        self.statement, self.docket = statement, docket

    @cached_property
    def holds(self) -> list[tuple[Batch, Movement]]:
        return self.statement.movements(Status.HELD)

    @cached_property
    def findings(self) -> dict[str, Finding]:
        """By the key of their subject."""
        return {each.subject.key: each for each in self._findings()}

    def _findings(self) -> Iterator[Finding]:
        for batch in self.statement.batches:
            if batch.verdict not in (None, Verdict.WITHIN_TERMS):
                yield Finding(Subject(About.FINDING, batch.batch_id), batch)
            for each in batch.movements:
                if each.status in (Status.CITED, Status.NO_NOTE):
                    yield Finding(Subject.of(About.FINDING, batch.batch_id, each), batch, each)
        yield from (
            Finding(Subject(About.FINDING, ref=note.ref), note=note) for note in self.statement.notes_not_booked
        )

    @cached_property
    def open_findings(self) -> list[Finding]:
        return [each for each in self.findings.values() if not (each.is_tolerated or self.in_force(each.subject))]

    @cached_property
    def widest_balance(self) -> Decimal:
        return max(abs(each.balance or Decimal()) for each in self.statement.batches)

    @cached_property
    def verdicts(self) -> Counter[Verdict | None]:
        return Counter(each.verdict for each in self.statement.batches)

    @cached_property
    def without_terms(self) -> int:
        return sum(each.terms is None for each in self.statement.batches)

    @cached_property
    def queried(self) -> list[Decision]:
        return [each for each in self._standing(Standing.IN_FORCE) if each.action is Action.QUERIED]

    @cached_property
    def reopened(self) -> list[Decision]:
        """Those that want another look: not a mark on a finding that has gone, nor a decision on a booking that has."""
        return [
            each
            for each in self._standing(Standing.REOPENED)
            if (each.subject.key in self.findings if each.subject.about is About.FINDING else self.booked(each.subject))
        ]

    def _standing(self, standing: Standing) -> Iterator[Decision]:
        return (each for each in self.docket.history if self.standing(each) is standing)

    @cached_property
    def _batches(self) -> dict[str, Batch]:
        return {identity(batch.batch_id): batch for batch in self.statement.batches}

    @cached_property
    def _by_ref(self) -> dict[str, list[tuple[Batch, Movement]]]:
        found: dict[str, list[tuple[Batch, Movement]]] = {}
        for batch in self.statement.batches:
            for movement in batch.movements:
                found.setdefault(identity(movement.ref), []).append((batch, movement))
        return found

    def batch(self, batch_id: str) -> Batch | None:
        return self._batches.get(identity(batch_id))

    def booked(self, subject: Subject) -> tuple[Batch, Movement] | None:
        """The first movement that a subject names."""
        for batch, movement in self._by_ref.get(identity(subject.ref), ()):
            if identity(subject.batch_id) in ("", identity(batch.batch_id)) and subject.kind in ("", movement.kind):
                return batch, movement
        return None

    def evidence_of(self, finding: Finding) -> str:
        if finding.movement:
            return self.docket.evidence.of_movement(finding.movement)
        if finding.batch:
            return self.docket.evidence.of_verdict(finding.batch)
        return self.docket.evidence.of_paper(finding.note.lines if finding.note else ())

    def in_force(self, subject: Subject) -> Decision | None:
        decision = self.docket.latest(subject)
        return decision if decision and self.standing(decision) is Standing.IN_FORCE else None

    def standing(self, decision: Decision) -> Standing:
        if decision.action is Action.UNDO:
            return Standing.UNDOES
        if after := self._followers.get(decision.id):
            return Standing.UNDONE if after.action is Action.UNDO else Standing.REPLACED
        if decision.action is Action.WITHDRAW:
            return Standing.REPLACED
        finding = self.findings.get(decision.subject.key)
        counts = self.evidence_of(finding) == decision.evidence if finding else decision.id in self.docket.applied
        return Standing.IN_FORCE if counts else Standing.REOPENED

    @cached_property
    def _followers(self) -> dict[int, Decision]:
        return {each.follows: each for each in self.docket.history}
