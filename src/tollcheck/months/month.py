"""One period with its notes read, and the say that reviewers have in it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.readings import Note
from tollcheck.core.records import Alias, Booking, Kind, Paperwork
from tollcheck.core.results import Decided, Movement, TableSeen
from tollcheck.exports import read_exports
from tollcheck.reading import Reader
from tollcheck.rules.periods import Outline, outline_of

_ONLY = {kind: frozenset({kind}) for kind in Kind}


class Review:
    """How reviewers' decisions come in. This one has none."""

    def links(self, paperwork: Paperwork) -> Sequence[Alias]:
        """Notes that were linked to bookings of this period."""
        return ()

    def decide(self, paperwork: Paperwork, batch_id: str, movement: Movement) -> Decided | None:
        """The figure that counts in place of what the rules made of a movement."""
        return None


class Read(Struct, frozen=True):
    """`notes` is keyed by the identity of a reference. `untied` has the first line of each paper with none."""

    notes: Mapping[str, Note]
    untied: tuple[Line, ...]
    exports: tuple[TableSeen, ...]


def account_of(processor: str, file: str) -> str:
    """What one processor's periods share: its name, or failing that the folder that they lie in."""
    if name := identity(processor):
        return name
    statement = Path(file).absolute()
    return str(statement.parent.parent if statement.stem.casefold() == "statement" else statement.parent)


class Month:
    def __init__(self, paperwork: Paperwork, review: Review) -> None:
        self.paperwork = replace(paperwork, aliases=(*paperwork.aliases, *review.links(paperwork)))
        self.booked = {identity(booking.ref) for booking in paperwork.statement.bookings}
        self.read = self.read_for(())

    @property
    def processor(self) -> str:
        return self.paperwork.contract.processor or self.paperwork.statement.processor

    @property
    def account(self) -> str:
        return account_of(self.processor, self.paperwork.statement.file)

    @cached_property
    def outline(self) -> Outline:
        return outline_of(self.paperwork.statement)

    @property
    def is_named(self) -> bool:
        return bool(self.paperwork.contract.processor)

    @property
    def bears_on_others(self) -> bool:
        """Whether its contract lets figures or notes pass between this period and its neighbours."""
        options = self.paperwork.contract.options
        return options.carry_stock or options.has_cut_off

    def read_for(self, others: Iterable[Booking]) -> Read:
        """Read the notes, looking for some bookings of another period too."""
        paperwork = self.paperwork
        statement, contract = paperwork.statement, paperwork.contract
        bookings = (*statement.bookings, *others)
        kinds: dict[str, frozenset[Kind]] = {}
        for booking in bookings:
            ref, kind = identity(booking.ref), _ONLY[booking.kind]
            kinds[ref] = kinds[ref] | kind if ref in kinds else kind
        refs, batch_ids = [each.ref for each in bookings], [row.batch_id for row in statement.rows]
        principal = contract.principal or statement.principal
        reader = Reader(contract, refs, batch_ids, principal, self.processor, paperwork.aliases)
        exports = read_exports(paperwork.documents, kinds, contract, reader)
        notes, untied = reader.read(exports.documents, exports.notes, {each.file for each in paperwork.unread})
        unused = (table.header for table in exports.tables if not table.rows)
        return Read(notes, (*untied, *unused), tuple(exports.tables))
