"""The shapes that the reader's stages hand to each other."""

from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from enum import Enum

from msgspec import Struct, field

from tollcheck.core.places import Line
from tollcheck.core.readings import Held, Reason
from tollcheck.core.records import Alias, Measure
from tollcheck.reading.references import Index
from tollcheck.reading.tokens import Token, listed
from tollcheck.reading.vocabulary import Vocabulary

Span = tuple[int, int, int]  # a line's number, and a start and end in its text


class Setting(Struct, frozen=True):
    """All that the reader is told beside the paper. No booked quantity or kind is in it.

    `watch` is handed each line's tokens before they are read. While it is set, no working is kept.
    """

    measure: Measure
    words: Vocabulary
    refs: Index
    batches: Index
    principal: str = ""
    processor: str = ""
    aliases: Sequence[Alias] = ()
    watch: Callable[[list[Token]], None] | None = None


class Sheet(Struct, frozen=True, gc=False):
    """A piece of one note's paperwork. `borrowed` lines are another note's, and only mention this one.

    What is `ignored` has been accounted for already, and is left out of the tokens.
    """

    lines: tuple[Line, ...]
    borrowed: bool = False
    ignored: frozenset[Span] = frozenset()


class Side(Enum):
    OURS = "the principal's"
    THEIRS = "the processor's or haulier's"
    UNKNOWN = "unknown"


class Role(Enum):
    """What a figure stands for. The value is how `explain` words it."""

    NET = "the net weight"
    QUANTITY = "the material's quantity"
    LISTED = "a weight beside goods"
    TOTAL = "a total"
    SUBTOTAL = "a subtotal"
    CARRIED = "a figure carried between sheets"
    GROSS = "the gross weight"
    TARE = "a tare"
    WEIGHING = "one of two weighings"
    EACH = "the weight of one package"
    PACKAGING = "packaging"
    SAMPLE = "a sample"
    UNCHARGED = "not chargeable"
    ASIDE = "an order, stock, limit or other load"
    NONE = "unlabelled"


MATERIAL = (Role.NET, Role.QUANTITY, Role.LISTED)
STATED = (*MATERIAL, Role.TOTAL)
WEIGHED = (Role.GROSS, Role.TARE, Role.WEIGHING)
NOT_MATERIAL = (Role.EACH, Role.PACKAGING, Role.SAMPLE, Role.UNCHARGED, Role.ASIDE)


class Leaf(Struct, eq=False):
    """One sheet, or one message of a mail thread. `age` counts the messages that were written over it."""

    sheet: Sheet
    passages: list["Passage"] = field(default_factory=list)
    headers: dict[str, list[Token]] = field(default_factory=dict)
    age: int = 0
    side: Side = Side.OURS
    day: date | None = None
    minute: int | None = None
    page: int = 0
    is_slip: bool = False

    @property
    def sentences(self) -> list["Sentence"]:
        return [sentence for passage in self.passages if not passage.is_header for sentence in passage.sentences]

    @property
    def figures(self) -> list["Figure"]:
        return [figure for passage in self.passages for figure in passage.figures]

    @property
    def tokens(self) -> list[Token]:
        return [token for passage in self.passages for token in passage.tokens]


class Passage(Struct, eq=False):
    """A line, a table row, or prose that runs over several lines. It `is_continued` on any page but the first."""

    leaf: Leaf
    tokens: list[Token]
    table: int = 0
    is_header: bool = False
    is_continued: bool = False
    sentences: list["Sentence"] = field(default_factory=list)

    @property
    def figures(self) -> list["Figure"]:
        return [figure for sentence in self.sentences for figure in sentence.figures]

    def before(self, token: Token) -> list[Token]:
        return self.tokens[: self.tokens.index(token)]


class Sentence(Struct, eq=False):
    passage: Passage
    tokens: list[Token]
    tags: frozenset[str]
    is_prose: bool
    figures: list["Figure"] = field(default_factory=list)

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(dict.fromkeys(token.line for token in self.tokens))

    @property
    def weights(self) -> list["Figure"]:
        return [figure for figure in self.figures if not figure.is_count]

    def has(self, tags: str) -> bool:
        return not self.tags.isdisjoint(listed(tags))

    def clause(self, token: Token) -> list[Token]:
        return [each for each in self.tokens if each.clause == token.clause]


class Figure(Struct, eq=False):
    """A number that is, or may be, a quantity. It takes the tokens `first` to `last` of its sentence.

    `unit` is empty when the paper gives none. `doubt` says why the value cannot be relied on: it may have a `hedge`
    such as "about", or be `is_two_way`, as 12.500 is.
    `original` is the weight in another unit that this one stands for. `is_extra` marks further material.
    A number that `is_loose` has no unit, label or cue: it is looked at only if it is near the quantity.
    """

    sentence: Sentence
    token: Token
    first: int
    last: int
    value: Decimal
    unit: str
    doubt: str = ""
    hedge: str = ""
    is_two_way: bool = False
    is_count: bool = False
    is_extra: bool = False
    is_loose: bool = False
    original: "Figure | None" = None
    stated_on: Line | None = None
    role: Role = Role.NONE
    label: frozenset[str] = frozenset()

    @property
    def line(self) -> Line:
        return self.stated_on or self.token.line

    @property
    def leaf(self) -> Leaf:
        return self.sentence.passage.leaf

    @property
    def passage(self) -> Passage:
        return self.sentence.passage

    @property
    def is_bare(self) -> bool:
        """Whether no unit is written after the number."""
        return self.first == self.last

    def is_labelled(self, tags: str) -> bool:
        return not self.label.isdisjoint(listed(tags))

    def is_in(self, unit: str) -> bool:
        return self.unit in ("", unit)

    @property
    def is_continued(self) -> bool:
        return self.sentence.passage.is_continued

    def before(self, whole: bool = False) -> list[Token]:
        """The tokens back to the figure before: those in this clause, or all of them."""
        start = max((each.last + 1 for each in self.sentence.figures if each.last < self.first), default=0)
        return [each for each in self.sentence.tokens[start : self.first] if whole or each.clause == self.token.clause]

    def after(self, whole: bool = False) -> list[Token]:
        tokens = self.sentence.tokens
        end = min((each.first for each in self.sentence.figures if each.first > self.last), default=len(tokens))
        return [each for each in tokens[self.last + 1 : end] if whole or each.clause == tokens[self.last].clause]


class Unsettled(Exception):
    """Raised by any stage that cannot go on without guessing."""

    def __init__(
        self, reason: Reason, lines: Sequence[Line], detail: str = "", candidates: Sequence[Decimal] = ()
    ) -> None:
        super().__init__(reason)
        self.held = Held(reason, tuple(dict.fromkeys(lines)), tuple(candidates), detail)
