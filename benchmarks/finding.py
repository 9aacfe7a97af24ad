"""How often each path finds the right paper, beside BM25, and how long it takes.

python benchmarks/finding.py --seed 2 --documents 5000 50000 [--gap 40] [--log FILE] [--route-only]
"""

import argparse
import os
import re
import sqlite3
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from finder_archive import Query, build

from tollcheck.finder import log
from tollcheck.finder.archive import opened
from tollcheck.finder.offers import PATHS
from tollcheck.finder.search import Finder, Models

Search = Callable[[str], list[str]]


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


def score(name: str, search: Search, queries: list[Query]) -> dict[str, float]:
    """Print one row of the table, and give the median time of a query in each group."""
    counts, missed, times = Counter(), Counter(), {}
    for query in queries:
        start = time.perf_counter()
        files = search(query.text)
        times.setdefault(query.group, []).append(time.perf_counter() - start)
        group = query.group if query.answer else f"absent {query.kind}"
        counts[group, "first"] += files[:1] == [query.answer]
        counts[group, "top 3"] += query.answer in files[:3]
        counts[group, "silent"] += not files
        missed[query.kind] += query.group == "references" and query.answer not in files[:3]
    cells = [counts[group, what] for group in ("references", "questions") for what in ("first", "top 3", "silent")]
    cells += [counts["absent reference", "silent"], counts["absent question", "silent"]]
    print(f"| {name} | {' | '.join(map(str, cells))} |   references missed: {dict(+missed)}", flush=True)
    return {f"{name}, query, {group}": statistics.median(times[group]) for group in ("references", "questions")}


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(scratch: Path, count: int, options: argparse.Namespace, log_to: Path | None) -> dict[str, float]:
    folder, models = scratch / str(count), Models()
    queries = build(folder, options.seed, count, options.gap)
    print(f"\n{count} documents, seed {options.seed}, one number in {options.gap} used")
    print(
        "| path | 100 references: first, top 3, silent | 100 questions: the same | silent on 10 + 10 with no answer |"
    )
    start = time.perf_counter()
    with opened(folder) as archive:
        times = {"index, marks and words": time.perf_counter() - start, "update, no change": timed(archive.update)}
        finder = Finder(archive, models)
        if not options.route_only:
            _ = models.reranker
            times["index, vectors"] = timed(lambda: finder.offers("weight", "embedding"))

        def files(path: str, query: str) -> list[str]:
            return [offer.line.file for offer in finder.offers(query, path)]

        times |= score("BM25", bm25(folder), queries)
        for path in PATHS[: 1 if options.route_only else None]:
            times |= score(path, partial(files, path), queries)
        for query in queries if log_to else ():
            log.record(log_to, finder.answer(query.text, every_path=True))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--documents", type=int, nargs="+", default=[5000])
    parser.add_argument("--gap", type=int, default=40, help="each series uses one number in so many; at least 2")
    parser.add_argument("--log", type=Path, help="log the queries of the first archive here, for a grade")
    parser.add_argument("--route-only", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TOLLCHECK_CACHE"] = scratch
        logs = [options.log] + [None] * len(options.documents)
        runs = [measure(Path(scratch), count, options, to) for count, to in zip(options.documents, logs, strict=False)]
    print(f"\n| seconds | {' | '.join(map(str, options.documents))} | growth |")
    for name, first in runs[0].items():
        print(f"| {name} | {' | '.join(f'{run[name]:.4f}' for run in runs)} | {runs[-1][name] / first:.1f} |")


if __name__ == "__main__":
    main()
