"""The command that finds paperwork."""

from pathlib import Path

import click

from tollcheck.cli.output import show
from tollcheck.cli.progress import Progress
from tollcheck.cli.shared import PATH, table_or_json, tell

SEARCH_PATH = click.Choice(["route", "embedding", "reranked"], case_sensitive=False)
_MOST_TOLD = 5


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option("--in", "folder", type=PATH, required=True, metavar="DIR", help="The folder to search, at any depth.")
@click.option("--path", type=SEARCH_PATH, help="How to search.  [default: reranked, or route without the models]")
@table_or_json
@click.option("--log", type=PATH, metavar="FILE", envvar="TOLLCHECK_FIND_LOG", help="Record what every path offers.")
def find(words: tuple[str, ...], folder: Path, path: str | None, format_: str, log: Path | None) -> None:
    """Find paperwork by a reference or a plain question. The reference may be mistyped."""
    from tollcheck.finder import archive, search
    from tollcheck.finder.log import record
    from tollcheck.report.offers import offers_as_json, offers_as_text

    query = " ".join(words)
    if not query.strip() or len(query) > search.LONGEST_QUERY:
        raise click.UsageError(f"Give a QUERY of 1 to {search.LONGEST_QUERY} characters.")
    with archive.opened(folder, Progress("files indexed"), apart_from=log) as papers:
        finder = search.Finder(papers, search.Models(), Progress("passages embedded"))
        answer = finder.answer(query, path, every_path=bool(log))
    if log:
        record(log, answer)
    offers = answer.offers[answer.shown]
    show(offers_as_json(answer.shown, offers, papers.unread) if format_ == "json" else offers_as_text(offers))
    if not offers and answer.shown == "reranked":
        click.echo("--path embedding shows what is nearest in meaning, however far.", err=True)
    for error in papers.unread[:_MOST_TOLD]:
        tell(error)
    if papers.unread:
        click.echo(f"Not searched: {len(papers.unread)} that could not be read. --format json names all.", err=True)
    if answer.lacking:
        tell(answer.lacking)
        ran = " and ".join(answer.offers)
        click.echo(f"Without that model, {ran} searched alone.", err=True)
