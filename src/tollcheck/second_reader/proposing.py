"""One held note to one proposal."""

from tollcheck.core.identifiers import identity
from tollcheck.core.proposals import Proposal
from tollcheck.core.quantities import exact, plain, total
from tollcheck.core.readings import Note, Reason
from tollcheck.core.records import Kind, Measure, Paperwork
from tollcheck.core.results import Decided, Movement
from tollcheck.llm import Asker
from tollcheck.second_reader.checks import REFUSALS, Refused, checked
from tollcheck.second_reader.prompt import INSTRUCTIONS, MAX_TOKENS, Reply

LONGEST_NOTE = 12_000

_PAPER_IN_DOUBT = {
    *(Reason.CONTINUATION_MISSING, Reason.CONTINUATION_SHARED, Reason.TWO_NOTES),
    *(Reason.DAMAGED, Reason.UNSURE_SCAN),
}


def question_for(note: Note, measure: Measure) -> str:
    """The note and the unit. Nothing of the booking or the statement is in it."""
    return "\n".join([f"Contract unit: {measure.unit}", "Note:", *(line.text for line in note.lines)])


def propose(asker: Asker, model: str, paperwork: Paperwork, movement: Movement, note: Note) -> Proposal:
    measure = paperwork.contract.measure
    try:
        if len(question := question_for(note, measure)) > LONGEST_NOTE:
            raise Refused("too-long")
        call, reply = asker.ask(INSTRUCTIONS, question, Reply, MAX_TOKENS)
        if reply is None:
            return Proposal(model, str(call.failure), call.why)
        with exact():
            figures = checked(reply, note.lines, measure)
            quantity = total(each.signed for each in figures)
    except Refused as refusal:
        return Proposal(model, str(refusal), REFUSALS[str(refusal)])
    caution = _caution(paperwork, movement, note)
    return Proposal(model, "proposed", caution and f"only a person may accept it, since {caution}", quantity, figures)


def as_decision(proposal: Proposal, by: str) -> Decided | None:
    if proposal.quantity is None:
        return None
    working = " ".join(f"{'-' if each.signed < 0 else '+'} {plain(abs(each.signed))}" for each in proposal.figures)
    why = f"each figure was found on its line: {working.removeprefix('+ ')}"
    return Decided(proposal.quantity, proposal.figures[-1].line, by, why)


def _caution(paperwork: Paperwork, movement: Movement, note: Note) -> str:
    """What the model was not shown, and so cannot have allowed for."""
    options, said = paperwork.contract.options, note.particulars
    reason = movement.held and movement.held.reason
    booked = [each for each in paperwork.statement.bookings if identity(each.ref) == identity(movement.ref)]
    places = {(identity(each.batch_id), each.kind) for each in booked}
    has_materials = any(
        row.materials and (identity(row.batch_id), movement.kind) in places for row in paperwork.statement.rows
    )
    if reason in _PAPER_IN_DOUBT:
        return "the paper itself is in doubt"
    if reason is Reason.NOT_DIVIDED or len(places) > 1 or said.is_for_several_batches or has_materials:
        return "the note may have to be divided"
    if reason is Reason.KIND_CONTRADICTS or movement.kind not in said.kinds:
        return "the note is for another kind of movement"
    if movement.booked < 0 or said.is_reversal or said.is_rework:
        return "the movement reverses another"
    if options.basis != "net" or (options.output_basis != "received" and movement.kind is Kind.OUTPUT):
        return "the contract does not count the plain net weight"
    return ""
