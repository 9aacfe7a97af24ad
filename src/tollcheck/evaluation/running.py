"""Making a run, resuming it, and scoring it again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.core.quantities import exact
from tollcheck.disk.writing import writing
from tollcheck.evaluation import arms, record, station
from tollcheck.evaluation.alarm import alarms
from tollcheck.evaluation.answers import Answer, encode
from tollcheck.evaluation.cases import Corpus, digest_of, load_corpus
from tollcheck.evaluation.graders import grade
from tollcheck.evaluation.journal import Journal
from tollcheck.evaluation.rates import RateCard
from tollcheck.evaluation.record import Outcome, Run, Setup
from tollcheck.llm import Client
from tollcheck.llm.wire import strict_schema
from tollcheck.pipeline import Progress


@dataclass(frozen=True)
class Order:
    """What to run. A model's arm needs the `client`."""

    arm: str
    client: Client | None = None
    limit: int | None = None
    repeat: int = 1
    rate_card: RateCard | None = None
    workers: int = 1
    progress: Progress | None = None


def run(corpus: Corpus, order: Order, out: Path, resume: bool = False) -> Run:
    _begin(out, _setup(corpus, order), resume)
    if order.client:
        journal = Journal(order.client, out, order.rate_card)
        model = arms.Model(order.client.settings.model, journal, order.workers, order.progress)
        produced = list(arms.MODEL_ARMS[order.arm](corpus, model))
    else:
        with exact():
            produced = [arms.Produced(arms.PLAIN_ARMS[order.arm](case)) for case in corpus.cases]
    return _score(corpus, produced, order.arm, out)


def rescore(folder: Path, out: Path, arm: str | None = None) -> Run:
    """Put the recorded answers through today's station and graders, against today's key. No model is called."""
    kept = record.read_run(out)
    if arm not in (None, kept.setup.arm):
        raise InputError(str(out), f"this is a run of {kept.setup.arm}", "Leave out --arm.")
    corpus = load_corpus(folder, kept.setup.limit)
    said = {each.name: arms.Produced(each.said, each.asked) for each in kept.outcomes}
    if any(case.name not in said for case in corpus.cases):  # An injection reads only some of a folder.
        corpus = corpus.only(said)
    if corpus.digest() != kept.setup.corpus:
        raise InputError(str(folder), f"this is not the paperwork that {out} read", "Name that folder, or run again.")
    return _score(corpus, [said[case.name] for case in corpus.cases], kept.setup.arm, out)


def _setup(corpus: Corpus, order: Order) -> Setup:
    plain = Setup(record.FORMAT_VERSION, version("tollcheck"), order.arm, corpus.digest(), order.limit, order.repeat)
    if not order.client:
        return plain
    settings, (instructions, shape, ceiling) = order.client.settings, arms.PROMPTS[order.arm]
    return msgspec.structs.replace(
        plain,
        prompt=digest_of(encode([instructions, strict_schema(shape)])),
        model=settings.model,
        settings={"provider": settings.provider, "temperature": 0, "max_tokens": ceiling},
        rate_card=order.rate_card,
    )


def _begin(out: Path, setup: Setup, resume: bool) -> None:
    """Calls were paid for, so only a run that made none is written over."""
    with writing(out, "folder"):
        is_new = not out.exists() or not any(path.name[0] != "." for path in out.iterdir())
    if not is_new:
        kept = record.read_setup(out)
        changed = [name for name in Setup.__struct_fields__ if getattr(kept, name) != getattr(setup, name)]
        if resume and changed:
            cause = f"the run there differs in its {' and '.join(changed)}"
            raise InputError(str(out), cause, "Resume it as it was begun, or name a new folder.")
        if not resume and (kept.model or changed):
            raise InputError(str(out), "a run is already there", "Add --resume or --rescore, or name a new folder.")
    record.write_setup(out, setup)


def _score(corpus: Corpus, produced: Sequence[arms.Produced], arm: str, out: Path) -> Run:
    with exact():
        outcomes = {each.name: each for each in _outcomes(corpus, produced, arm in arms.MODEL_ARMS)}
    ordered = [outcomes[case.name] for case in corpus.cases]
    for key in corpus.unanswerable:
        nothing = Answer(key.statement_id, ())
        failed = grade(nothing, key, "")
        ordered.append(Outcome(key.statement_id, nothing, nothing, key=key, before=failed, after=failed))
    record.write_outcomes(out, tuple(ordered))
    return record.read_run(out)


def _outcomes(corpus: Corpus, produced: Sequence[arms.Produced], is_model: bool) -> Iterator[Outcome]:
    to_date: station.OutputToDate = {}
    for case, each in sorted(zip(corpus.cases, produced, strict=True), key=lambda pair: pair[0].read.position):
        said, key = each.answer, case.key
        answer = station.derived(said, case.read, to_date)
        text = case.text() if key and any(batch.cites for batch in said.batches) else ""
        before, after = (grade(said, key, text), grade(answer, key, text)) if key else (None, None)
        found = tuple(station.overrides(said, answer)), tuple(alarms(case, answer, is_model))
        yield Outcome(case.name, said, answer, each.asked, *found, key, before, after)
