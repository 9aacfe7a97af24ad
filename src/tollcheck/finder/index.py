"""The passages of a folder in SQLite, with their marks, words and vectors. All of it can be made again."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from tollcheck.core.places import Document, Line
from tollcheck.finder.marks import Mark, Sort
from tollcheck.finder.passages import Passage, passages_of

FORMAT = 2
"""Raise it with any change to the tables, to passages or to marks. An index of another format is not opened."""

_TABLES = """
CREATE TABLE IF NOT EXISTS files (name BLOB PRIMARY KEY, stamp TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, file BLOB, position INT, lines BLOB, gist BLOB);
CREATE INDEX IF NOT EXISTS passages_by_file ON passages (file);
CREATE TABLE IF NOT EXISTS marks (
    passage INT, line INT, is_own INT, sort INT, written TEXT, digits TEXT, series TEXT,
    number TEXT, backwards TEXT, look TEXT);
CREATE INDEX IF NOT EXISTS marks_by_passage ON marks (passage);
CREATE INDEX IF NOT EXISTS marks_by_number ON marks (sort, number);
CREATE INDEX IF NOT EXISTS marks_by_ending ON marks (sort, backwards);
CREATE INDEX IF NOT EXISTS marks_by_look ON marks (look) WHERE sort = 0;
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (text, tokenize = 'porter unicode61 remove_diacritics 2');
CREATE TABLE IF NOT EXISTS vectors (model TEXT, gist BLOB, vector BLOB, PRIMARY KEY (model, gist));
"""


class Seen(NamedTuple):
    """A mark in a passage. `line` is the position of its line there."""

    passage: int
    line: int
    is_own: bool
    mark: Mark


def _stored(name: str) -> bytes:
    """A file's name need not be valid Unicode."""
    return name.encode("utf-8", "surrogatepass")


def _name(stored: bytes) -> str:
    return stored.decode("utf-8", "surrogatepass")


class Index:
    def __init__(self, database: str = ":memory:") -> None:
        self._db = sqlite3.connect(database, timeout=120, check_same_thread=False)
        try:
            self._db.executescript(_TABLES)
        except sqlite3.Error:
            self._db.close()
            raise

    def close(self) -> None:
        self._db.close()

    def commit(self) -> None:
        self._db.commit()

    def stamps(self) -> dict[str, str]:
        return {_name(name): stamp for name, stamp in self._db.execute("SELECT name, stamp FROM files")}

    def put(self, file: str, stamp: str, documents: Iterable[Document]) -> None:
        self.remove(file)
        self._db.execute("INSERT INTO files VALUES (?, ?)", (_stored(file), stamp))
        for position, passage in enumerate(each for document in documents for each in passages_of(document)):
            self.put_marks(self._add(file, position, passage), passage)

    def _add(self, file: str, position: int, passage: Passage) -> int:
        lines = msgspec.msgpack.encode([replace(line, file="") for line in passage.lines])
        row = (_stored(file), position, lines, hashlib.sha256(passage.gist.encode()).digest()[:16])
        id_ = self._db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
        self._db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (id_, f"{passage.caption}\n{passage.text}"))
        return id_ or 0

    def put_marks(self, id_: int, passage: Passage) -> None:
        own = passage.own_code
        self._db.executemany(
            "INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (id_, at, m is own, m.sort, m.written, m.digits, m.series, m.number, m.digits[::-1], m.look)
                for at, m in passage.marks
            ],
        )

    def remove(self, file: str) -> None:
        if self._db.execute("DELETE FROM files WHERE name = ?", (_stored(file),)).rowcount:
            ids = self._db.execute("SELECT id FROM passages WHERE file = ?", (_stored(file),)).fetchall()
            self._db.executemany("DELETE FROM marks WHERE passage = ?", ids)
            self._db.executemany("DELETE FROM words WHERE rowid = ?", ids)
            self._db.executemany("DELETE FROM passages WHERE id = ?", ids)

    def passage(self, id_: int) -> Passage:
        file, lines = self._db.execute("SELECT file, lines FROM passages WHERE id = ?", (id_,)).fetchone()
        return Passage(
            tuple(replace(line, file=_name(file)) for line in msgspec.msgpack.decode(lines, type=list[Line]))
        )

    def place(self, id_: int) -> tuple[bytes, int]:
        """What breaks a tie, so that the order in which files were indexed never does."""
        file, position = self._db.execute("SELECT file, position FROM passages WHERE id = ?", (id_,)).fetchone()
        return file, position

    def numbered(self, sort: Sort, numbers: Iterable[str]) -> list[Seen]:
        listed = msgspec.json.encode(sorted(numbers)).decode()
        return self._seen("sort = ? AND number IN (SELECT value FROM json_each(?))", int(sort), listed)

    def looking_like(self, code: Mark) -> list[Seen]:
        return self._seen("sort = 0 AND look = ?", code.look)

    def ending_with(self, digits: str) -> list[Seen]:
        """A colon sorts just after the digits."""
        return self._seen("sort = 0 AND backwards > ? AND backwards < ?", digits[::-1], f"{digits[::-1]}:")

    def starting_with(self, number: str) -> list[Seen]:
        return self._seen("sort = 0 AND number > ? AND number < ?", number, f"{number}:")

    def few_with(self, mark: Mark, most: int) -> list[Seen]:
        """Where a weight or a code stands; or nothing, at no greater cost, if that is in more than `most` places."""
        if mark.sort is Sort.CODE:
            seen = self._seen("sort = 0 AND look = ? LIMIT ?", mark.look, most + 1)
        else:
            seen = self._seen("sort IN (0, 1) AND number = ? LIMIT ?", mark.number, most + 1)
        return seen if len(seen) <= most else []

    def _seen(self, where: str, *values: object) -> list[Seen]:
        query = f"SELECT passage, line, is_own, sort, written, digits, series FROM marks WHERE {where}"
        return [
            Seen(passage, line, bool(is_own), Mark(Sort(sort), *mark))
            for passage, line, is_own, sort, *mark in self._db.execute(query, values)
        ]

    def with_words(self, words: Sequence[str]) -> dict[int, float]:
        """The passages that have every word in some form, each with its BM25 score."""
        match = " ".join('"' + word.replace('"', '""') + '"' for word in words)
        return dict(self._db.execute("SELECT rowid, -rank FROM words WHERE words MATCH ?", (match,)))

    def without_vector(self, model: str) -> list[tuple[bytes, int]]:
        """Each gist that the model has not read, with a passage that has it."""
        query = """SELECT gist, min(id) FROM passages p
                   WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE model = ? AND gist = p.gist) GROUP BY gist"""
        return self._db.execute(query, (model,)).fetchall()

    def put_vectors(self, model: str, vectors: Iterable[tuple[bytes, bytes]]) -> None:
        self._db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", [(model, *each) for each in vectors])

    def drop_unused_vectors(self) -> None:
        self._db.execute("DELETE FROM vectors WHERE gist NOT IN (SELECT gist FROM passages)")

    def vectors(self, model: str) -> Iterator[tuple[int, bytes]]:
        query = """SELECT id, vector FROM passages p CROSS JOIN vectors v ON v.model = ? AND v.gist = p.gist
                   ORDER BY file, position"""
        return self._db.execute(query, (model,))
