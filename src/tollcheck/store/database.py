"""The only code that speaks SQL. Every write is one transaction, and only adds rows."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, fields, replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from typing import Any

from tollcheck.core.errors import GateError, InputError
from tollcheck.core.quantities import plain
from tollcheck.store.bundles import Bundle
from tollcheck.store.decisions import About, Action, Conflict, Decision, Subject
from tollcheck.store.schema import migrate
from tollcheck.store.versions import UPLOAD, Heading, Version, continued

__all__ = ["Store", "Version", "release"]

_SECONDS_TO_WAIT = 60
_VERSIONS = "SELECT versions.*, statement_id FROM versions JOIN periods ON periods.id = period_id"
_LATEST = f"{_VERSIONS} WHERE versions.id IN (SELECT max(id) FROM versions GROUP BY period_id)"
_WITHDRAWN = """
    SELECT * FROM decisions AS own WHERE action = 'withdraw'
    AND version = (SELECT max(number) FROM versions WHERE period_id = own.period_id)
    AND NOT EXISTS (
        SELECT 1 FROM decisions WHERE period_id = own.period_id AND subject = own.subject AND follows = own.id)"""


class Store:
    """It holds no connection between calls, so any thread or process may use it."""

    def __init__(self, path: Path, *, may_create: bool = False) -> None:
        self.path = path
        if not may_create and not path.exists():
            raise InputError(str(path), "there is no such database", "Name the file that `tollcheck serve` made.")
        self._uri = f"{path.absolute().as_uri()}?mode={'rwc' if may_create else 'rw'}"
        with self._open() as connection:
            migrate(connection, str(path), may_create)

    @contextmanager
    def _open(self, *, to_write: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            connection = sqlite3.connect(self._uri, _SECONDS_TO_WAIT, isolation_level=None, uri=True)
            with closing(connection), connection:
                connection.row_factory = sqlite3.Row
                if to_write:
                    connection.execute("PRAGMA foreign_keys = ON")
                    connection.execute("BEGIN IMMEDIATE")
                yield connection
        except sqlite3.Error as error:
            remedy = "Check that it is tollcheck's, and that its folder exists, can be written and has room."
            raise InputError(str(self.path), f"the database cannot be used: {error}", remedy) from error

    def _rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._open() as connection:
            return connection.execute(query, values).fetchall()

    def periods(self) -> list[Version]:
        """The latest version of each that is not withdrawn."""
        query = f"{_LATEST} AND period_id NOT IN (SELECT period_id FROM ({_WITHDRAWN})) ORDER BY period_id"
        return [Version(**row) for row in self._rows(query)]

    def withdrawn(self) -> dict[int, tuple[Version, Decision]]:
        """By the period's id. New files bring a period back, as an undo does."""
        found = ((row["period_id"], _decision(row)) for row in self._rows(_WITHDRAWN))
        return {period_id: (self.versions(period_id)[-1], decision) for period_id, decision in found}

    def versions(self, period_id: int) -> list[Version]:
        return [Version(**row) for row in self._rows(f"{_VERSIONS} WHERE period_id = ? ORDER BY number", period_id)]

    def files(self, version: Version) -> dict[str, str]:
        """Each file's hash, by its name."""
        with self._open() as connection:
            return _files(connection, version.id)

    def original(self, name: str, digest: str) -> bytes:
        rows = self._rows("SELECT data FROM originals WHERE sha256 = ?", digest)
        if not rows or sha256(data := bytes(rows[0]["data"])).hexdigest() != digest:
            raise GateError(f"{name}: the copy in {self.path} is not the file that was added. Restore a backup of it.")
        return data

    def bundle(self, version: Version) -> Bundle:
        return Bundle(version.entry, {name: self.original(name, each) for name, each in self.files(version).items()})

    def add(self, heading: Heading, bundle: Bundle, period_id: int | None = None) -> Version:
        """The period's latest version: a new one, unless these files are that one, or are what their path last held.

        So a folder that has not changed does not undo what was added on the board since.
        """
        digests = bundle.digests()
        with self._open(to_write=True) as connection:
            run = connection.execute
            period_id = period_id or _period_for(connection, heading)
            known = run("SELECT id, origin FROM versions WHERE period_id = ? ORDER BY id", (period_id,)).fetchall()
            from_there = [row for row in known if row["origin"] == heading.origin != UPLOAD]
            if all(_files(connection, row["id"]) != digests for row in (*known[-1:], *from_there[-1:])):
                values = {name: each for name, each in asdict(heading).items() if name != "statement_id"}
                values |= {"period_id": period_id, "number": len(known) + 1, "entry": bundle.entry, "at": _now()}
                version_id = _insert(connection, "versions", values)
                for name, digest in digests.items():
                    run("INSERT OR IGNORE INTO originals VALUES (?, ?)", (digest, bundle.files[name]))
                    run("INSERT INTO files VALUES (?, ?, ?)", (version_id, name, digest))
        return self.versions(period_id)[-1]

    def decisions(self, period_id: int) -> list[Decision]:
        return [
            _decision(row) for row in self._rows("SELECT * FROM decisions WHERE period_id = ? ORDER BY id", period_id)
        ]

    def last_decisions(self) -> dict[int, int]:
        """The id of each period's last decision."""
        return {row[0]: row[1] for row in self._rows("SELECT period_id, max(id) FROM decisions GROUP BY period_id")}

    def append(self, period_id: int, *decisions: Decision) -> list[Decision]:
        """All or none. One that is sent twice is recorded once. Raises Conflict if another came first."""
        with self._open(to_write=True) as connection:
            return [_append(connection, period_id, each) for each in decisions]


