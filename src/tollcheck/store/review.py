"""Decisions, applied to periods that have been read. One counts only while its evidence is what it saw."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property

from msgspec.structs import replace

from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.quantities import fits
from tollcheck.core.records import Paperwork
from tollcheck.core.results import Decided, Movement, StatementResult
from tollcheck.months import Review
from tollcheck.store.decisions import About, Action, Decision, Subject
from tollcheck.store.evidence import DigestOf, Evidence
from tollcheck.store.reading import ReadMonth


class Docket:
    """One period with its decisions. `applied` has the ids of the links and figures that were found to count.

    A paper with no reference counts for one booking only: `taken` has that reference, by the paper's evidence.
    """

    def __init__(self, month: ReadMonth, history: Sequence[Decision], digest_of: DigestOf) -> None:
        self.history = history
        self.evidence = Evidence(month.paperwork.contract, digest_of)
        self.applied: set[int] = set()
        self.taken: dict[str, str] = {}
        self.unlinked = month
        self._latest = {each.subject.key: each for each in history}
        self._refs = {identity(each.subject.ref) for each in history}
        self.month = self._linked(month)

    def latest(self, subject: Subject) -> Decision | None:
        return self._latest.get(subject.key) if identity(subject.ref) in self._refs else None

    @cached_property
    def loose_papers(self) -> dict[str, tuple[Line, ...]]:
        """By their evidence."""
        return {self.evidence.of_paper(lines): lines for lines in self.unlinked.loose_papers}

    def _linked(self, month: ReadMonth) -> ReadMonth:
        """A link files a note that was already read under a booked reference, so nothing is read again."""
        notes, booked = dict(month.read.notes), set(month.booked)
        for link in sorted(self._latest.values(), key=lambda each: each.id):
            ref, other = identity(link.subject.ref), identity(link.note_ref)
            is_free = ref in month.booked and ref not in notes and other in notes and other not in booked
            if link.action is Action.LINK and is_free and self.evidence.of_paper(notes[other].lines) == link.evidence:
                notes[ref] = notes.pop(other)
                booked.add(other)
                self.applied.add(link.id)
        for figure in sorted(self._latest.values(), key=lambda each: each.id):
            ref = identity(figure.subject.ref)
            if figure.action is Action.SETTLE and ref in month.booked and ref not in notes:
                self.taken.setdefault(figure.evidence, ref)
        tied = {self.loose_papers[each][0] for each in self.taken if each in self.loose_papers}
        linked = copy(month)
        linked.booked = booked
        untied = tuple(line for line in month.read.untied if line not in tied)
        linked.read = replace(month.read, notes=notes, untied=untied)
        return linked

    def decide(self, batch_id: str, movement: Movement) -> Decided | None:
        if identity(movement.ref) not in self._refs:
            return None
        decision = self.latest(Subject.of(About.FIGURE, batch_id, movement))
        if decision and (decided := self._figure(decision, movement)):
            self.applied.add(decision.id)
            return decided
        link = self.latest(Subject.of(About.LINK, batch_id, movement))
        # A note that is divided among materials keeps the rules' reading, since one figure cannot carry the division.
        if link and link.id in self.applied and movement.line and movement.noted is not None and not movement.materials:
            return Decided(movement.noted, movement.line, link.reviewer, f"linked to note {link.note_ref}: {link.why}")
        return None

    def paper_for(self, movement: Movement, evidence: str) -> tuple[Line, ...]:
        """Its note; or the loose paper with that evidence, unless another booking has taken it."""
        if movement.note:
            return movement.note.lines
        ref = identity(movement.ref)
        return self.loose_papers.get(evidence, ()) if self.taken.get(evidence, ref) == ref else ()

    def _figure(self, decision: Decision, movement: Movement) -> Decided | None:
        lines = self.paper_for(movement, decision.evidence)
        if decision.quantity is None or self.evidence.of_paper(lines) != decision.evidence:
            return None
        line = _quoted(decision, lines)
        if line is None or not fits(decision.quantity, self.month.paperwork.contract.measure.decimals):
            return None
        why = f"{decision.why}; proposed by model {decision.proposed_by}" if decision.proposed_by else decision.why
        return Decided(decision.quantity, line, decision.reviewer, why)


def _quoted(decision: Decision, lines: Iterable[Line]) -> Line | None:
    same = [line for line in lines if line.text.split() == decision.quote.split()]
    return next((line for line in same if line.place == decision.place), same[-1] if same else None)


class Decisions(Review):
    """The dockets of the periods that are closed together."""

    def __init__(self) -> None:
        self.dockets: dict[tuple[str, str], Docket] = {}

    def enter(self, docket: Docket) -> ReadMonth:
        statement = docket.month.paperwork.statement
        self.dockets[statement.file, statement.statement_id] = docket
        return docket.month

    def docket_of(self, statement: StatementResult) -> Docket:
        return self.dockets[statement.file, statement.statement_id]

    def decide(self, paperwork: Paperwork, batch_id: str, movement: Movement) -> Decided | None:
        return self.dockets[paperwork.statement.file, paperwork.statement.statement_id].decide(batch_id, movement)
