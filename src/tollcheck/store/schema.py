"""The database's layout, as the steps that build it. A step that has been released is never changed."""

import sqlite3
from collections.abc import Sequence

from tollcheck.core.errors import InputError

APPLICATION_ID = int.from_bytes(b"toll")


def _append_only(*tables: str) -> list[str]:
    return [
        f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb} ON {table} "
        f"BEGIN SELECT RAISE(ABORT, '{table} are only ever added to'); END"
        for table in tables
        for verb in ("update", "delete")
    ]


MIGRATIONS: Sequence[Sequence[str]] = (
    (
        "CREATE TABLE originals (sha256 TEXT PRIMARY KEY, data BLOB NOT NULL)",
        "CREATE TABLE periods (id INTEGER PRIMARY KEY, statement_id TEXT NOT NULL)",
        """CREATE TABLE versions (
            id INTEGER PRIMARY KEY, period_id INTEGER NOT NULL REFERENCES periods, number INTEGER NOT NULL,
            account TEXT NOT NULL, processor TEXT NOT NULL, entry TEXT NOT NULL, statement_sha256 TEXT NOT NULL,
            origin TEXT NOT NULL, reviewer TEXT NOT NULL, why TEXT NOT NULL, at TEXT NOT NULL,
            UNIQUE (period_id, number))""",
        """CREATE TABLE files (
            version_id INTEGER NOT NULL REFERENCES versions, name TEXT NOT NULL,
            sha256 TEXT NOT NULL REFERENCES originals, PRIMARY KEY (version_id, name))""",
        """CREATE TABLE decisions (
            id INTEGER PRIMARY KEY, period_id INTEGER NOT NULL REFERENCES periods,
            about TEXT NOT NULL, batch_id TEXT NOT NULL, ref TEXT NOT NULL, kind TEXT NOT NULL,
            subject TEXT NOT NULL, follows INTEGER NOT NULL, action TEXT NOT NULL, evidence TEXT NOT NULL,
            reviewer TEXT NOT NULL, why TEXT NOT NULL, quantity TEXT, note_ref TEXT NOT NULL,
            quote TEXT NOT NULL, place TEXT NOT NULL, proposed_by TEXT NOT NULL, rules_read TEXT NOT NULL,
            version INTEGER NOT NULL, tollcheck TEXT NOT NULL, at TEXT NOT NULL,
            UNIQUE (period_id, subject, follows),
            FOREIGN KEY (period_id, version) REFERENCES versions (period_id, number))""",
        "CREATE INDEX decisions_in_order ON decisions (period_id, id)",
        *_append_only("originals", "periods", "versions", "files", "decisions"),
    ),
)


def migrate(connection: sqlite3.Connection, name: str, may_create: bool) -> None:
    """Bring a database up to date in one transaction. One that is not ours, or is newer, is not written to."""
    if _version(connection, name, may_create) == len(MIGRATIONS):
        return
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for step in MIGRATIONS[_version(connection, name, may_create) :]:
            for statement in step:
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _version(connection: sqlite3.Connection, name: str, may_create: bool) -> int:
    owner, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if owner != APPLICATION_ID and (owner or version or tables or not may_create):
        raise InputError(name, "this is not a tollcheck database", "Name the file that `tollcheck serve` made.")
    if version > len(MIGRATIONS):
        cause = f"a newer tollcheck wrote this database (schema {version}; this one knows {len(MIGRATIONS)})"
        raise InputError(name, cause, "Upgrade tollcheck. The file was not changed.")
    return int(version)
