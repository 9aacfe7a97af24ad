"""The stored periods, reconciled. A version is read once; an account is counted again only when its record grows."""

from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock, RLock, Thread

from tollcheck.core.errors import GateError, InputError, TollcheckError
from tollcheck.core.quantities import exact
from tollcheck.core.records import Paperwork
from tollcheck.core.results import StatementResult
from tollcheck.months import close_months
from tollcheck.sources.notes import PageProgress
from tollcheck.store.accounts import heading_of
from tollcheck.store.bundles import Bundle, read_bundle
from tollcheck.store.cache import Readings
from tollcheck.store.database import Store
from tollcheck.store.reading import ReadMonth
from tollcheck.store.review import Decisions, Docket
from tollcheck.store.reviewed import Reviewed
from tollcheck.store.versions import Heading, Version


class Period(Reviewed):
    """`files` has the hash of each of its files, and then of its neighbours', whose notes it may borrow."""

    def __init__(self, statement: StatementResult, docket: Docket, version: Version, files: Mapping[str, str]) -> None:
        super().__init__(statement, docket)
        self.id, self.version, self.files = version.period_id, version, files


@dataclass(frozen=True, slots=True)
class _Closed:
    stamp: tuple[tuple[int, int], ...]
    periods: dict[int, Period | TollcheckError]


