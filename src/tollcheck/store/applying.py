"""Reconcile files on disk with a database's decisions. Nothing is added to the database."""

from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

from tollcheck import pipeline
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


def reconcile_with(
    store: Store | None, loaders: Sequence[pipeline.Loader], progress: pipeline.Progress | None = None
) -> tuple[Reconciliation, list[Reviewed]]:
    review, periods = Decisions(), store.periods() if store else []
    digest_of = cache(lambda file: sha256(read_blob(Path(file)).data).hexdigest())

    def with_decisions(paperwork: Paperwork) -> ReadMonth:
        month = ReadMonth(paperwork)
        stored = stored_as(month, periods)
        return review.enter(Docket(month, store.decisions(stored.period_id) if store and stored else (), digest_of))

    result = pipeline.run(loaders, review, progress, read=with_decisions)
    return result, [Reviewed(each, review.docket_of(each)) for each in result.statements]


def read_again(period: Reviewed, periods: Sequence[Reviewed], contract: Path | None) -> Iterator[Paperwork]:
    """A period's files as they are on the disk now, and then those of its processor's other periods."""
    others = (each for each in periods if each is not period and each.statement.account == period.statement.account)
    return (load(path_of(each.docket.month), contract, Contracts()) for each in (period, *others))
