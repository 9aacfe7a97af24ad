"""The commands that freeze evidence, and build, check, mend and publish a dossier."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tollcheck.cli.output import show
from tollcheck.cli.shared import PATH, Exit, say, table_or_json
from tollcheck.core.errors import InputError

if TYPE_CHECKING:
    from tollcheck.dossier.claims import Dossier
    from tollcheck.dossier.evidence.bundle import Bundle
    from tollcheck.dossier.rubric import Rubric

_dossier = click.argument("file", type=PATH, metavar="DOSSIER.json")
_bundle = click.option("--bundle", type=PATH, required=True, metavar="BUNDLE", help="The frozen evidence.")
_rubric = click.option(
    "--rubric", type=PATH, metavar="FILE", help="The cohort's rubric. Without one there is no score."
)
_changed = click.option(
    "--out", type=PATH, metavar="FILE", help="A new file, or DOSSIER.json itself.  [default: print it]"
)


@click.group()
def dossier() -> None:
    """Write a page of checked claims about a processor."""


@dossier.command()
@click.argument("sources", type=PATH, metavar="SOURCES.toml")
@click.option("--out", type=PATH, required=True, metavar="BUNDLE", help="A new folder.")
@click.option("--history", type=PATH, multiple=True, metavar="PATH", help="Periods to reconcile, as a MEASURED source.")
@click.option("--timeout", type=click.FloatRange(0.01, 3600), default=20, metavar="SECONDS", help="For each fetch.")
@click.option("--max-bytes", type=click.IntRange(1), default=20_000_000, metavar="N", help="For each fetch.")
def freeze(sources: Path, out: Path, history: tuple[Path, ...], timeout: float, max_bytes: int) -> None:
    """Keep each source's bytes, text, tier, time and hash."""
    from tollcheck.disk.writing import check_is_new, write_new_folder
    from tollcheck.dossier.evidence import freezing
    from tollcheck.dossier.evidence.listing import read_listing

    listing, unknown = read_listing(sources)
    check_is_new(out)
    say(f"tollcheck: {sources}: the key {key} means nothing here, and was passed over" for key in unknown)
    bundle = freezing.freeze(listing, sources, history, timeout, max_bytes)
    write_new_folder(out, bundle.sealed())
    say((f"frozen      {each.url}  {each.tier}" for each in bundle.manifest.sources), err=False)
    say((f"not frozen  {each.url}  {each.why}" for each in bundle.manifest.failed), err=False)


@dossier.command()
@click.argument("folder", type=PATH, metavar="BUNDLE")
@click.option("--out", type=PATH, required=True, metavar="DOSSIER.json", help="A new file.")
@click.option("--config", default="extractive", show_default=True, metavar="NAME", help="A configuration of the plan.")
@click.option("--plan", "plan_file", type=PATH, metavar="FILE", help="With --config, ./plan.toml by default.")
@click.option("--rubric", type=PATH, metavar="FILE", help="What to ask. By default the plan's, or general questions.")
def build(folder: Path, out: Path, config: str, plan_file: Path | None, rubric: Path | None) -> None:
    """Screen the vendor, write its claims and review them.

    What the gate blocks is done again, if the plan says so.
    """
    from tollcheck.disk.writing import write_over
    from tollcheck.dossier.evidence.bundle import open_bundle
    from tollcheck.dossier.rubric import GENERAL, read_rubric
    from tollcheck.dossier.writing.building import Builder, document, standing
    from tollcheck.dossier.writing.configs import EXTRACTIVE, Plan, read_plan
    from tollcheck.report.json_text import as_json

    bundle = open_bundle(folder)
    _check_free(out, folder)
    plan_file = plan_file or (None if config == EXTRACTIVE else Path("plan.toml"))
    plan, beside = (read_plan(plan_file), plan_file.parent) if plan_file else (Plan(), Path())
    planned = plan.rubrics.get(bundle.manifest.cohort)
    asked = _rubric_for(rubric or (beside / planned if planned else None), bundle) or read_rubric(GENERAL)
    attempts = Builder(plan, beside).build(bundle, asked, plan.config(config))
    last = standing(attempts)
    if last.has_failed:
        raise InputError(config, last.stopped, "Check the model's server and settings; nothing was written.")
    write_over(out, as_json(document(attempts)))
    cost = f"redos: {len(attempts) - 1}; cost: {sum(each.cost_usd for each in attempts):.4f} USD"
    say([last.stopped] if last.stopped else [*last.verdict.reasons, f"Claims: {len(last.dossier.claims)}; {cost}."])


