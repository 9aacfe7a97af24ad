"""The options that name a model, and the command that saves its key."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import click

from tollcheck.cli.shared import say

if TYPE_CHECKING:
    from tollcheck.core.results import Reconciliation
    from tollcheck.months import Review

Command = TypeVar("Command", bound=Callable[..., object])


def server_options(command: Command) -> Command:
    command = click.option("--provider", metavar="NAME", help="The kind of model server, if not PROVIDER.")(command)
    return click.option("--base-url", metavar="URL", help="The model server, if not BASE_URL.")(command)


def second_reader_options(command: Command) -> Command:
    trust = click.option("--trust-model", is_flag=True, help="Count its proposals, without a reviewer.")
    model = click.option("--model", metavar="NAME", help="Ask this model for a proposal on each held note.")
    return model(trust(server_options(command)))


def run_with_model(
    run: Callable[[Review], Reconciliation],
    people: Review,
    *,
    model: str | None,
    trust_model: bool,
    base_url: str | None,
    provider: str | None,
) -> Reconciliation:
    """The second reader takes part only if a flag asks for it: a setting alone never sends a note away."""
    if model is None:
        if trust_model or base_url or provider:
            raise click.UsageError("--trust-model, --base-url and --provider need --model.")
        return run(people)

    from tollcheck.llm import Client, Settings
    from tollcheck.report.wording import counted
    from tollcheck.second_reader import SecondReader

    settings = Settings.load(model=model, base_url=base_url, provider=provider)
    second = SecondReader(Client(settings), settings.model, trust_model, people)
    result = second.with_proposals(run(second))
    failures = Counter(each.why for each in second.proposals.values() if each.quantity is None)
    say(f"tollcheck: no proposal for {counted(count, 'held note')}: {why}" for why, count in failures.items())
    return result


@click.command("save-key")
def save_key() -> None:
    """Save a model server's key in .env, for you alone to read.

    The key is asked for, or read from standard input.
    """
    from tollcheck import llm

    key = click.prompt("Key", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    click.echo(f"Saved the key in {llm.save_key(key)}.", err=True)
