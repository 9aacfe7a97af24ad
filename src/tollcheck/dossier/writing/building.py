"""Screen, write, review; then redo what the gate blocks, a bounded number of times."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tollcheck.core.errors import InputError
from tollcheck.dossier.claims import UNSOURCED, Claim, Dossier, Tag, dossier_of
from tollcheck.dossier.detector import Detector, Result
from tollcheck.dossier.evidence.bundle import Bundle
from tollcheck.dossier.files import FORMAT_VERSION
from tollcheck.dossier.gate import Verdict, check
from tollcheck.dossier.mending import retagged
from tollcheck.dossier.rubric import Rubric
from tollcheck.dossier.writing.configs import EXTRACTIVE, Config, Plan
from tollcheck.dossier.writing.modelled import Modelled
from tollcheck.dossier.writing.passages import Passages
from tollcheck.dossier.writing.steps import Extractive, Job, Rejected, StepFailed, Writer
from tollcheck.evaluation.rates import RateCard, read_rate_card
from tollcheck.finder.search import Models
from tollcheck.llm import Client, Settings


@dataclass(frozen=True, slots=True)
class Attempt:
    """A first build or a redo. If it `stopped`, that says why, and the dossier has no claims."""

    config: Config
    dossier: Dossier
    verdict: Verdict
    cost_usd: Decimal
    stopped: str = ""
    has_failed: bool = False


class Builder:
    """`folder` is the plan's."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        self._plan, self._folder, self._search_models = plan, folder, Models()
        self._writers: dict[str, Writer] = {EXTRACTIVE: Extractive()}

    def prepare(self, config: Config) -> None:
        """Raises InputError for a model that is not set up, before any work is done."""
        for name in {*config.steps, *self._plan.config(config.redo or EXTRACTIVE).steps} - self._writers.keys():
            model = self._plan.models[name]
            settings = Settings.load(model=model.model, base_url=model.base_url, provider=model.provider)
            self._writers[name] = Modelled(Client(settings), self._rates(model.rates))

    def _rates(self, file: str) -> RateCard | None:
        card = read_rate_card(self._folder / file) if file else None
        if card and card.currency.upper() != "USD":
            raise InputError(file, f"the rate card is in {card.currency}", "Give prices in USD.")
        return card

    def build(self, bundle: Bundle, rubric: Rubric, config: Config) -> list[Attempt]:
        """The first attempt, then each redo. A redo that fails leaves the next to start from the same dossier."""
        self.prepare(config)
        attempts = [self._attempt(bundle, rubric, config, None)]
        for _ in range(config.redos if config.redo else 0):
            last = standing(attempts)
            if not last.verdict.blocks or (last.stopped and not last.has_failed):
                break
            attempts.append(self._attempt(bundle, rubric, self._plan.config(config.redo), last))
        return attempts

    def _attempt(self, bundle: Bundle, rubric: Rubric, config: Config, last: Attempt | None) -> Attempt:
        spent, claims, stopped, has_failed = self._spent(), [], "", False
        screener, writer, reviewer = (self._writers[name] for name in config.steps)
        with closing(Passages(bundle, self._search_models if config.search == "reranked" else None)) as passages:
            job = Job(bundle, rubric, passages)
            try:
                if (last and last.dossier.claims) or screener.screen(job):
                    claims = list(_written(job, writer, reviewer, last))
                else:
                    stopped = "the screen found that the vendor does not fit the cohort"
            except StepFailed as error:
                stopped, has_failed = f"a model call failed: {error}", True
        vendor = {"format_version": FORMAT_VERSION, "vendor": bundle.manifest.vendor, "cohort": bundle.manifest.cohort}
        dossier = dossier_of(vendor | {"claims": msgspec.json.decode(msgspec.json.encode(claims))})
        return Attempt(config, dossier, check(dossier, bundle), self._spent() - spent, stopped, has_failed)

    def _spent(self) -> Decimal:
        return sum((each.cost_usd for each in self._writers.values() if isinstance(each, Modelled)), Decimal(0))


def standing(attempts: Sequence[Attempt]) -> Attempt:
    """The last that wrote anything, or else the last."""
    return next((each for each in reversed(attempts) if each.dossier.claims), attempts[-1])


def document(attempts: Sequence[Attempt]) -> dict[str, object]:
    """The dossier that stands, with what each attempt came to and cost."""
    history = [
        {
            "config": each.config.id,
            "cost_usd": float(each.cost_usd),
            "blocked_by": [each.stopped] if each.stopped else each.verdict.reasons,
        }
        for each in attempts
    ]
    return standing(attempts).dossier.written | {"attempts": history}


def _written(job: Job, writer: Writer, reviewer: Writer, last: Attempt | None) -> Iterator[Claim]:
    """A redo keeps what passed, mends a tag without asking, and writes the rest again."""
    detector, kept = Detector(job.bundle), list[Claim]()
    before = {each.claim.section: each for each in last.verdict.checked} if last else {}
    for number, field in enumerate(job.rubric.field, 1):
        earlier, claim = before.get(field.section), None
        if earlier:
            claim = retagged(earlier.claim, job.bundle) if earlier.result is Result.H3 else earlier.claim
        if not claim or detector.judge(claim).result is not Result.OK:
            rejected = Rejected(earlier.claim, earlier.why) if earlier else None
            claim = replace(writer.write(job, field, rejected), id=f"c{number}")
            claim = claim if claim.tag == Tag.UNKNOWN else _reviewed(job, reviewer, claim, kept, detector)
        if claim:
            kept.append(claim)
            yield claim


def _reviewed(job: Job, reviewer: Writer, claim: Claim, kept: list[Claim], detector: Detector) -> Claim | None:
    """The review cannot overrule the detector: calling a blocked claim an estimate would take it past the checks."""
    opinion = reviewer.review(job, claim, kept)
    if opinion.action == "doubt":
        return replace(claim, doubt=opinion.why)
    if opinion.action == "retag" and (opinion.tag not in UNSOURCED or detector.judge(claim).result is Result.OK):
        return replace(claim, tag=opinion.tag)
    return None if opinion.action == "drop" else claim
