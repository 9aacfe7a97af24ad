"""The ways of reading that can be measured."""

import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeVar

import msgspec

from tollcheck import pipeline
from tollcheck.core.places import Line
from tollcheck.core.quantities import UNITS, total, values_of
from tollcheck.core.records import Measure
from tollcheck.core.results import Movement, StatementResult, Status, Verdict
from tollcheck.evaluation import packet_prompt
from tollcheck.evaluation.answers import QUANTITIES, Answer, BatchAnswer, Cite, Reference, answer_of
from tollcheck.evaluation.cases import Case, Corpus, digest_of
from tollcheck.evaluation.station import derived
from tollcheck.llm import Asker
from tollcheck.second_reader import SecondReader, prompt, propose, question_for

Job = TypeVar("Job")
Done = TypeVar("Done")

_PRINTED = re.compile(rf"(?<![\w.,-])(\d+(?:[.,]\d+)*) ?(?:{'|'.join(UNITS)})\b", re.I)


class Asked(msgspec.Struct, frozen=True, omit_defaults=True):
    """What came of asking a model about one held note, or about the whole packet. `question` finds its call."""

    question: str
    result: str
    why: str = ""
    ref: str = ""
    quantity: Decimal | None = None


class Produced(msgspec.Struct, frozen=True):
    answer: Answer
    asked: tuple[Asked, ...] = ()


@dataclass(frozen=True)
class Model:
    name: str
    asker: Asker
    workers: int = 1
    progress: pipeline.Progress | None = None

    def each(self, work: Callable[[Job], Done], jobs: list[Job]) -> Iterator[Done]:
        pool = ThreadPoolExecutor(self.workers)
        try:
            for count, done in enumerate(pool.map(work, jobs), 1):
                if self.progress:
                    self.progress(count, len(jobs))
                yield done
        finally:
            pool.shutdown(cancel_futures=True)


def booked(case: Case) -> Answer:
    return _counted(case, lambda movement: (movement.booked, None), opens_notes=False)


def notes(case: Case) -> Answer:
    return _counted(case, _first_printed, opens_notes=True)


def reader(case: Case) -> Answer:
    return answer_of(case.read)


def stub(case: Case) -> Answer:
    batches = (
        BatchAnswer(row.batch_id, row.provided, row.returned, row.output, Decimal(0), Verdict.WITHIN_TERMS.value)
        for row in case.paperwork.statement.rows
    )
    return Answer(case.read.statement_id, tuple(batches))


def note_model(corpus: Corpus, model: Model) -> Iterable[Produced]:
    """The notes are asked about first, several at once; the pipeline then finds each reply waiting."""
    held = [
        (case.paperwork, movement, movement.note)
        for case in corpus.cases
        for _, movement in case.read.movements(Status.HELD)
        if movement.note
    ]
    list(model.each(lambda job: propose(model.asker, model.name, *job), held))
    second = SecondReader(model.asker, model.name, trusted=True)
    results = {each.file: each for each in second.with_proposals(pipeline.run(corpus.loaders, second)).statements}
    for case in corpus.cases:
        result = results[case.read.file]
        yield Produced(answer_of(result), tuple(_asked(result, case.paperwork.contract.measure)))


def _asked(result: StatementResult, measure: Measure) -> Iterator[Asked]:
    for movement in (each for batch in result.batches for each in batch.movements):
        if (proposal := movement.proposal) and movement.note:
            question = digest_of(question_for(movement.note, measure))
            yield Asked(question, proposal.result, proposal.why, movement.ref, proposal.quantity)


def packet_model(corpus: Corpus, model: Model) -> Iterable[Produced]:
    def read(case: Case) -> Produced:
        question, ceiling, name = packet_prompt.question(case), packet_prompt.max_tokens(case), case.read.statement_id
        call, reply = model.asker.ask(packet_prompt.INSTRUCTIONS, question, packet_prompt.Reply, ceiling)
        if reply is None:
            return Produced(Answer(name, ()), (Asked(digest_of(question), str(call.failure), call.why),))
        answer = Answer(name, reply.batches, reply.movements_without_note, confidence=reply.confidence)
        return Produced(answer, (Asked(digest_of(question), "answered"),))

    return model.each(read, list(corpus.cases))


PLAIN_ARMS = {"booked": booked, "notes": notes, "reader": reader, "stub": stub}
MODEL_ARMS = {"note-model": note_model, "packet-model": packet_model}
PROMPTS = {
    "note-model": (prompt.INSTRUCTIONS, prompt.Reply, prompt.MAX_TOKENS),
    "packet-model": (packet_prompt.INSTRUCTIONS, packet_prompt.Reply, packet_prompt.TOKENS_A_BATCH),
}

_Reading = tuple[Decimal | None, Line | None]


def _first_printed(movement: Movement) -> _Reading:
    for line in movement.note.lines if movement.note else ():
        if (found := _PRINTED.search(line.text)) and (values := values_of(found[1])):
            return next(iter(values.values())), line
    return None, None


def _counted(case: Case, read: Callable[[Movement], _Reading], opens_notes: bool) -> Answer:
    """A baseline's answer: its own reading of each movement, summed, and judged by the rules."""
    batches, missing, held = [], [], []
    for batch in case.read.batches:
        absent = [each for each in batch.movements if opens_notes and not each.note]
        readings = [(each, *read(each)) for each in batch.movements if each.note or not opens_notes]
        missing += [Reference(batch.batch_id, each.ref) for each in absent]
        held += [Reference(batch.batch_id, each.ref) for each, figure, _ in readings if figure is None]
        cites = [Cite(each.ref, line.text.strip()) for each, figure, line in readings if line and figure != each.booked]
        sums = [_sum([figure for each, figure, _ in readings if each.kind is kind]) for kind in QUANTITIES.values()]
        batches.append(BatchAnswer(batch.batch_id, sums[0], sums[1], sums[2], None, None, tuple(cites)))
    return derived(Answer(case.read.statement_id, tuple(batches), tuple(missing), tuple(held)), case.read, {})


def _sum(figures: list[Decimal | None]) -> Decimal | None:
    return None if None in figures else total(each for each in figures if each)
