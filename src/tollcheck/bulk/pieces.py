"""The tasks that workers run, and the little that comes back of each statement."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, tee, zip_longest
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from tollcheck.bulk.spool import Fetch, Spool
from tollcheck.core.errors import InputError
from tollcheck.core.quantities import exact
from tollcheck.core.results import Reconciliation, StatementResult, Status
from tollcheck.months import Month, Review, account_of
from tollcheck.months.account import Account
from tollcheck.pipeline import Loader, with_candidates
from tollcheck.report import layout_of
from tollcheck.report.gate import check_before_publishing
from tollcheck.report.layout import Section, Tally, tally_of
from tollcheck.rules.periods import Outline

Closed = tuple[Month, StatementResult]


class Piece(Struct, eq=False):
    """One statement, rendered. Its section and the observations that were added later are pickles, in `kept`."""

    outline: Outline
    processor: str
    file: str
    is_named: bool
    bears_on_others: bool
    tally: Tally
    packed: bytes
    kept: tuple[Fetch, ...] = ()

    @property
    def account(self) -> str:
        return account_of(self.processor, self.file)

    def put_away(self, spool: Spool) -> Self:
        self.kept, self.packed = (spool.keep(self.packed),), b""
        return self

    def add(self, observations: Sequence[str], spool: Spool) -> None:
        self.kept += (spool.keep(pickle.dumps(observations)),)
        self.tally = replace(self.tally, observations=self.tally.observations + len(observations))

    def section(self) -> Section:
        (before, observations, after), *added = (pickle.loads(fetch()) for fetch in self.kept)
        return before, sum(added, observations), after


def close_each(format_: str, loaders: Iterable[Loader]) -> list[Piece | InputError]:
    """Each statement as if it were its processor's only one."""
    outcomes: list[Piece | InputError] = []
    for loader in loaders:
        try:
            outcomes += close_together(format_, [loader])
        except InputError as error:
            outcomes.append(pickle.loads(pickle.dumps(error)))  # without its traceback, which holds the file
    return outcomes


def close_together(format_: str, loaders: Iterable[Loader]) -> list[Piece]:
    """One processor's periods, given in order of time."""
    with exact():
        return list(pieces_of(format_, loaders))


def pieces_of(format_: str, loaders: Iterable[Loader]) -> Iterator[Piece]:
    """It holds only a few periods at a time."""
    layout, review = layout_of(format_), Review()
    months, to_close = tee(Month(loader(), review) for loader in loaders)
    closed: Iterator[Closed] = zip(months, Account(to_close, review).close(), strict=True)
    for month, statement in _with_candidates(closed) if layout.shows_candidates else closed:
        check_before_publishing(Reconciliation((statement,), ()))
        summary = month.outline, month.processor, statement.file, month.is_named, month.bears_on_others
        yield Piece(*summary, tally_of(statement), pickle.dumps(layout.section(statement)))


def _with_candidates(closed: Iterator[Closed]) -> Iterator[Closed]:
    """A period's neighbours are looked at with it, since a note that one of them has borrowed is no candidate."""
    earlier: list[Closed] = []
    own, ahead = tee(closed)
    for (month, statement), later in zip_longest(own, islice(ahead, 1, None)):
        if statement.movements(Status.NO_NOTE):
            months, statements = zip((month, statement), *earlier, *([later] if later else []), strict=True)
            yield month, with_candidates(Reconciliation(statements, ()), months, None).statements[0]
        else:
            yield month, statement
        earlier = [(month, statement)]