class Desk:
    def __init__(self, store: Store) -> None:
        self.store, self._readings = store, Readings()
        self._months: dict[int, ReadMonth | TollcheckError] = {}
        self._closed: dict[str, _Closed] = {}
        self._locks: dict[str, RLock] = defaultdict(RLock)
        self._reading_ahead, self._amending = Lock(), Lock()

    def add(
        self, bundle: Bundle, path: Path | None, progress: PageProgress | None = None, reviewer: str = ""
    ) -> Version:
        """Keep a period from a path, or else from an upload. A refusal keeps nothing."""
        month = self._read(bundle, progress)
        return self._keep(replace(heading_of(month, bundle, path), reviewer=reviewer), month, bundle)

    def amend(
        self,
        period: Version,
        change: Callable[[Bundle], Bundle],
        progress: PageProgress | None,
        reviewer: str = "",
        why: str = "",
    ) -> Version:
        """Keep a new version of a period, made from its latest. Two uploads at once each build on the other."""
        with self._amending:
            latest = self.store.versions(period.period_id)[-1]
            bundle = change(self.store.bundle(latest))
            month = self._read(bundle, progress)
            heading = replace(heading_of(month, bundle, None), reviewer=reviewer, why=why)
            if not (month.processor or latest.processor):
                heading = replace(heading, account=latest.account)
            others = (*self.store.periods(), *(each for each, _ in self.store.withdrawn().values()))
            taken = {(each.account, each.statement_id) for each in others if each.period_id != period.period_id}
            if heading.statement_id != period.statement_id or (heading.account, heading.statement_id) in taken:
                cause = f"these files are for {heading.statement_id} of {month.processor or 'no named processor'}"
                raise InputError(bundle.entry, cause, "Add them to that period, or as a new one on the first page.")
            return self._keep(heading, month, bundle, period.period_id)

    def _keep(self, heading: Heading, month: ReadMonth, bundle: Bundle, period_id: int | None = None) -> Version:
        version = self.store.add(heading, bundle, period_id)
        if self.store.files(version) == bundle.digests():
            self._months.setdefault(version.id, month)
        return version

    def _read(self, bundle: Bundle, progress: PageProgress | None = None) -> ReadMonth:
        digests = bundle.digests()
        if not (month := self._readings.get(digests)):
            with exact():
                month = ReadMonth(read_bundle(bundle, progress))
            self._readings.put(digests, month)
        return month

    def read_ahead(self) -> None:
        """Start to read every period, so that each is ready before it is asked for."""
        if self._reading_ahead.acquire(blocking=False):
            Thread(target=self._read_all, daemon=True).start()

    def _read_all(self) -> None:
        try:
            for versions in reversed(self._accounts()):
                self._account(versions)
            self._readings.forget_unused()
        finally:
            self._reading_ahead.release()

    def period(self, period_id: int) -> Period | None:
        """Raises the error that a stored period gives, if it can no longer be read."""
        for versions in self._accounts():
            if any(each.period_id == period_id for each in versions):
                found = self._account(versions)[period_id]
                if isinstance(found, TollcheckError):
                    raise found
                return found
        return None

    def overview(self) -> Iterator[tuple[Version, Period | TollcheckError | None]]:
        """Every period, without waiting for any to be read: None stands for one that is not ready."""
        for versions in self._accounts():
            ready = self._account(versions) if all(each.id in self._months for each in versions) else {}
            if not ready:
                self.read_ahead()
            yield from ((each, ready.get(each.period_id)) for each in versions)

    def accounts(self) -> list[list[Period]]:
        """Each processor's periods, in order of time."""
        found = ([each for each in self._account(own).values() if isinstance(each, Period)] for own in self._accounts())
        return [sorted(own, key=lambda each: each.statement.position) for own in found if own]

    def as_of(self, version: Version) -> Period:
        """One version of a period, with today's decisions as far as they fit it."""
        others = [each for each in self.store.periods() if each.account == version.account]
        own = [version, *(each for each in others if each.statement_id != version.statement_id)]
        with self._locks[version.account]:
            closed = self._close(sorted(own, key=lambda each: each.period_id))
        if isinstance(found := closed[version.period_id], TollcheckError):
            raise found
        return found

    def sources(self, period: Period) -> Iterator[Paperwork]:
        """The period's files read afresh from the database, and then its neighbours'."""
        others = [each for each in self.store.periods() if each.account == period.version.account]
        for version in (period.version, *(each for each in others if each.period_id != period.id)):
            yield read_bundle(self.store.bundle(version))

    def _accounts(self) -> list[list[Version]]:
        accounts: dict[str, list[Version]] = defaultdict(list)
        for version in self.store.periods():
            accounts[version.account].append(version)
        return list(accounts.values())

    def _account(self, versions: Sequence[Version]) -> dict[int, Period | TollcheckError]:
        account = versions[0].account
        with self._locks[account]:
            last = self.store.last_decisions()
            stamp = tuple((each.id, last.get(each.period_id, 0)) for each in versions)
            if account not in self._closed or self._closed[account].stamp != stamp:
                self._closed[account] = _Closed(stamp, self._close(versions))
            return self._closed[account].periods

    def _close(self, versions: Sequence[Version]) -> dict[int, Period | TollcheckError]:
        review, own_files = Decisions(), [self.store.files(each) for each in versions]
        found: dict[int, Period | TollcheckError] = {}
        entered: dict[Docket, tuple[Version, Mapping[str, str]]] = {}
        with exact():
            for version, own in zip(versions, own_files, strict=True):
                month, files = self._month(version), ChainMap(own, *own_files)
                if isinstance(month, TollcheckError):
                    found[version.period_id] = month
                else:
                    entered[Docket(month, self.store.decisions(version.period_id), files.__getitem__)] = version, files
            times_read = {docket: docket.month.times_read for docket in entered}
            for statement in close_months([review.enter(each) for each in entered], review):
                docket = review.docket_of(statement)
                found[entered[docket][0].period_id] = Period(statement, docket, *entered[docket])
        # A period that lends its neighbour a note has been read once more.
        for docket, (version, _) in entered.items():
            if docket.month.times_read > times_read[docket]:
                self._readings.put(self.store.files(version), docket.unlinked)
        return found

    def _month(self, version: Version) -> ReadMonth | TollcheckError:
        if version.id not in self._months:
            try:
                self._months[version.id] = self._read(self.store.bundle(version))
            except (GateError, InputError) as error:
                self._months[version.id] = error
        return self._months[version.id]
