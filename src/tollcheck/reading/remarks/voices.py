"""Who speaks in a remark: the principal's side, or the processor's or haulier's."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from tollcheck.reading.paper import Sentence, Side
from tollcheck.reading.tokens import Token, has, lower_words, says


def voice_of(sentence: Sentence, said: Token) -> Side:
    """Whose word a figure or a cue is."""
    passage = sentence.passage
    if passage.leaf.side is not Side.OURS:
        return passage.leaf.side
    before, at = passage.before(said), sentence.tokens.index(said)
    is_quoted = sum(token.word == '"' for token in before) % 2
    if is_quoted and (has(before, "party") or says(before, "label sticker text")):
        return Side.THEIRS
    if is_quoted:
        return Side.UNKNOWN
    if _is_attributed(list(takewhile(lambda token: not token.is_number, sentence.tokens[at + 1 :]))):
        return Side.THEIRS
    if side := _nearest_speaker(sentence.tokens, at):
        return side
    first, last = passage.sentences[0], passage.sentences[-1]
    is_signed = last is not sentence and not last.figures and len(last.tokens) < 7 and is_their_signature(last.tokens)
    colon = next((position for position, token in enumerate(first.tokens[:12]) if token.word == ":"), 0)
    is_headed = first is not sentence and has(first.tokens[:colon], "party") and not sentence.has("ours")
    return Side.THEIRS if is_headed or (is_signed and sentence.has("correct add deduct reweigh cancel")) else Side.OURS


def is_their_signature(tokens: Sequence[Token]) -> bool:
    is_name = not has(tokens, "ours principal say to from pronoun accept small")
    return is_name and has(tokens, "party") and not any(token.is_unknown for token in lower_words(tokens))


def _is_attributed(after: Sequence[Token]) -> bool:
    """Whether a speaker is named after the figure: "... according to the driver", "... (Wendmere)"."""
    words = [token for token in takewhile(lambda token: not token.has("ours principal"), after) if token.word != "the"]
    return any(
        token.has("party")
        and (
            lead.says("according_to per as_per says by") or (lead.says("- ( /") and len(after) - after.index(token) < 5)
        )
        for lead, token in pairwise(words)
    )


def _nearest_speaker(tokens: Sequence[Token], at: int) -> Side | None:
    for position in reversed(range(at)):
        token = tokens[position]
        clause = [each for each in tokens[:at] if each.clause == token.clause]
        earlier = clause[: clause.index(token)]
        if token.has("ours principal") and not token.says("us me"):
            # In "they say our net should be ..." the speaker is still they.
            if not (has(earlier, "party") and has(earlier, "say ask")):
                return Side.OURS
        elif token.has("reweigh") and not has(clause, "party"):
            if not earlier or not has(tokens[:position], "say ask"):
                return Side.OURS
        elif (
            token.has("party")
            and not has(tokens[position - 1 : position], "party")
            and (side := _part_played(tokens, position, at))
        ):
            return side
    said = next(
        (position for position, token in enumerate(tokens[:at]) if token.has("say ask") and not token.has("correct")),
        None,
    )
    is_hearsay = said and not has(tokens[:said], "note scale printed reweigh row ticket topic")
    return Side.UNKNOWN if is_hearsay else None


def _part_played(tokens: Sequence[Token], position: int, at: int) -> Side | None:
    """Whose word the figure is, given a party that is named before it. None if the party only gets or sends goods."""
    party, lead, between = tokens[position], tokens[position - 1 : position], tokens[position + 1 : at]
    if says(lead, "according_to per as_per") or has(lead, "say ordered"):
        return Side.THEIRS
    governor = tokens[position - 2 : position - 1] if says(lead, "the") else lead
    is_object = says(governor, "to for with") or says(lead, "sent told") or has(lead, "to from")
    if is_object and (has(lead, "to") or not has(between, "say ask")):
        return None
    if has(tokens[:position], "accept") or (
        has(tokens[at:], "accept") and not has(tokens, "negation refuse condition")
    ):
        return Side.UNKNOWN
    if has([party, *between], "say ask") or (position < 3 and says(between[:5], ":")):
        return Side.THEIRS
    owns = party.word.endswith("'s") or party.says("their theirs his her your yours")
    acts = has(between, "correct reweigh scale printed ordered note")
    if party.clause == tokens[at].clause:
        is_agent = position < 2 or lead[0].clause != party.clause or says(lead, "the by that")
        if is_agent and (acts or (owns and has(between, "weight net quantity"))):
            return Side.THEIRS
        if owns or acts or has([*between, tokens[at]], "weight cancel add deduct"):
            return Side.UNKNOWN
    return Side.UNKNOWN if owns and not has(between, "ours actual correct reweigh") else None
