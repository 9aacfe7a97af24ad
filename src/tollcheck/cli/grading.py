"""The five steps of the blind grade."""

from datetime import UTC, datetime, time
from pathlib import Path
from typing import Any

import click

from tollcheck.cli.finding import SEARCH_PATH
from tollcheck.cli.output import show
from tollcheck.cli.progress import Progress
from tollcheck.cli.shared import PATH

_record = click.argument("folder", type=PATH, metavar="DIR")
_log = click.option(
    "--log", type=PATH, required=True, metavar="FILE", envvar="TOLLCHECK_FIND_LOG", help="The log of tollcheck find."
)
_useful = click.option("--useful", type=click.IntRange(1, 2), help="The least score that makes a document useful.")
_decide_at = click.option(
    "--decide-at",
    type=click.FloatRange(0, 1),
    metavar="SHARE",
    help="The share of queries that earns a path its place.",
)


def _moment(_context: click.Context, _option: click.Parameter, text: str | None) -> datetime:
    if text is None:
        return datetime.now(UTC)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise click.BadParameter("write it like 2026-03-31 or 2026-03-31T17:00Z") from None
    moment = moment if len(text) > len("2026-03-31") else datetime.combine(moment, time.max)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@click.group()
def grade() -> None:
    """Grade the finder's paths blind. The steps are draw, batches, rate, consensus and report.

    DIR is the record of one grade. It holds no query and no paperwork.
    """


@grade.command()
@_record
@_log
@click.option("--until", callback=_moment, metavar="TIME", help="Cut the log here, in UTC.  [default: now]")
@click.option("--seed", type=int, required=True, help="The same seed draws the same sample.")
@click.option("--paths", type=SEARCH_PATH, nargs=2, default=("route", "embedding"), help="The two paths to compare.")
@click.option("--model-digest", "model", metavar="DIGEST", help="Which model's queries, if the log has several.")
@click.option("--cap", type=click.IntRange(1), help="The most queries to draw from a stratum.")
@click.option("--spot-check", type=click.IntRange(0), default=30, show_default=True, help="Queries for a person.")
@_useful
@_decide_at
def draw(folder: Path, log: Path, **plan: Any) -> None:
    """Draw a sample from the log, and start the record."""
    from tollcheck.grading import draw

    if len(set(plan["paths"])) < 2:
        raise click.UsageError("--paths takes two different paths.")
    show(draw.draw(folder, log, draw.Plan(**plan)))


@grade.command()
@_record
@_log
@click.option("--out", type=PATH, required=True, metavar="FOLDER", help="Where the batches go, outside the record.")
@click.option("--size", type=click.IntRange(1), default=20, show_default=True, help="Queries in a batch.")
@click.option("--third", is_flag=True, help="Write the third pass, of what the two raters dispute.")
def batches(folder: Path, log: Path, out: Path, size: int, third: bool) -> None:
    """Write blind batches for raters a and b, and for the spot check."""
    from tollcheck.grading.batches import write_batches
    from tollcheck.grading.record import Record
    from tollcheck.report.wording import counted

    for rater, count in write_batches(
        Record(folder), log, out, ["third"] if third else ["a", "b", "owner"], size
    ).items():
        click.echo(f"{out / rater}: {counted(count, 'batch', 'batches')}")


@grade.command()
@_record
@click.argument("sheets", nargs=-1, type=PATH, metavar="[SHEET]...")
@click.option("--as", "role", type=click.Choice(["a", "b", "third", "owner"]), required=True, help="Which rater.")
@click.option("--person", metavar="NAME", help="The person who filled in the sheets.")
@click.option("--model", metavar="NAME", help="The model that filled them in, or that is to be called.")
@click.option("--batches", "out", type=PATH, metavar="FOLDER", help="Have the model rate these batches.")
@click.option("--base-url", metavar="URL", help="The model's server.")
def rate(
    folder: Path,
    sheets: tuple[Path, ...],
    role: str,
    person: str | None,
    model: str | None,
    out: Path | None,
    base_url: str | None,
) -> None:
    """Take in filled sheets, or have a model rate the batches."""
    from tollcheck.grading.rating import Rater, left_for, take_sheets
    from tollcheck.grading.record import Record

    record = Record(folder)
    if sheets and not (out or base_url) and bool(person) != bool(model):
        take_sheets(record, Rater(role, "by file", person or "", model or ""), sheets)
    elif out and not (sheets or person):
        from tollcheck.grading.batches import read_batches
        from tollcheck.grading.model_rater import rate_by_model
        from tollcheck.llm import Client, Settings

        client = Client(Settings.load(model=model, base_url=base_url))
        rate_by_model(record, role, read_batches(out, role), client, Progress("queries rated"))
    else:
        raise click.UsageError("Give SHEET with one of --person and --model, or give --batches to call a model.")
    click.echo(f"Rater {role} has {len(left_for(record, role))} items left.")


@grade.command()
@_record
def consensus(folder: Path) -> None:
    """Settle every item, and show how far the raters agree."""
    from tollcheck.grading.consensus import settle
    from tollcheck.grading.record import Record

    show(settle(Record(folder)))


@grade.command()
@_record
@click.option("--format", "format_", type=click.Choice(["text", "json"], case_sensitive=False), default="text")
@_useful
@_decide_at
def report(folder: Path, format_: str, useful: int | None, decide_at: float | None) -> None:
    """Give each path's figures in each stratum. Exits with 4 if a value is lacking."""
    from tollcheck.grading import report
    from tollcheck.grading.limits import Decision
    from tollcheck.grading.record import Record

    show(report.report(Record(folder), format_, Decision(useful, decide_at)))
