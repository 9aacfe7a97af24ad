"""Reconcile files on disk with a database's decisions. Nothing is added to the database."""

from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

from tollcheck.core.records import Paperwork
from tollcheck.core.results import Reconciliation
from tollcheck.sources.contract import Contracts
from tollcheck.sources.discovery import load
from tollcheck.sources.formats.blobs import read_blob
from tollcheck.store.accounts import path_of, stored_as
from tollcheck.store.database import Store
from tollcheck.store.reading import ReadMonth
from tollcheck.store.review import Decisions, Docket
from tollcheck.store.reviewed import Reviewed


class StoredDecisions(Decisions):
    """The review for `pipeline.run`, which must be given its `read` too. With no store, nothing is decided."""

    def __init__(self, store: Store | None) -> None:
        super().__init__()
        self._store, self._periods = store, store.periods() if store else []
        self._digest_of = cache(lambda file: sha256(read_blob(Path(file)).data).hexdigest())

    def read(self, paperwork: Paperwork) -> ReadMonth:
        month = ReadMonth(paperwork)
        stored = stored_as(month, self._periods)
        history = self._store.decisions(stored.period_id) if self._store and stored else ()
        return self.enter(Docket(month, history, self._digest_of))

    def periods_of(self, result: Reconciliation) -> list[Reviewed]:
        return [Reviewed(each, self.docket_of(each)) for each in result.statements]


def read_again(period: Reviewed, periods: Sequence[Reviewed], contract: Path | None) -> Iterator[Paperwork]:
    """A period's files as they are on the disk now, and then those of its processor's other periods."""
    others = (each for each in periods if each is not period and each.statement.account == period.statement.account)
    return (load(path_of(each.docket.month), contract, Contracts()) for each in (period, *others))
