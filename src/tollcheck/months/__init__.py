"""From periods that have been read to their results, with all that passes from one period to the next."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol, TypeVar

from tollcheck.core.results import StatementResult
from tollcheck.months.account import Account
from tollcheck.months.month import Month, Review, account_of
from tollcheck.rules.periods import Outline, order_of

__all__ = ["Month", "Review", "account_of", "by_account", "close_months", "in_report_order"]


class _Placed(Protocol):
    """What decides where a period stands among others. It `is_named` if its contract names the processor."""

    @property
    def account(self) -> str: ...

    @property
    def outline(self) -> Outline: ...

    @property
    def is_named(self) -> bool: ...


Placed = TypeVar("Placed", bound=_Placed)


def close_months(months: Sequence[Month], review: Review) -> tuple[StatementResult, ...]:
    accounts = by_account(months)
    results: dict[Month, StatementResult] = {}
    for own in accounts:
        results |= zip(own, Account(own, review).close(), strict=True)
    return tuple(results[month] for month in in_report_order(months, accounts))


def by_account(months: Sequence[Placed]) -> list[list[Placed]]:
    """Each processor's periods, in order of time."""
    accounts: dict[str, list[Placed]] = defaultdict(list)
    for month in months:
        accounts[month.account].append(month)
    return [[own[index] for index in order_of([month.outline for month in own])] for own in accounts.values()]


def in_report_order(months: Sequence[Placed], accounts: Sequence[Sequence[Placed]]) -> list[Placed]:
    """Statements keep their order, but those whose contract names the processor are grouped, in order of time."""
    named = [month for own in accounts for month in own if month.is_named]
    return [month for month in months if not month.is_named] + named
