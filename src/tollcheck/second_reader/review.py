"""The second reader's place in the pipeline."""

from collections.abc import Sequence

from msgspec.structs import replace

from tollcheck.core.proposals import Proposal
from tollcheck.core.records import Alias, Booking, Paperwork
from tollcheck.core.results import Batch, Decided, Movement, Reconciliation
from tollcheck.llm import Asker
from tollcheck.months import Review
from tollcheck.second_reader.proposing import as_decision, propose


class SecondReader(Review):
    """Asks about each held note that `people` have not decided. A proposal counts only if the model is `trusted`."""

    def __init__(self, asker: Asker, model: str, trusted: bool, people: Review | None = None) -> None:
        self._asker, self._model, self._trusted, self._people = asker, model, trusted, people or Review()
        self.proposals: dict[tuple[Booking, ...], Proposal] = {}

    def links(self, paperwork: Paperwork) -> Sequence[Alias]:
        return self._people.links(paperwork)

    def decide(self, paperwork: Paperwork, batch_id: str, movement: Movement) -> Decided | None:
        decided = self._people.decide(paperwork, batch_id, movement)
        if decided or not movement.held or not movement.note:
            return decided
        proposal = propose(self._asker, self._model, paperwork, movement, movement.note)
        self.proposals[movement.bookings] = proposal
        return as_decision(proposal, f"model {self._model}") if self._trusted and not proposal.why else None

    def with_proposals(self, result: Reconciliation) -> Reconciliation:
        """The result of the run that this review took part in, with each proposal beside its movement."""

        def shown(batch: Batch) -> Batch:
            movements = (replace(each, proposal=self.proposals.get(each.bookings)) for each in batch.movements)
            return replace(batch, movements=tuple(movements))

        statements = (replace(each, batches=tuple(map(shown, each.batches))) for each in result.statements)
        return replace(result, statements=tuple(statements))
