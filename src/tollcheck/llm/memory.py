"""What all of a user's processes share: the replies already paid for, and the count of today's calls."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.disk.homes import cache_folder
from tollcheck.llm.calls import Call

_TABLES = """
CREATE TABLE IF NOT EXISTS replies (digest TEXT PRIMARY KEY, call BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS days (day TEXT PRIMARY KEY, calls INTEGER NOT NULL);
"""


def recall(digest: str) -> Call | None:
    with _database() as database:
        row = database.execute("SELECT call FROM replies WHERE digest = ?", (digest,)).fetchone()
    return msgspec.json.decode(row[0], type=Call) if row else None


def remember(digest: str, call: Call) -> None:
    with _database() as database:
        database.execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", (digest, msgspec.json.encode(call)))


def take_one_call(cap: int) -> bool:
    """Count a call against today, in UTC, if the cap leaves room. One statement, so two processes cannot both win."""
    day = datetime.now(UTC).date().isoformat()
    with _database() as database:
        database.execute("INSERT OR IGNORE INTO days VALUES (?, 0)", (day,))
        return (
            database.execute("UPDATE days SET calls = calls + 1 WHERE day = ? AND calls < ?", (day, cap)).rowcount > 0
        )


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    path = cache_folder() / "calls-1.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():  # Closing any handle on the file would drop the locks that other threads hold.
            path.touch(0o600)
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
            database.executescript(_TABLES)
            yield database
    except (OSError, sqlite3.Error) as error:
        cause = f"the count of today's calls cannot be kept: {error}"
        raise InputError(str(path), cause, "Delete this file, or make its folder writable.") from None