def _append(connection: sqlite3.Connection, period_id: int, decision: Decision) -> Decision:
    query = "SELECT * FROM decisions WHERE period_id = ? AND subject = ? ORDER BY id DESC LIMIT 1"
    row = connection.execute(query, (period_id, decision.subject.key)).fetchone()
    last = _decision(row) if row else None
    if last and last == decision:
        return last
    if decision.follows != (last.id if last else 0):
        raise Conflict("This was decided in another window while you had it open. Yours was not recorded.")
    decision = replace(decision, at=_now(), tollcheck=release())
    values = asdict(decision) | asdict(decision.subject)
    values |= {"id": None, "period_id": period_id, "subject": decision.subject.key}
    values["quantity"] = None if decision.quantity is None else plain(decision.quantity)
    return replace(decision, id=_insert(connection, "decisions", values))


def _period_for(connection: sqlite3.Connection, heading: Heading) -> int:
    rows = connection.execute(f"{_LATEST} AND statement_id = ? ORDER BY period_id", (heading.statement_id,))
    known = continued(heading, [Version(**row) for row in rows])
    return known.period_id if known else _insert(connection, "periods", {"statement_id": heading.statement_id})


def _insert(connection: sqlite3.Connection, table: str, values: Mapping[str, object]) -> int:
    query = f"INSERT INTO {table} ({', '.join(values)}) VALUES (:{', :'.join(values)})"
    return connection.execute(query, values).lastrowid or 0


def _files(connection: sqlite3.Connection, version_id: int) -> dict[str, str]:
    return dict(connection.execute("SELECT name, sha256 FROM files WHERE version_id = ? ORDER BY name", (version_id,)))


def _decision(row: sqlite3.Row) -> Decision:
    typed: dict[str, Any] = {
        "subject": Subject(About(row["about"]), row["batch_id"], row["ref"], row["kind"]),
        "action": Action(row["action"]),
        "quantity": None if row["quantity"] is None else Decimal(row["quantity"]),
    }
    return Decision(**{each.name: typed.get(each.name, row[each.name]) for each in fields(Decision)})


@cache
def release() -> str:
    return metadata.version("tollcheck")


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
