"""How often each path finds the right paper, beside BM25, and how long it takes.

python benchmarks/finding.py --documents 5000 50000 [--seed N] [--gap 40] [--log FILE] [--route-only]
"""

import argparse
import os
import re
import sqlite3
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from finder_archive import Query, build
from finder_wordings import WORDINGS

from tollcheck.finder import log
from tollcheck.finder.archive import opened
from tollcheck.finder.offers import PATHS
from tollcheck.finder.search import Finder, Models

Search = Callable[[str], list[str]]


class Clock:
    """Wall and CPU seconds of each kind of work, as medians."""

    def __init__(self) -> None:
        self.laps: dict[str, list[tuple[float, float]]] = defaultdict(list)

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        wall, cpu = time.perf_counter(), time.process_time()
        yield
        self.laps[name].append((time.perf_counter() - wall, time.process_time() - cpu))

    def median(self, name: str) -> list[float]:
        return [statistics.median(each) for each in zip(*self.laps[name], strict=True)]


def bm25(folder: Path) -> Search:
    """SQLite's BM25 over whole files, stemmed, for any of the query's words."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE papers USING fts5 (file UNINDEXED, text, tokenize = porter)")
    papers = [(path.relative_to(folder).as_posix(), path.read_text("utf-8")) for path in sorted(folder.rglob("*.txt"))]
    db.executemany("INSERT INTO papers VALUES (?, ?)", papers)

    def search(query: str) -> list[str]:
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        return [file for (file,) in db.execute("SELECT file FROM papers(?) ORDER BY rank LIMIT 10", (match,))]

    return search


def score(name: str, search: Search, queries: list[Query], clock: Clock) -> None:
    """Print one row of the table."""
    counts, missed = Counter(), Counter()
    for query in queries:
        group = query.group if query.answer else f"absent {query.kind}"
        with clock.timing(f"{name}, query, {group}"):
            files = search(query.text)
        counts[group, "first"] += files[:1] == [query.answer]
        counts[group, "top 3"] += query.answer in files[:3]
        counts[group, "silent"] += not files
        missed[query.kind] += query.group == "references" and query.answer not in files[:3]
    cells = [counts[group, what] for group in ("references", "questions") for what in ("first", "top 3", "silent")]
    cells += [counts["absent reference", "silent"], counts["absent question", "silent"]]
    print(f"| {name} | {' | '.join(map(str, cells))} |   references missed: {dict(+missed)}", flush=True)


def measure(scratch: Path, count: int, options: argparse.Namespace, log_to: Path | None) -> Clock:
    folder, models, clock = scratch / str(count), Models(), Clock()
    queries = build(folder, options.seed, WORDINGS[options.wordings], count, options.gap)
    print(f"\n{count} documents, seed {options.seed}, {options.wordings} wordings, one number in {options.gap} used")
    print("| path | 100 references: first, top 3, silent | 100 questions: the same | silent on 10 + 10 absent |")
    with clock.timing("index, marks and words"), opened(folder):
        pass
    with opened(folder) as archive:
        with clock.timing("update, no change"):
            archive.update()
        finder = Finder(archive, models)
        if not options.route_only:
            _ = models.reranker
            with clock.timing("index, vectors"):
                finder.offers("weight", "embedding")

        def files(path: str, query: str) -> list[str]:
            return [offer.line.file for offer in finder.offers(query, path)]

        score("BM25", bm25(folder), queries, clock)
        for path in PATHS[: 1 if options.route_only else None]:
            score(path, partial(files, path), queries, clock)
        for query in queries if log_to else ():
            log.record(log_to, finder.answer(query.text, every_path=True))
    return clock


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=7, help="1 and 2 were tuned on")
    parser.add_argument("--wordings", choices=WORDINGS, default="held-out")
    parser.add_argument("--documents", type=int, nargs="+", default=[5000])
    parser.add_argument("--gap", type=int, default=40, help="each series uses one number in so many; at least 2")
    parser.add_argument("--log", type=Path, help="log the queries of the first archive here, for a grade")
    parser.add_argument("--route-only", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TOLLCHECK_CACHE"] = scratch
        logs = [options.log] + [None] * len(options.documents)
        runs = [measure(Path(scratch), count, options, to) for count, to in zip(options.documents, logs, strict=False)]
    print(f"\n| seconds, wall and CPU | {' | '.join(map(str, options.documents))} | growth of CPU time |")
    for name in (each for each in runs[0].laps if "absent" not in each):
        times = [run.median(name) for run in runs]
        cells = " | ".join(f"{wall:.4f}, {cpu:.4f}" for wall, cpu in times)
        print(f"| {name} | {cells} | {times[-1][1] / times[0][1]:.1f} |")


if __name__ == "__main__":
    main()
