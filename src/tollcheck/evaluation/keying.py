"""A test set from a user's own work: the board's periods, and a key from those that have been reviewed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tollcheck.core.errors import InputError, TollcheckError
from tollcheck.core.identifiers import identity
from tollcheck.disk.writing import check_is_new, write_new_folder
from tollcheck.evaluation.answers import KEY_FILE, Key, answer_of, as_lines
from tollcheck.report.wording import counted
from tollcheck.store.desk import Desk, Period

_LONGEST_NAME = 40


@dataclass(frozen=True)
class Keyed:
    """`unkeyed` says of each other period why it has no key."""

    keys: list[Key]
    unkeyed: list[str]


def write_test_set(desk: Desk, folder: Path) -> Keyed:
    """Periods with no key are copied too, since their neighbours may borrow their notes or carry their stock."""
    check_is_new(folder)
    accounts, left_out = _told_apart(desk.accounts())
    periods = [period for account in accounts for period in account]
    keys = [_key(period) for period in periods if not _still_to_do(period)]
    unkeyed = [f"{_name(period)}: {why}" for period in periods if (why := _still_to_do(period))]
    unkeyed += [*left_out, *_unreadable(desk)]
    if not keys:
        remedy = "\n".join(["Settle a period's holds and mark its findings on the board.", *unkeyed])
        raise InputError(str(desk.store.path), "no period here has been reviewed", remedy)
    write_new_folder(folder, {**_files(desk, accounts), KEY_FILE: as_lines(keys)})
    return Keyed(keys, unkeyed)


def _still_to_do(period: Period) -> str:
    if period.holds:
        return f"{counted(len(period.holds), 'note')} still held"
    if period.reopened:
        return f"{counted(len(period.reopened), 'decision')} reopened"
    if period.open_findings and not any(period.in_force(each.subject) for each in period.docket.history):
        return "it has findings, and nobody has decided anything in it"
    return ""


def _key(period: Period) -> Key:
    """Where nobody gave a figure, the key is the reader's own answer. The shape keeps those apart in a score."""
    statement = period.statement
    is_decided = any(each.decided for batch in statement.batches for each in batch.movements)
    answer = msgspec.structs.asdict(answer_of(statement))
    return Key(**answer, shape="decided" if is_decided else "as-read", processor=statement.processor)


def _name(period: Period) -> str:
    return " of ".join(filter(None, (period.statement.statement_id, period.statement.processor)))


def _told_apart(accounts: Sequence[Sequence[Period]]) -> tuple[list[list[Period]], list[str]]:
    """A key names a statement by its id and its processor, so only the first that has both can be in the set."""
    first: dict[str, Period] = {}
    kept = [[each for each in own if first.setdefault(identity(_name(each)), each) is each] for own in accounts]
    others = (each for own in accounts for each in own if first[identity(_name(each))] is not each)
    why = "another period has this id; name their processors in their contracts"
    return [own for own in kept if own], [f"{_name(each)}: {why}" for each in others]


def _unreadable(desk: Desk) -> Iterator[str]:
    for version, period in desk.overview():
        if isinstance(period, TollcheckError):
            yield f"{version.statement_id}: it cannot be read"


def _files(desk: Desk, accounts: Sequence[Sequence[Period]]) -> dict[str, bytes]:
    """A folder for each processor. A packet whose contract is not that of the others there gets a folder in it."""
    files: dict[str, bytes] = {}
    for number, account in enumerate(accounts, 1):
        words = re.findall(r"\w+", account[0].statement.processor[:_LONGEST_NAME].casefold())
        home = "-".join([str(number), *words])
        for period in account:
            own = desk.store.bundle(period.version).files
            fits = all(files.get(f"{home}/{name}", data) == data for name, data in own.items())
            place = home if fits else f"{home}/period-{period.id}"
            files |= {f"{place}/{name}": data for name, data in own.items()}
    return files
