"""A piece of a sentence that is judged by itself, with what has happened on the note before it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby

from msgspec import Struct

from tollcheck.core.readings import Reason
from tollcheck.reading import witness
from tollcheck.reading.paper import Sentence
from tollcheck.reading.remarks.events import CHANGES, Act, Event
from tollcheck.reading.tokens import Token, has, is_negated


class Remark(Struct, frozen=True, dict=True):
    sentence: Sentence
    tokens: list[Token]
    has_weight: bool
    earlier: Sequence[Event]

    @cached_property
    def words(self) -> list[Token]:
        return [token for token in self.tokens if token.is_word]

    @cached_property
    def likely(self) -> dict[str, float]:
        return witness.acts(self.tokens)

    @property
    def in_dispute(self) -> bool:
        return bool(self.follows(Act.CLAIM, Act.OPEN))

    @property
    def is_changed(self) -> bool:
        return bool(self.follows(*CHANGES, Act.CANCEL))

    @property
    def is_supposed(self) -> bool:
        return self.has("condition ask") or self.tokens[-1].word == "?"

    def follows(self, *acts: Act) -> list[Event]:
        return [event for event in self.earlier if event.act in acts]

    def has(self, tags: str) -> bool:
        return has(self.tokens, tags)

    def cue(self, tags: str) -> Token | None:
        """The first word with one of the tags that is not negated."""
        return next((each for each in self.tokens if each.has(tags) and not is_negated(self.tokens, each)), None)

    def clause(self, token: Token) -> list[Token]:
        return [each for each in self.tokens if each.clause == token.clause]

    def does(self, act: Act, reason: Reason = Reason.WEIGHT_DOUBTED, *, firm: bool = False) -> Event:
        return Event(act, self.sentence, reason=reason, tokens=self.tokens, is_firm=firm)

    def is_unclear(self, *, firm: bool = True) -> Event:
        return self.does(Act.DOUBT, Reason.CORRECTION_UNCLEAR, firm=firm)


def remarks_in(sentence: Sentence, earlier: Sequence[Event] = ()) -> Iterator[Remark]:
    """Each cell of a form is a remark, and so are the clauses before and after a weight."""
    tokens = sentence.tokens
    weighed = {tokens[at].clause for each in sentence.weights for at in (each.first, each.last)}
    cell, keys = 0, {}
    for position, token in enumerate(tokens):
        is_labelled = ":" in (token.word, tokens[position - 1].word)
        cell += token.opens_cell and not is_labelled and not (sentence.is_prose and token.text.islower())
        keys[token] = (cell, token.clause in weighed)
    for (_, has_weight), group in groupby(tokens, key=keys.__getitem__):
        yield Remark(sentence, list(group), has_weight, earlier)
