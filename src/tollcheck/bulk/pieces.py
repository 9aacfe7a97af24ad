"""The tasks that workers run, and the little that comes back of each statement."""

import pickle
from collections.abc import Iterable, Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from tollcheck.bulk.spool import Fetch, Spool
from tollcheck.core.errors import InputError
from tollcheck.core.quantities import exact
from tollcheck.core.results import Reconciliation
from tollcheck.months import Month, Review, account_of
from tollcheck.months.account import Account
from tollcheck.pipeline import Loader, with_candidates
from tollcheck.report import layout_of
from tollcheck.report.gate import check_before_publishing
from tollcheck.report.layout import Section, Tally, tally_of
from tollcheck.rules.periods import Outline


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
    layout, review = layout_of(format_), Review()
    with exact():
        months = [Month(loader(), review) for loader in loaders]
        result = Reconciliation(tuple(Account(months, review).close()), ())
        if layout.shows_candidates:
            result = with_candidates(result, months, None)
        check_before_publishing(result)
        return [
            Piece(
                month.outline,
                month.processor,
                statement.file,
                month.is_named,
                month.bears_on_others,
                tally_of(statement),
                pickle.dumps(layout.section(statement)),
            )
            for month, statement in zip(months, result.statements, strict=True)
        ]
