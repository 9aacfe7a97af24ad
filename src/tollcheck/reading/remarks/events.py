"""What a remark does to a note, kept apart from the printed figures until the resolver replays it."""

from collections.abc import Sequence
from datetime import date
from enum import Enum

from msgspec import Struct

from tollcheck.core.dates import dates_of
from tollcheck.core.places import Line
from tollcheck.core.readings import Reason
from tollcheck.reading.layout import minute_in
from tollcheck.reading.paper import Figure, Leaf, Passage, Sentence
from tollcheck.reading.tokens import Sort, Token


class Act(Enum):
    """The value is how `explain` words it."""

    SET = "corrects the quantity"
    UP = "adds to the quantity"
    DOWN = "takes off the quantity"
    FURTHER = "lists further material"
    CANCEL = "cancels"
    REINSTATE = "reinstates the note"
    WITHDRAW = "withdraws a correction"
    REPLACE = "replaces another copy"
    REPLACED = "is replaced"
    CLAIM = "only claimed or asked for"
    ACCEPT = "accepts a claim"
    REFUSE = "refuses a change"
    CONFIRM = "confirms the quantity"
    CLOSE = "closes the matter"
    OPEN = "leaves the matter open"
    DOUBT = "casts doubt on the quantity"


CHANGES = (Act.SET, Act.UP, Act.DOWN)


class Event(Struct, eq=False):
    """`old` is the figure that the remark says it replaces. A claim keeps in `claimed` what it would do.

    A doubt or an open matter that `is_firm` is not explained away by the remark round it.
    """

    act: Act
    sentence: Sentence
    figure: Figure | None = None
    old: Figure | None = None
    claimed: Act | None = None
    reason: Reason = Reason.WEIGHT_DOUBTED
    detail: str = ""
    tokens: Sequence[Token] = ()
    is_firm: bool = False

    @property
    def lines(self) -> tuple[Line, ...]:
        return self.sentence.lines

    @property
    def passage(self) -> Passage:
        return self.sentence.passage

    @property
    def leaf(self) -> Leaf:
        return self.passage.leaf

    def stamp(self) -> tuple[date | None, int | None]:
        """The day and minute that the remark itself carries. "The entry of 10/02" dates something else."""
        for tokens in (self.sentence.tokens, self.passage.tokens):
            for position, token in enumerate(tokens):
                refers = position and tokens[position - 1].word in ("of", "dated", "from")
                if token.sort is Sort.DATE and not refers and (days := dates_of(token.word)):
                    return days[0], minute_in(tokens[position : position + 4])
        return None, minute_in(self.passage.tokens[:3])


def same_remark(one: Event, other: Event) -> bool:
    """One passage, one mail or slip, or undated lines that follow each other."""
    if one.leaf is not other.leaf:
        return False
    if one.passage is other.passage:
        return True
    stamps = one.stamp(), other.stamp()
    if all(any(part is not None for part in stamp) for stamp in stamps):
        return stamps[0] == stamps[1]
    passages = one.leaf.passages
    return (
        bool(one.leaf.headers)
        or one.leaf.is_slip
        or abs(passages.index(one.passage) - passages.index(other.passage)) == 1
    )


def of(events: Sequence[Event], *acts: Act) -> list[Event]:
    return [event for event in events if event.act in acts]
