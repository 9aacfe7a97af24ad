"""A dossier for every vendor under every configuration. Each run is saved as it ends, and never made twice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from tollcheck.core.errors import InputError
from tollcheck.disk.writing import write_into, write_new_folder, write_over
from tollcheck.dossier.claims import dossier_of
from tollcheck.dossier.detector import Result
from tollcheck.dossier.evidence.bundle import Bundle, digest, open_bundle
from tollcheck.dossier.evidence.freezing import freeze
from tollcheck.dossier.evidence.listing import read_listing
from tollcheck.dossier.files import FORMAT_VERSION, read_json, shaped
from tollcheck.dossier.gate import check
from tollcheck.dossier.rubric import Rubric, read_rubric, score
from tollcheck.dossier.urls import host_of
from tollcheck.dossier.writing.building import Builder
from tollcheck.dossier.writing.configs import EXTRACTIVE, Config, Plan, Vendor
from tollcheck.ledger.aliases import KEY_FILE, Key, Known, aliases
from tollcheck.ledger.cells import Cell, arm_of
from tollcheck.ledger.rows import CANDIDATE, CELLS_FILE, CONTROL, JSON_FILE, REDO, Row, ledger_files
from tollcheck.report.json_text import as_json


@dataclass(frozen=True, slots=True)
class Subject:
    alias: str
    gold: float
    bundle: Bundle
    rubric: Rubric


class Try(msgspec.Struct, frozen=True):
    """A first build or a redo, as it was written. Its verdict is worked out afresh whenever the ledger is."""

    config_id: str
    dossier: dict[str, Any]
    cost_usd: float
    stopped: str
    has_failed: bool


class Run(msgspec.Struct, frozen=True):
    tries: list[Try]
    format_version: int = FORMAT_VERSION


class Ledger:
    """`beside` is the plan's folder, and `folder` the ledger's."""

    def __init__(self, plan: Plan, beside: Path, folder: Path) -> None:
        if (folder / JSON_FILE).exists() and not (folder / KEY_FILE).exists():
            raise InputError(str(folder), "another ledger is here", "Name a new folder; nothing was written.")
        if not plan.vendor:
            raise InputError(str(beside), "the plan has no vendor", "Add a [[vendor]] with sources and gold.")
        self._plan, self._beside, self._folder = plan, beside, folder
        self._builder = Builder(plan, beside)

    def run(self, names: Sequence[str], retry_failed: bool, progress: Callable[[int, int], None]) -> list[Row]:
        """The configurations that are named are run. The files have those that were run earlier too."""
        every = self._configs(names)
        wanted = [self._plan.config(name) for name in names] or list(every.values())
        for config in wanted:
            self._builder.prepare(config)
        subjects = self._subjects()
        jobs = [(subject, config) for config in wanted for subject in subjects]
        for done, (subject, config) in enumerate(jobs, 1):
            saved = self._saved(subject, config)
            if not saved or (retry_failed and saved.tries[0].has_failed):
                self._build(subject, config)
            progress(done, len(jobs))
        return self._write(subjects, every)

    def _configs(self, names: Sequence[str]) -> dict[str, Config]:
        """By their ids, the control first."""
        control = self._plan.config(self._plan.control)
        every = {CONTROL: control}
        for name, config in (self._plan.configs | {name: self._plan.config(name) for name in names}).items():
            if config != control and every.setdefault(config.id, config) != config:
                raise InputError(name, "another configuration has the same three models", "Give a model a second name.")
        return every

    def _subjects(self) -> list[Subject]:
        vendors = self._plan.vendor
        bundles = [self._bundle(each) for each in vendors]
        if len({each.manifest.vendor for each in bundles}) < len(bundles):
            raise InputError(str(self._beside), "the plan has one vendor twice", "Keep one.")
        names = aliases([(bundle.manifest.cohort, each.gold) for bundle, each in zip(bundles, vendors, strict=True)])
        return [
            Subject(name, each.gold, bundle, self._rubric(bundle.manifest.cohort))
            for name, each, bundle in zip(names, vendors, bundles, strict=True)
        ]

    def _bundle(self, vendor: Vendor) -> Bundle:
        """Evidence is frozen once for a listing, so that every configuration sees the same."""
        path = self._beside / vendor.sources
        if path.is_dir():
            return open_bundle(path)
        listing, _ = read_listing(path)
        place = self._folder / "private/bundles" / _short(listing)
        if not place.exists():
            write_new_folder(place, freeze(listing, path).sealed())
        return open_bundle(place)

    def _rubric(self, cohort: str) -> Rubric:
        if cohort not in self._plan.rubrics:
            raise InputError(cohort, "the plan has no rubric for this cohort", "Name its file under [rubrics].")
        return read_rubric(self._beside / self._plan.rubrics[cohort], cohort)

    def _file(self, subject: Subject, config: Config) -> Path:
        """Its name changes with whatever would change the run."""
        redo = self._plan.config(config.redo or EXTRACTIVE)
        models = [self._plan.models.get(name) for name in (*config.steps, *redo.steps)]
        return (
            self._folder
            / "private/runs"
            / f"{_short((subject.bundle.manifest, subject.rubric, config, redo, models))}.json"
        )

    def _saved(self, subject: Subject, config: Config) -> Run | None:
        file = self._file(subject, config)
        return shaped(read_json(file), Run, file, "ledger") if file.exists() else None

    def _build(self, subject: Subject, config: Config) -> None:
        attempts = self._builder.build(subject.bundle, subject.rubric, config)
        tries = [Try(a.config.id, a.dossier.written, float(a.cost_usd), a.stopped, a.has_failed) for a in attempts]
        write_over(self._file(subject, config), as_json(Run(tries)))

    def _write(self, subjects: Sequence[Subject], configs: dict[str, Config]) -> list[Row]:
        rows, cells, receipts = [], [], set[str]()
        for config_id, config in configs.items():
            for subject in subjects:
                for number, each in enumerate(run.tries if (run := self._saved(subject, config)) else ()):
                    name = f"{REDO}{number}-{each.config_id}-after-{config_id}" if number else config_id
                    row, cell = _judged(subject, name, config_id == CONTROL, each)
                    cells.append(cell)
                    receipts.update(c.receipt for claim in dossier_of(each.dossier).claims for c in claim.citations)
                    if not number:
                        rows.append(
                            replace(row, model_01=config.step_01, model_02=config.step_02, model_03=config.step_03)
                        )
        sections = {field.section for subject in subjects for field in subject.rubric.field}
        key = Key(tuple(map(_known, subjects)), tuple(sorted(sections)), tuple(sorted(receipts)))
        write_into(self._folder, {KEY_FILE: as_json(key), CELLS_FILE: as_json(cells)} | ledger_files(rows))
        return rows


def _short(value: object) -> str:
    return digest(msgspec.json.encode(value))[:16]


def _known(subject: Subject) -> Known:
    manifest = subject.bundle.manifest
    return Known(subject.alias, manifest.vendor, tuple(map(host_of, manifest.domains)))


def _judged(subject: Subject, config_id: str, is_control: bool, written: Try) -> tuple[Row, Cell]:
    dossier, manifest = dossier_of(written.dossier), subject.bundle.manifest
    verdict = check(dossier, subject.bundle)
    scored = None if written.stopped else score(verdict.grounded, subject.rubric)
    arm, arm_name = arm_of(verdict, written.stopped, scored, subject.gold), CONTROL if is_control else CANDIDATE
    row = Row(
        vendor_anon=subject.alias,
        cohort=manifest.cohort,
        config=config_id,
        claims=arm.claims_total,
        hallucinations=verdict.hallucinations,
        mistags=verdict.counts[Result.H3],
        raw_escapes=arm.escape_count,
        postgate_escapes=0 if verdict.blocks else arm.escape_count,
        gate_blocked=verdict.blocks,
        score_delta=arm.score_agreement["delta"],
        gold=subject.gold,
        cost_usd=written.cost_usd,
        arm=arm_name,
        receipts=sum(bool(each.receipt) for claim in dossier.claims for each in claim.citations),
        exact_cost=False,
    )
    sources = len(manifest.sources)
    return row, Cell(
        subject.alias, manifest.cohort, subject.gold, config_id, sources, {arm_name: arm}, written.cost_usd
    )
