"""The `reconcile` command: which way a run goes, and how it ends."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tollcheck.cli.models import run_with_model, second_reader_options
from tollcheck.cli.progress import Progress
from tollcheck.cli.shared import PATH, contract_option, decisions_option, format_option, publish, scans, tell_reopened

if TYPE_CHECKING:
    from tollcheck.core.results import Reconciliation
    from tollcheck.pipeline import Loader
    from tollcheck.report.layout import Report
    from tollcheck.workers import Workers

_MOST_TASKS_IN_ONE_PROCESS = 2


@click.command()
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@contract_option
@click.option("--statement", type=PATH, metavar="FILE", help="A statement outside a period folder.")
@click.option("--movements", type=PATH, metavar="FILE", help="Its movement detail, if that is a separate file.")
@click.option("--notes", type=PATH, metavar="PATH", help="Its notes: a file or a folder.")
@click.option("--archive", type=PATH, metavar="DIR", help="Look for missing notes in this folder too.")
@format_option
@click.option("--strict", is_flag=True, help="Exit with 1 if anything was found or held.")
@click.option("--cluster", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@decisions_option
@second_reader_options
def reconcile(
    paths: tuple[Path, ...],
    contract: Path | None,
    statement: Path | None,
    movements: Path | None,
    notes: Path | None,
    archive: Path | None,
    format_: str,
    strict: bool,
    cluster: str | None,
    db: Path | None,
    **model: Any,
) -> None:
    """Reconcile statements against their notes.

    PATH is a packet file, a period folder, or a folder of either.

    \b
    Exit codes: 0 it ran; 1 with --strict, something was found or held;
    2 wrong usage; 3 a statement or contract was refused; 4 nothing was published.
    """
    from tollcheck import pipeline
    from tollcheck.months import Review
    from tollcheck.report import layout_of, report_of

    if db and (statement or movements or notes or not paths):
        raise click.UsageError("--db goes with PATH: the board keeps period folders and packets.")
    if paths and not (statement or movements or notes):
        loaders = pipeline.loaders(paths, contract, scans())
    elif statement and notes and contract and not paths:
        loaders = [pipeline.loader_of_files(statement, movements, notes, contract, scans())]
    else:
        raise click.UsageError("Give either PATH, or all of --statement, --notes and --contract.")
    with ExitStack() as run:
        workers = None if cluster is None else _connect(cluster, run)
        if db or archive or any(each not in (None, False) for each in model.values()):
            report = report_of(_with_others(loaders, db, archive, model), format_)
        elif len(tasks := pipeline.in_tasks(loaders)) > _MOST_TASKS_IN_ONE_PROCESS or workers:
            report = _on_workers(loaders, tasks, workers, format_, run)
        else:
            candidates = layout_of(format_).shows_candidates
            report = report_of(pipeline.run(loaders, Review(), Progress("statements"), candidates=candidates), format_)
        publish(report.text, report.refused, strict and report.has_findings)


def _connect(address: str, run: ExitStack) -> Workers:
    from importlib.util import find_spec

    from tollcheck.core.errors import InputError
    from tollcheck.workers import scans_go_to
    from tollcheck.workers.cluster import Cluster

    if not find_spec("distributed"):
        raise InputError(
            "--cluster", "Dask is not installed", 'Run `pip install ".[cluster]"` in the tollcheck folder.'
        )
    if not address.strip():
        raise click.UsageError("--cluster needs the address of a Dask scheduler.")
    cluster = run.enter_context(Cluster(address))
    run.enter_context(scans_go_to(cluster))
    return cluster


def _on_workers(
    loaders: Sequence[Loader], tasks: Sequence[Sequence[int]], cluster: Workers | None, format_: str, run: ExitStack
) -> Report:
    from tollcheck import bulk
    from tollcheck.bulk.dispatch import dispatching
    from tollcheck.bulk.spool import Spool

    spool = run.enter_context(closing(Spool()))
    with dispatching(loaders, cluster) as dispatch:
        return bulk.reconcile(dispatch, tasks, format_, spool, Progress("statements"))


def _with_others(
    loaders: Sequence[Loader], db: Path | None, archive: Path | None, model: dict[str, Any]
) -> Reconciliation:
    """Reviewers, a model and an archive each need all the statements in one process. People come before the model."""
    from tollcheck import pipeline
    from tollcheck.months import Review

    run = partial(pipeline.run, loaders, progress=Progress("statements"), archive=archive)
    if db is None:
        return run_with_model(run, Review(), **model)

    from tollcheck.store.applying import StoredDecisions
    from tollcheck.store.database import Store

    people = StoredDecisions(Store(db))
    result = run_with_model(partial(run, read=people.read), people, **model)
    for period in people.periods_of(result):
        tell_reopened(period)
    return result
