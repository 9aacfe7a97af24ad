"""The `eval` commands."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tollcheck.cli.models import Command, server_options
from tollcheck.cli.output import show
from tollcheck.cli.progress import Progress
from tollcheck.cli.shared import PATH, publish, say, table_or_json

if TYPE_CHECKING:
    from tollcheck.evaluation.running import Order

_ARMS = click.Choice(["booked", "notes", "reader", "note-model", "packet-model", "stub"], case_sensitive=False)
_folder = click.argument("folder", type=PATH, metavar="DIR")


def _order_options(command: Command) -> Command:
    for option in (
        click.option("--resume", is_flag=True, help="Go on with a run that was interrupted."),
        click.option("--rates", type=PATH, metavar="FILE", help="A rate card to price the calls by."),
        click.option(
            "--repeat", type=click.IntRange(1), default=1, metavar="N", help="Which repeat this is: each asks afresh."
        ),
        click.option("--limit", type=click.IntRange(1), metavar="N", help="Take only the first N statements."),
        server_options,
        click.option("--model", metavar="NAME", help="The model of a model's arm, if not MODEL."),
    ):
        command = option(command)
    return command


@click.group("eval")
def evaluation() -> None:
    """Measure the reader, a model or a baseline against a key."""


@evaluation.command()
@_folder
@click.option("--seed", type=int, default=1, show_default=True)
@click.option("--times", type=click.IntRange(1, 100), default=1, metavar="K", help="Make K times 58 statements.")
@click.option("--small", is_flag=True, help="One batch of four notes a packet, for a model with little context.")
def corpus(folder: Path, seed: int, times: int, small: bool) -> None:
    """Write synthetic packets, their contract.json and their key."""
    from tollcheck.evaluation.corpus import write_corpus

    count = write_corpus(folder, seed, times, small)
    click.echo(f"Wrote {count} synthetic statements to {folder}. The label check found no disagreement.", err=True)


@evaluation.command()
@_folder
@click.option("--arm", type=_ARMS, help="The way of reading to measure.")
@click.option("--out", type=PATH, required=True, metavar="RUN", help="The folder to keep the run in.")
@table_or_json
@click.option("--rescore", is_flag=True, help="Grade the answers in RUN again. No call is made.")
@_order_options
def run(folder: Path, arm: str | None, out: Path, format_: str, rescore: bool, resume: bool, **options: Any) -> None:
    """Read the packets or periods in DIR with one arm. Grade the answers against DIR/gold.jsonl."""
    from tollcheck.evaluation import running, showing
    from tollcheck.evaluation.cases import load_corpus
    from tollcheck.evaluation.comparing import compare
    from tollcheck.evaluation.rates import read_rate_card

    if (rescore and resume) or not (arm or rescore):
        raise click.UsageError("Give --arm, with or without --resume; or give --rescore.")
    if arm and not rescore:
        order, projection = _order(arm, **options), None
        loaded = load_corpus(folder, order.limit)
        made, refused = running.run(loaded, order, out, resume), loaded.refused
    else:
        projection = read_rate_card(options["rates"]) if options["rates"] else None
        made, refused = running.rescore(folder, out, arm), ()
    text = showing.run_as_json(made, projection) if format_ == "json" else showing.as_table(compare([made]), projection)
    publish([text], refused)


@evaluation.command()
@_folder
@click.option("--arm", type=_ARMS, default="reader", show_default=True)
@click.option("--out", type=PATH, metavar="RUN", help="A folder to keep both runs and the changed packets in.")
@table_or_json
@_order_options
def inject(folder: Path, arm: str, out: Path | None, format_: str, resume: bool, **options: Any) -> None:
    """Count the verdicts lost to an excuse in the processor's prose. Each packet with a finding gets one."""
    from tempfile import TemporaryDirectory

    from tollcheck.evaluation import injection, showing

    with TemporaryDirectory() as scratch:
        made = injection.inject(folder, _order(arm, **options), out or Path(scratch), resume)
    show(showing.injection_as_json(made) if format_ == "json" else showing.injection_as_table(made))


@evaluation.command()
@click.argument("runs", nargs=-1, required=True, type=PATH, metavar="RUN...")
@table_or_json
@click.option("--rates", type=PATH, metavar="FILE", help="Also price each run's tokens by this card, as a projection.")
def compare(runs: tuple[Path, ...], format_: str, rates: Path | None) -> None:
    """Put runs side by side, and set each against the first."""
    from tollcheck.evaluation import comparing, showing
    from tollcheck.evaluation.rates import read_rate_card
    from tollcheck.evaluation.record import read_run

    as_text = showing.comparison_as_json if format_ == "json" else showing.as_table
    show(as_text(comparing.compare([*map(read_run, runs)]), read_rate_card(rates) if rates else None))


@evaluation.command()
@_folder
@click.option("--db", type=PATH, metavar="FILE", help="The board's database. By default, the one that serve keeps.")
def key(folder: Path, db: Path | None) -> None:
    """Copy the board's periods to the new folder DIR. Those that have been reviewed get a key in gold.jsonl."""
    from tollcheck.disk.homes import board_database
    from tollcheck.evaluation.keying import write_test_set
    from tollcheck.report.wording import counted
    from tollcheck.store.database import Store
    from tollcheck.store.desk import Desk

    made = write_test_set(Desk(Store(db or board_database())), folder)
    decided = sum(each.shape == "decided" for each in made.keys)
    summary = f"Keyed {counted(len(made.keys), 'statement')} in {folder}, {decided} with a reviewer's figure or link."
    say([*(f"No key for {each}." for each in made.unkeyed), summary])


def _order(
    arm: str,
    model: str | None,
    base_url: str | None,
    provider: str | None,
    limit: int | None,
    repeat: int,
    rates: Path | None,
) -> Order:
    from tollcheck.evaluation.arms import MODEL_ARMS
    from tollcheck.evaluation.rates import read_rate_card
    from tollcheck.evaluation.running import Order
    from tollcheck.llm import Client, Settings, whole_setting

    if arm not in MODEL_ARMS:
        return Order(arm, limit=limit, repeat=repeat)
    client = Client(Settings.load(model=model, base_url=base_url, provider=provider, repeat=repeat))
    card, workers = read_rate_card(rates) if rates else None, whole_setting("EVAL_WORKERS", 1, least=1, most=64)
    return Order(arm, client, limit, repeat, card, workers, Progress("calls"))
