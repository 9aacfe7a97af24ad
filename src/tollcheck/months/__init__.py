"""From periods that have been read to their results, with all that passes from one period to the next."""

from collections import defaultdict
from collections.abc import Sequence

from tollcheck.core.results import StatementResult
from tollcheck.months.account import Account
from tollcheck.months.month import Month, Review
from tollcheck.rules.periods import order_of

__all__ = ["Month", "Review", "close_months"]


def close_months(months: Sequence[Month], review: Review) -> tuple[StatementResult, ...]:
    """Statements keep their order, but those whose contract names the processor are grouped, in order of time."""
    accounts: dict[str, list[Month]] = defaultdict(list)
    for month in months:
        accounts[month.account].append(month)
    results: dict[Month, StatementResult] = {}
    for own in accounts.values():
        ordered = [own[index] for index in order_of([month.paperwork.statement for month in own])]
        results |= dict(zip(ordered, Account(ordered, review).close(), strict=True))
    unnamed = [month for month in months if not month.paperwork.contract.processor]
    return tuple(
        results[month] for month in (*unnamed, *(each for each in results if each.paperwork.contract.processor))
    )