@dossier.command()
@_dossier
@_bundle
@_rubric
@table_or_json
def check(file: Path, bundle: Path, rubric: Path | None, format_: str) -> None:
    """Give each claim's result. Exit with 1 when the gate would block."""
    from tollcheck.dossier import gate
    from tollcheck.dossier.rubric import score
    from tollcheck.report.json_text import as_json

    written, evidence = _opened(file, bundle)
    asked, verdict = _rubric_for(rubric, evidence), gate.check(written, evidence)
    scored = score(verdict.grounded, asked) if asked else None
    if format_ == "json":
        show(as_json(verdict.document() | {"score": scored}))
    else:
        lines = [*(f"{each.claim.id!s:<6} {each.result:<10} {each.why}" for each in verdict.checked), *verdict.faults]
        outcome = "The gate blocks it" if verdict.blocks else "It may be published"
        lines += [f"{outcome}: {len(verdict.grounded)} of {len(verdict.checked)} claims are ok."]
        lines += ["`tollcheck dossier fix` mends H3."] * bool(verdict.h_counts["H3"])
        say([*lines, *([f"Score: {scored.headline:g} of 100."] if scored else [])], err=False)
    click.get_current_context().exit(Exit.FOUND if verdict.blocks else Exit.RAN)


@dossier.command()
@_dossier
@_bundle
@_changed
def fix(file: Path, bundle: Path, out: Path | None) -> None:
    """Give each mistagged claim its source's tier. Nothing else is changed, and no model is asked."""
    from tollcheck.dossier import mending

    document, changes = mending.fix(*_opened(file, bundle))
    _save_changed(document, file, bundle, out)
    say(changes or ["No claim is mistagged."])


@dossier.command()
@_dossier
@click.argument("claim_id", metavar="ID")
@_bundle
@click.option("--by", required=True, metavar="NAME", help="Who checked it.")
@click.option("--why", required=True, metavar="TEXT", help="What they found.")
@_changed
def clear(file: Path, claim_id: str, bundle: Path, by: str, why: str, out: Path | None) -> None:
    """Record that a person has checked an unresolved claim. No other result can be cleared."""
    from tollcheck.dossier import mending

    by, why = (each.encode(errors="replace").decode().strip() for each in (by, why))
    if not (by and why):
        raise click.UsageError("--by and --why must not be empty.")
    _save_changed(mending.clear(*_opened(file, bundle), claim_id, by, why), file, bundle, out)


@dossier.command()
@_dossier
@_bundle
@_rubric
@click.option("--out", type=PATH, required=True, metavar="FILE", help="Markdown if it ends in .md, or else HTML.")
def publish(file: Path, bundle: Path, rubric: Path | None, out: Path) -> None:
    """Write the page. Exit with 4, and write nothing, when the gate blocks it."""
    from tollcheck.disk.writing import write_over
    from tollcheck.dossier import page

    written, evidence = _opened(file, bundle)
    passed = page.page_of(written, evidence, _rubric_for(rubric, evidence))
    _check_free(out, bundle, unless_it_has=page.MARK)
    write_over(out, (page.as_markdown if out.suffix.lower() in (".md", ".markdown") else page.as_html)(passed))
    say([f"Wrote {out}"])


@dossier.command()
@_dossier
@_bundle
@click.option("--db", type=PATH, metavar="FILE", help="The board's database, if not the default one.")
@click.option("--processor", metavar="NAME", help="Its name on the board, if not the vendor's.")
def attach(file: Path, bundle: Path, db: Path | None, processor: str | None) -> None:
    """Show the dossier on the board, beside its processor's trend. The gate applies."""
    from tollcheck.disk.homes import board_database
    from tollcheck.dossier.shelf import shelve

    db = db or board_database()
    if not db.is_file():
        raise InputError(str(db), "there is no such database", "Name the file that `tollcheck serve` made.")
    written, evidence = _opened(file, bundle)
    shelve(db, name := processor or evidence.manifest.vendor, written, evidence)
    say([f"The board shows it under Trends, if it has periods of a processor named {name}."])


def _opened(file: Path, bundle: Path) -> tuple[Dossier, Bundle]:
    from tollcheck.dossier.claims import read_dossier
    from tollcheck.dossier.evidence.bundle import open_bundle

    evidence = open_bundle(bundle)
    return read_dossier(file), evidence


def _rubric_for(path: Path | None, bundle: Bundle) -> Rubric | None:
    from tollcheck.dossier.rubric import read_rubric

    return read_rubric(path, bundle.manifest.cohort) if path else None


def _check_free(out: Path, bundle: Path, unless_it_has: str = "") -> None:
    """Nothing is written over but an empty file, or an earlier page of ours."""
    from tollcheck.disk.writing import is_within
    from tollcheck.sources.formats.blobs import read_blob

    if is_within(out, bundle):
        raise InputError(str(out), "a file written here would change the bundle", "Name one outside it.")
    data = read_blob(out).data if out.is_file() else b"not a file" * out.exists()
    if data and not (unless_it_has and unless_it_has.encode() in data.splitlines()):
        raise InputError(str(out), "this file is already there", "Name a new file; nothing was written.")


def _save_changed(document: object, file: Path, bundle: Path, out: Path | None) -> None:
    from tollcheck.disk.writing import write_over
    from tollcheck.report.json_text import as_json

    if out is None:
        show(as_json(document))
        return
    if os.path.realpath(out) != os.path.realpath(file):
        _check_free(out, bundle)
    write_over(out, as_json(document))
