"""What has been found on a note so far: its printed figures, and apart from them the events that may change them."""

from msgspec import Struct, field

from tollcheck.core.readings import Reason
from tollcheck.reading.figures.equivalents import CLOSELY, could_be_one
from tollcheck.reading.paper import MATERIAL, NOT_MATERIAL, STATED, Figure, Role, Sentence
from tollcheck.reading.remarks.events import CHANGES, Act, Event
from tollcheck.reading.remarks.subjects import PACKING_WORDS
from tollcheck.reading.working import Working


class Findings(Struct):
    """`unit` is the contract's."""

    unit: str
    working: Working
    printed: list[Figure] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)

    def weights(self, *roles: Role) -> list[Figure]:
        return [each for each in self.printed if not each.is_count and (not roles or each.role in roles)]

    def having(self, *acts: Act) -> list[Event]:
        return [event for event in self.events if event.act in acts]

    def figures_of(self, *acts: Act) -> list[Figure]:
        return [event.figure for event in self.having(*acts) if event.figure]

    @property
    def has_weight(self) -> bool:
        """Whether the goods have been given a weight of any sort, in any unit."""
        return bool(self.weights(*STATED, Role.GROSS, Role.WEIGHING))

    @property
    def has_quantity(self) -> bool:
        """Whether the material's quantity has been given in the contract unit."""
        roles = {each.role for each in [*self.weights(), *self.figures_of(Act.SET)] if each.is_in(self.unit)}
        return bool(roles & {*STATED, Role.NONE}) or {Role.GROSS, Role.TARE} <= roles

    def is_repeat(self, figure: Figure) -> bool:
        known = [each for each in self.weights() if each.role not in NOT_MATERIAL]
        known += self.figures_of(*CHANGES, Act.FURTHER, Act.CLAIM, Act.CONFIRM)
        known += [each.original for each in known if each.original]
        if figure.is_in(self.unit):
            return any(each.value == figure.value for each in known)
        comparable = [each for each in known if each.unit != figure.unit or each.value == figure.value]
        return any(could_be_one(figure, each, CLOSELY, self.unit) for each in comparable)

    def is_far(self, figure: Figure) -> bool:
        """Whether a weight is too small or too large to be another account of the quantity."""
        rows = [each.value for each in self.weights(*STATED)]
        return bool(rows) and not min(rows) <= figure.value * 2 <= sum(rows) * 3

    def is_light(self, figure: Figure) -> bool:
        return any(figure.value * 2 < each.value for each in self.weights(*MATERIAL))

    def keep(self, figure: Figure, role: Role | None = None) -> None:
        figure.role = role or figure.role
        self.printed.append(figure)

    def keep_aside(self, figure: Figure) -> None:
        other = Role.PACKAGING if figure.sentence.has(PACKING_WORDS) else Role.ASIDE
        self.keep(figure, None if figure.role in NOT_MATERIAL else other)

    def keep_further(self, figure: Figure) -> None:
        figure.is_extra = True
        self.keep(figure, Role.QUANTITY)
        self.record(Act.FURTHER, figure)

    def pass_over(self, figure: Figure, why: str, rule: str = "") -> None:
        self.working.set_aside(figure.line, f"{figure.token.text} is {why}", rule)

    def record(self, act: Act, figure: Figure) -> None:
        self.events.append(Event(act, figure.sentence, figure, reason=Reason.CORRECTION_UNCLEAR))

    def claim(self, figure: Figure, act: Act | None, *, needs_answer: bool = False) -> None:
        self.events.append(Event(Act.CLAIM, figure.sentence, figure, claimed=act or Act.SET, is_firm=needs_answer))

    def doubt(self, about: Figure | Sentence, reason: Reason, detail: str = "", *, firm: bool = True) -> None:
        sentence, figure = (about.sentence, about) if isinstance(about, Figure) else (about, None)
        self.events.append(Event(Act.DOUBT, sentence, figure, reason=reason, detail=detail, is_firm=firm))
