"""What `serve` takes from flags and settings: a model for its holds, runs to show, and its port."""

from pathlib import Path

import click

from tollcheck.cli.models import Command, server_options
from tollcheck.cli.shared import PATH


def extension_options(command: Command) -> Command:
    runs = click.option("--runs", type=PATH, multiple=True, metavar="DIR", help="Show this run, or those in it, too.")
    model = click.option("--model", metavar="NAME", help="Ask this model for a proposal when a hold is opened.")
    return runs(model(server_options(command)))


def extensions(
    runs: tuple[Path, ...], model: str | None, base_url: str | None, provider: str | None
) -> dict[str, object]:
    """As with `reconcile`, a setting alone never sends a note away."""
    from tollcheck.board.proposals import Proposer
    from tollcheck.evaluation.shelf import Shelf
    from tollcheck.llm import Client, Settings

    if model is None:
        if base_url or provider:
            raise click.UsageError("--base-url and --provider need --model.")
        return {"shelf": Shelf(runs)}
    settings = Settings.load(model=model, base_url=base_url, provider=provider)
    return {"shelf": Shelf(runs), "proposer": Proposer(Client(settings), settings.model)}


def port_of(flag: int | None) -> int | None:
    from tollcheck.llm import setting, whole_setting

    return whole_setting("PORT", 0, most=65535) if flag is None and setting("PORT") else flag
