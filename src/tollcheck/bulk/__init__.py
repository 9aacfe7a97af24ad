"""Many statements at once: workers reconcile, check and render them, and this process puts the pieces in order.

Each statement is first closed as if it were its processor's only one. That is final, but for two things.
References that an earlier period booked too only add observations, which are put in here. Where stock is carried
or there is a cut-off, figures can change, so that processor's periods are closed again together, as one task.
"""

from collections.abc import Iterable, Sequence
from functools import partial

from tollcheck.bulk.dispatch import Dispatch
from tollcheck.bulk.pieces import Piece, close_each, close_together, pieces_of
from tollcheck.bulk.spool import Spool
from tollcheck.core.errors import InputError
from tollcheck.months import by_account, in_report_order
from tollcheck.pipeline import Loader, Progress
from tollcheck.report import layout_of
from tollcheck.report.layout import Report
from tollcheck.rules.periods import FirstBookings

MOST_PERIODS_A_TASK = 300


def reconcile(
    dispatch: Dispatch, tasks: Sequence[Sequence[int]], format_: str, spool: Spool, progress: Progress
) -> Report:
    """Every statement has passed the gate when this returns. The report's text is read from the spool as it is used."""
    indices, refused = _closed_alone(dispatch, tasks, format_, spool, progress)
    accounts = by_account(list(indices))
    linked = [account for account in accounts if len(account) > 1 and any(each.bears_on_others for each in account)]
    final = _closed_together(dispatch, [[indices[piece] for piece in each] for each in linked], format_, spool)
    for account in accounts:
        if indices[account[0]] not in final:
            _add_booked_earlier(account, format_, spool)
    ordered = [final.get(indices[piece], piece) for piece in in_report_order(list(indices), accounts)]
    return layout_of(format_).report(ordered, refused)


def _closed_alone(
    dispatch: Dispatch, tasks: Sequence[Sequence[int]], format_: str, spool: Spool, progress: Progress
) -> tuple[dict[Piece, int], list[InputError]]:
    """The pieces, each with the index of its loader, and the refusals; both in the loaders' order."""
    done: dict[int, Piece | InputError] = {}
    count = sum(map(len, tasks))
    for task, outcomes in dispatch.each(partial(close_each, format_), tasks):
        for index, outcome in zip(task, outcomes, strict=True):
            done[index] = outcome.put_away(spool) if isinstance(outcome, Piece) else outcome
        progress(len(done), count)
    ordered = sorted(done.items())
    pieces = {each: index for index, each in ordered if isinstance(each, Piece)}
    return pieces, [each for _, each in ordered if isinstance(each, InputError)]


def _closed_together(
    dispatch: Dispatch, accounts: Sequence[Sequence[int]], format_: str, spool: Spool
) -> dict[int, Piece]:
    """A worker gives back all its text at once, so a very long account is closed here, straight into the spool."""

    def into_spool(loaders: Iterable[Loader]) -> list[Piece]:
        return [piece.put_away(spool) for piece in pieces_of(format_, loaders)]

    final: dict[int, Piece] = {}
    tasks = [account for account in accounts if len(account) <= MOST_PERIODS_A_TASK]
    for task, pieces in dispatch.each(partial(close_together, format_), tasks):
        final |= {index: piece.put_away(spool) for index, piece in zip(task, pieces, strict=True)}
    for account in accounts:
        if len(account) > MOST_PERIODS_A_TASK:
            final |= zip(account, dispatch.here(into_spool, account), strict=True)
    return final


def _add_booked_earlier(account: Sequence[Piece], format_: str, spool: Spool) -> None:
    first, shown = FirstBookings(), layout_of(format_).observation
    for piece in account:
        if observations := first.enter(piece.outline):
            piece.add([shown(each) for each in observations], spool)
