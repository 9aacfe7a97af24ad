"""Give every weight on a note its part: a printed figure, a change, a claim, or something set aside."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tollcheck.core.quantities import UNITS
from tollcheck.core.readings import Reason
from tollcheck.core.records import Kind, Measure
from tollcheck.reading import witness
from tollcheck.reading.acts import acts_in, is_negated
from tollcheck.reading.changes import change_of, is_replaced, is_spelt_out, words_before
from tollcheck.reading.events import CHANGES, Act, Event
from tollcheck.reading.figures import is_plausible
from tollcheck.reading.paper import MATERIAL, NOT_MATERIAL, Figure, Leaf, Role, Sentence, Side
from tollcheck.reading.particulars import kinds_of
from tollcheck.reading.sides import voice_of
from tollcheck.reading.subjects import PACKING_WORDS, is_about_another_load, is_about_packing, is_compared_with_theirs
from tollcheck.reading.tokens import Sort, Token, tags_of
from tollcheck.reading.working import Working

_CLASS = {Act.SET: "new", Act.UP: "up", Act.DOWN: "down"}
_PARTS = (Role.GROSS, Role.TARE, Role.WEIGHING)
_SUMS = (Role.TOTAL, Role.SUBTOTAL, Role.CARRIED)


@dataclass(slots=True)
class Findings:
    """The printed figures of a note, and apart from them the events that may change them."""

    printed: list[Figure] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)


def interpret(leaves: Sequence[Leaf], measure: Measure, working: Working) -> Findings:
    sorter = _Sorter(measure, working, Kind.ISSUE not in kinds_of(leaves[0])[0])
    for leaf in leaves:
        for passage in leaf.passages:
            for sentence in passage.sentences if not passage.is_header else ():
                sorter.read(sentence)
    return sorter.found


class _Sorter:
    def __init__(self, measure: Measure, working: Working, is_inward: bool) -> None:
        self.measure, self.working, self.is_inward, self.found = measure, working, is_inward, Findings()
        self.numbers: list[Token] = []

    def read(self, sentence: Sentence) -> None:
        if self._is_about_another_note(sentence):
            return
        events = self.found.events
        before = len(events)
        for figure in sentence.figures:
            if figure.is_count:
                if not self._has_base() or not sentence.is_prose:
                    self.found.printed.append(figure)
            else:
                self._place(figure)
        olds = [each for each in sentence.figures if not each.is_count and is_replaced(each)]
        for event in events[before:]:
            event.old = olds[0] if olds else None
        if olds and olds[0].first == olds[0].last and not any(each.value == olds[0].value for each in self.found.printed) and any(token.word == olds[0].token.word for token in self.numbers):
            del events[before:]
        self.numbers += [token for token in sentence.tokens if token.sort is Sort.NUMBER and all(token is not each.token for each in sentence.figures)]
        events.extend(list(acts_in(sentence, events)))

    def _is_about_another_note(self, sentence: Sentence) -> bool:
        passage = sentence.passage
        leaf = passage.leaf
        is_risky = sentence.has("cancel", "correct", "wrong", "withdraw", "replaced", "deduct", "add")
        if leaf.sheet.borrowed:
            if not sentence.has("own"):
                return True
            if sentence.has("foreign") or not leaf.headers:
                if is_risky or sentence.has("replace"):
                    self._doubt(sentence, Reason.CORRECTION_UNCLEAR, "another note speaks of this one")
                return True
            return False
        if not sentence.has("foreign") or sentence.has("own") and not is_risky:
            return False
        at = next(position for position, token in enumerate(sentence.tokens) if token.has("foreign"))
        leads = tags_of(sentence.tokens[:at])
        if sentence.has("own") or leads & {"replaced", "cancel"}:
            self._doubt(sentence, Reason.CORRECTION_UNCLEAR, "it speaks of two notes")
        elif not self._has_base() and not is_risky or any(each.first < at for each in sentence.figures):
            return False
        for line in sentence.lines:
            self.working.set_aside(line, "about another note")
        return True

    def _has_base(self) -> bool:
        return any(not each.is_count and each.role in (*MATERIAL, Role.TOTAL, Role.GROSS, Role.WEIGHING) for each in self.found.printed)

    def _has_net(self) -> bool:
        """Whether the material's weight in the contract unit has been given yet."""
        figures = [*self.found.printed, *(event.figure for event in self.found.events if event.figure and event.act is Act.SET)]
        own = [each for each in figures if not each.is_count and self._is_native(each)]
        roles = {each.role for each in own}
        return bool(roles & {*MATERIAL, Role.TOTAL, Role.NONE}) or {Role.GROSS, Role.TARE} <= roles

    def _is_native(self, figure: Figure) -> bool:
        return figure.unit in ("", self.measure.unit)

    def _doubt(self, sentence: Sentence, reason: Reason, detail: str = "", figure: Figure | None = None, firm: bool = True) -> None:
        self.found.events.append(Event(Act.DOUBT, sentence, figure, reason=reason, detail=detail, is_firm=firm))

    def _aside(self, figure: Figure, why: str, rule: str = "") -> None:
        self.working.set_aside(figure.line, f"{figure.token.text} is {why}", rule)

    def _place(self, figure: Figure) -> None:
        sentence = figure.sentence
        act = change_of(figure)
        in_remark = sentence.is_prose or act is not None or figure.is_loose or self._follows_correction(figure)
        side = voice_of(sentence, figure.token) if in_remark or sentence.has("party") or figure.leaf.side is not Side.OURS else Side.OURS
        if not self._has_net() and not sentence.has("say", "ask", "correct") and figure.leaf.side is not Side.THEIRS:
            side = side if "party" in tags_of(figure.before()[-3:]) and "moved" not in figure.label and figure.role is not Role.NET else Side.OURS
        if self._is_earlier_issue(figure):
            figure.role = Role.ASIDE
            self.found.printed.append(figure)
        elif is_replaced(figure) and (self._has_base() or sentence.is_prose) and figure.role is not Role.ASIDE:
            self._replaced(figure)
        elif figure.role is Role.ASIDE and sentence.has("equivalent") and self._states_equivalent(replace(figure, role=Role.NONE), act):
            return
        elif figure.role in NOT_MATERIAL and not self._is_taken_off_gross(figure) and self._is_no_material(figure, act):
            self.found.printed.append(figure)
        elif self._is_taken_off_gross(figure):
            figure.role = Role.TARE
            self.found.printed.append(figure)
        elif figure.leaf.side is Side.UNKNOWN and figure.leaf.age and self._has_net() and not self._repeats(figure):
            self.found.events.append(Event(Act.CLAIM, sentence, figure, claimed=act or Act.SET, is_firm=True))
        elif side is Side.THEIRS or (side is Side.UNKNOWN and act is not None and not self._has_base()):
            self.found.events.append(Event(Act.CLAIM, sentence, figure, claimed=act or Act.SET))
        elif figure.role is not Role.NET and [token.word for token in figure.before()] in (["of", "the"], ["out", "of", "the"]) and not self._has_base():
            figure.role = Role.ASIDE
            self.found.printed.append(figure)
        elif self._states_equivalent(figure, act):
            return
        elif is_replaced(figure):
            figure.doubt = "it is struck out"
            self._print(figure)
        elif not in_remark:
            is_first = not self._has_net()
            self._print(figure)
            if figure.is_continued and figure.role in MATERIAL:
                self.found.events.append(Event(Act.FURTHER, sentence))
            elif is_first:
                self._completes(figure)
        elif not self._is_native(figure) and act is None and any(each.value == figure.value and each.unit == figure.unit for each in self.found.printed):
            self._aside(figure, "a figure that the note has already given")
        elif self._outranks_mentions(figure, act):
            figure.role = Role.TOTAL if figure.role is Role.TOTAL else Role.NET
            self.found.printed.append(figure)
        elif not self._has_net() and (act is not Act.DOWN or not self._has_base()) and not self._corrects_other_unit(figure, act):
            self._first_statement(figure, act, side)
        else:
            self._remarked(figure, act, side)

    def _is_earlier_issue(self, figure: Figure) -> bool:
        """On a note for goods that come in, what was sent out before is another movement."""
        near = [*figure.before()[-4:], *figure.after()[:5], *figure.token.heading]
        words = {token.word for token in near}
        is_sent = "sending" in tags_of(near) and not tags_of(near) & {"inward", "correct"} and "back" not in words
        is_sent = is_sent and ("we" in words or "party" not in tags_of(near))
        return self.is_inward and is_sent and figure.role is not Role.NET and not figure.leaf.is_slip

    def _is_taken_off_gross(self, figure: Figure) -> bool:
        """`Gross 5,400 kg less bins 164 kg` gives a tare."""
        weights = [each for each in self.found.printed if not each.is_count and each.role not in NOT_MATERIAL]
        words = figure.before(whole=True)[-4:]
        is_less = any(token.word in ("less", "minus") for token in words) and bool(tags_of([*words, *figure.after()]) & {*PACKING_WORDS, "container", "tare"})
        if not is_less or not weights or any(each.role is Role.NET for each in weights) or figure.role in (Role.EACH, Role.NET):
            return False
        if weights[-1].role in MATERIAL and weights[-1].sentence is figure.sentence:
            weights[-1].role = Role.GROSS
        return weights[-1].role in (Role.GROSS, Role.TARE)

    def _outranks_mentions(self, figure: Figure, act: Act | None) -> bool:
        """Whether this is the first labelled net, after weights that the same prose only mentioned."""
        stated = [each for each in self.found.printed if not each.is_count and each.role in (*MATERIAL, Role.TOTAL)]
        mentioned = all(each.role is not Role.NET and each.sentence.is_prose and each.leaf is figure.leaf for each in stated)
        is_net = figure.role in (Role.NET, Role.TOTAL) or "actual" in figure.label
        return bool(stated) and mentioned and is_net and (act is None or (act is Act.SET and not figure.sentence.has("correct", "reweigh")))

    def _follows_correction(self, figure: Figure) -> bool:
        """Whether a bare figure stands in a remark, or on a slip, that has said the note is wrong."""
        passage = figure.sentence.passage
        if not self._has_base() or passage.table:
            return False
        earlier = passage.tokens[: passage.tokens.index(figure.token)]
        if figure.leaf.is_slip or (figure.leaf.headers and figure.leaf is not self.found.printed[0].leaf):
            return True
        above = figure.leaf.passages[figure.leaf.passages.index(passage) - 1]
        if len(above.tokens) < 8 and not any(each.figures for each in above.sentences):
            earlier = [*(token for token in above.tokens if token.has("correct", "reweigh")), *earlier]
        words = sum(token.sort is Sort.WORD and token.text.islower() and not token.tags and token.word not in UNITS for token in passage.tokens)
        is_wordy = words > 3 and not any(token.opens_cell for token in passage.tokens[1:])
        is_said = any(each.act in CHANGES for each in self.found.events) or any(each.is_prose for each in passage.sentences)
        is_said = is_said and not any(token.opens_cell for token in passage.tokens[1:]) and not figure.is_continued
        return is_wordy or is_said or bool(tags_of(earlier) & {"correct", "wrong", "reweigh", "say", "ask"})

    def _replaced(self, figure: Figure) -> None:
        self._aside(figure, "named as the figure that no longer counts", "C-2")
        others = [each for sentence in figure.sentence.passage.sentences for each in sentence.figures if not each.is_count]
        is_printed = any(each.value == figure.value for each in self.found.printed)
        is_alone = others == [figure] or (not is_printed and not any(each.value != figure.value for each in others))
        if is_alone and (is_printed or not figure.sentence.has("negation", "replaced", "replace", "elsewhere")):
            self._doubt(figure.sentence, Reason.WEIGHT_DOUBTED, figure=figure, firm=False)

    def _is_no_material(self, figure: Figure, act: Act | None) -> bool:
        """Whether a weight that is labelled as something else may be set aside. In a remark, the witness must agree."""
        sentence = figure.sentence
        if figure.role in (Role.SAMPLE, Role.UNCHARGED) and not (sentence.is_prose and "net" in figure.label):
            return not sentence.has("add") or figure.role is Role.UNCHARGED
        words = sum(token.sort is Sort.WORD and token.text.islower() for token in sentence.tokens)
        is_field = not sentence.is_prose and (words < 5 or bool(sentence.passage.table))
        if (is_field and act is None and not sentence.has("including", "hedge")) or (not self._has_base() and act is None):
            return True
        if figure.role is Role.EACH and act is Act.SET and sentence.has("wrong", "instead", "reweigh"):
            self._doubt(sentence, Reason.CORRECTION_UNCLEAR, figure=figure, firm=False)
        likely = witness.weight_roles(figure)
        aside = likely["other"] + likely["old"]
        is_near = self._has_net() and not self._is_far(figure)
        if sentence.has("overstated", "understated", "add", "deduct", "open", "unweighed") and not sentence.has("already", "negation"):
            return aside > 0.8
        if is_near and (figure.doubt or sentence.has("wrong", "reweigh", "replace")):
            return aside > 0.8
        clause = sentence.clause(figure.token)
        is_its_subject = tags_of(clause[: clause.index(figure.token)]) & {"ordered", "stock", "limit", "packaging", "carrier"}
        if is_its_subject and not figure.label & {"net", "moved", "actual"} and act in (None, Act.SET):
            return True
        return aside > (0.5 if act in (Act.UP, Act.DOWN) or sentence.has("including", "hedge", "condition") else 0.3)

    def _states_equivalent(self, figure: Figure, act: Act | None) -> bool:
        """If the figure gives an earlier weight in the contract unit, let it stand in for that weight (C-5)."""
        sentence = figure.sentence
        if not self._is_native(figure) or act in (Act.UP, Act.DOWN) or sentence.has("reweigh") or sentence.passage.table:
            return False
        native = replace(figure, unit=self.measure.unit)
        within = "0.07" if sentence.has("equivalent") else "0.02"
        changes = [event for event in self.found.events if event.act in CHANGES and event.figure]
        candidates = [*self.found.printed, *(event.figure for event in changes if event.figure)]
        for other in reversed(candidates):
            same_part = other.role is figure.role or not {other.role, figure.role} & {*_PARTS, *NOT_MATERIAL}
            is_row = sentence.tokens[0].word == other.sentence.tokens[0].word and not sentence.is_prose and "net" not in sentence.tokens[0].tags
            if other.is_count or self._is_native(other) or not same_part or is_row or not is_plausible(other, native, within):
                continue
            doubt = figure.doubt or (other.doubt if "marked" in other.doubt else "")
            self.found.events.append(Event(Act.FURTHER, sentence))
            stated = replace(other, value=figure.value, unit=native.unit, doubt=doubt, original=other, stated_on=figure.line)
            self.found.printed = [stated if each is other else each for each in self.found.printed]
            for event in changes:
                event.figure = stated if event.figure is other else event.figure
            return True
        return False

    def _corrects_other_unit(self, figure: Figure, act: Act | None) -> bool:
        return self._has_base() and act in CHANGES and figure.role not in _PARTS and (
            act is not Act.SET or figure.sentence.has("reweigh") or not self._is_native(figure) or figure.original is not None
        )

    def _print(self, figure: Figure) -> None:
        sentence = figure.sentence
        free = [token for token in sentence.clause(figure.token) if token.sort is Sort.WORD and token.text.islower()]
        if figure.role is Role.NONE and not figure.unit:
            return
        figure.is_extra = figure.is_continued and figure.role in MATERIAL and sentence.has("extra") and len(sentence.figures) > 1 and not sentence.passage.table and "carrier" not in figure.label
        if figure.role is Role.NONE:
            figure.role = Role.LISTED
        elif figure.role in MATERIAL and len(free) > 5 and witness.weight_roles(figure)["doubt"] > 0.8:
            figure.doubt = figure.doubt or "the words beside it put it in doubt"
        self.found.printed.append(figure)

    def _first_statement(self, figure: Figure, act: Act | None, side: Side) -> None:
        """Prose that gives the weight for the first time, as a mail or a day book does."""
        sentence = figure.sentence
        likely = witness.weight_roles(figure)
        if figure.role in (*_PARTS, *_SUMS) and (figure.role is not Role.TOTAL or likely["other"] < 0.9):
            self.found.printed.append(figure)
        elif figure.role is not Role.NET and likely["other"] > (0.8 if figure.role in (Role.NONE, *NOT_MATERIAL) else 0.95):
            figure.role = Role.ASIDE
            self.found.printed.append(figure)
        elif act is Act.DOUBT and figure.role is not Role.NET or sentence.has("condition") and "condition" in tags_of(words_before(figure)):
            self._doubt(sentence, Reason.UNEXPLAINED_WEIGHT, figure=figure)
        elif figure.role in MATERIAL or sentence.has("moved", "equivalent", "net") or likely["new"] > 0.5:
            if (likely["doubt"] > 0.7 and figure.role is not Role.NET) or likely["doubt"] > 0.9 or _is_denied(figure) or (side is Side.UNKNOWN and sentence.has("say", "ask")):
                figure.doubt = figure.doubt or "the words beside it put it in doubt"
            figure.role = figure.role if figure.role in MATERIAL else Role.QUANTITY
            self.found.printed.append(figure)
            self._completes(figure)
        elif any(each.role is Role.NET for passage in figure.leaf.passages for other in passage.sentences for each in other.figures):
            figure.role = Role.LISTED
            self.found.printed.append(figure)
        else:
            self._doubt(sentence, Reason.UNEXPLAINED_WEIGHT, figure=figure)

    def _completes(self, figure: Figure) -> None:
        """A later slip that gives the note's first weight answers "weight to follow"."""
        if figure.leaf.is_slip and figure.role in (Role.NET, Role.QUANTITY) and not figure.doubt and self._is_native(figure):
            self.found.events.append(Event(Act.CLOSE, figure.sentence))

    def _repeats(self, figure: Figure) -> bool:
        known = [each for each in self.found.printed if not each.is_count and each.role not in NOT_MATERIAL]
        known += [event.figure for event in self.found.events if event.figure and event.act is not Act.DOUBT]
        known += [each.original for each in known if each.original]
        if self._is_native(figure):
            return any(each.value == figure.value for each in known)
        return any(is_plausible(figure, each, "0.02") for each in known if each.unit != figure.unit or each.value == figure.value)

    def _remarked(self, figure: Figure, act: Act | None, side: Side) -> None:
        """A weight in a remark, once the note has given its quantity."""
        sentence, events = figure.sentence, self.found.events
        likely = witness.weight_roles(figure)
        if figure.role in (*_PARTS, *_SUMS) and self._is_printed_part(figure, act):
            self.found.printed.append(figure)
            return
        if figure.role in _PARTS:
            unsure = side is not Side.OURS or figure.doubt or _is_denied(figure) or sentence.has("ask", "condition")
            events.append(Event(Act.DOUBT if unsure else act or Act.SET, sentence, figure, reason=Reason.CORRECTION_UNCLEAR))
            return
        repeats = self._repeats(figure)
        if self._is_variance(figure, act):
            self._set_aside(figure)
        elif repeats and act is Act.SET and any(not each.is_count and not self._repeats(each) and each.first > figure.first for each in sentence.figures):
            self._aside(figure, "named as the figure that no longer counts", "C-2")
        elif figure.is_continued and self._is_next_part(figure, act, repeats) and side is Side.OURS:
            figure.role, figure.is_extra = Role.QUANTITY, True
            self.found.printed.append(figure)
            events.append(Event(Act.FURTHER, sentence, figure))
        elif self._is_about_something_else(figure, act, likely):
            self._set_aside(figure)
        elif act in (None, Act.SET) and any(each.act is Act.FURTHER and each.figure and each.passage is sentence.passage for each in events) and self._adds_up(figure):
            figure.role = Role.TOTAL
            self.found.printed.append(figure)
        elif side is Side.OURS and self._is_further(figure, act, likely, repeats):
            figure.role, figure.is_extra = Role.QUANTITY, True
            self.found.printed.append(figure)
            events.append(Event(Act.FURTHER, sentence, figure))
        elif (repeats and sentence.has("withdraw") and any(each.act in CHANGES for each in events)) or repeats and (act is None or (act is Act.SET and likely["new"] < 0.5)):
            self._repeated(figure, likely)
        elif proposed := self._agreed_change(figure, act, likely):
            asked = "ask" in tags_of(words_before(figure)) or sentence.tokens[-1].word == "?"
            if side is Side.OURS and not asked and not _is_denied(figure) and not is_about_another_load(figure):
                events.append(Event(proposed, sentence, figure))
            elif not repeats:
                events.append(Event(Act.CLAIM, sentence, figure, claimed=proposed, is_firm=True))
        elif act in CHANGES and likely["other"] > 0.5:
            is_void = _is_denied(figure) or sentence.has("refuse", "withdraw", "condition") or figure.leaf.side is not Side.OURS and sentence.has("ask")
            events.append(Event(Act.CLAIM, sentence, figure, claimed=act, is_firm=not is_void))
        elif likely["other"] > (0.65 if self._is_far(figure) else 0.93) and (likely["other"] > 0.9 or witness.bearing(sentence.tokens) < 0.8) and not _is_material(figure) and not sentence.has("wrong", "reweigh", "actual", "add", "deduct", "overstated", "understated", "open"):
            self._set_aside(figure)
        else:
            reason = Reason.UNCLEAR_FIGURE if figure.doubt else Reason.CORRECTION_UNCLEAR if act else Reason.UNEXPLAINED_WEIGHT
            self._doubt(sentence, reason, figure.doubt, figure)

    def _is_variance(self, figure: Figure, act: Act | None) -> bool:
        """Whether a difference is only that between what moved and what was ordered or advised."""
        weights = [each for each in self.found.printed if not each.is_count]
        weights += [replace(each.figure, role=Role.ASIDE) for each in self.found.events if each.act is Act.CLAIM and each.figure]
        moved = [each.value for each in weights if each.role in (*MATERIAL, Role.TOTAL)]
        is_gap = any(abs(each.value - value) == figure.value for each in weights if each.role is Role.ASIDE for value in moved)
        return is_gap and act is not Act.SET and not figure.sentence.has("correct", "printed", "add") and not any(token.word.startswith(("deduct", "reduc")) for token in figure.sentence.tokens)

    def _is_next_part(self, figure: Figure, act: Act | None, repeats: bool) -> bool:
        """On a continuation, a new net weight of the goods is further material, unless it is a correction or a total."""
        sentence = figure.sentence
        is_plain = not sentence.has("correct", "reweigh", "wrong", "deduct", "less", "condition", "sample", "total", "breakdown", "including", "ordered")
        is_first = not any(each.act is Act.FURTHER and each.figure and each.sentence is sentence for each in self.found.events)
        is_goods = _is_material(figure) or (sentence.tokens[-2:][0].has("net") and len(sentence.figures) < 3)
        return is_plain and is_first and is_goods and not repeats and act in (None, Act.UP) and not figure.doubt and figure.role not in NOT_MATERIAL and not _is_denied(figure)

    def _set_aside(self, figure: Figure) -> None:
        if figure.role not in NOT_MATERIAL:
            figure.role = Role.PACKAGING if figure.sentence.tags & PACKING_WORDS else Role.ASIDE
        self.found.printed.append(figure)

    def _is_far(self, figure: Figure) -> bool:
        """Whether a weight is too small or too large to be another account of the quantity."""
        rows = [each.value for each in self.found.printed if each.role in (*MATERIAL, Role.TOTAL) and not each.is_count]
        return bool(rows) and not min(rows) <= figure.value * 2 <= sum(rows) * 3

    def _adds_up(self, figure: Figure) -> bool:
        rows = [each.value for each in self.found.printed if each.role in MATERIAL and not each.is_count]
        return figure.value > max(rows) and not tags_of(figure.before()) & {"extra"} and not any(token.word == "and" for token in figure.before()[-1:])

    def _is_about_something_else(self, figure: Figure, act: Act | None, likely: dict[str, float]) -> bool:
        sentence = figure.sentence
        if is_about_another_load(figure) and any(token.word in ("one", "which") for token in words_before(figure)):
            return True
        if (is_about_another_load(figure) and likely["new"] < 0.7) or (sentence.has("already") and act is not Act.SET and not any(token.has("already") and is_negated(sentence.tokens, token) for token in sentence.tokens)):
            if likely["other"] + likely["old"] < 0.2:
                self._doubt(sentence, Reason.CORRECTION_UNCLEAR, figure=figure)
            return True
        if is_compared_with_theirs(figure):
            return True
        nets = [each.value for each in self.found.printed if each.role in MATERIAL and not each.is_count]
        is_light = bool(nets) and figure.value * 2 < max(nets)
        is_packing = is_about_packing(figure) or (_has_other_subject(figure) and not _is_material(figure) and likely["other"] > 0.4)
        return is_light and is_packing and act is not Act.DOWN and likely["other"] > (0.15 if act is not Act.UP else 0.3)

    def _is_further(self, figure: Figure, act: Act | None, likely: dict[str, float], repeats: bool) -> bool:
        """Whether a weight is further material on this note: one more row, and not a correction."""
        sentence = figure.sentence
        near = tags_of([*figure.before(whole=True), *figure.after()])
        if act not in (None, Act.UP, Act.SET) or _is_denied(figure) or figure.doubt or sentence.has("condition", "elsewhere", "stock"):
            return False
        if (act is Act.SET and sentence.has("correct", "reweigh")) or ("extra" not in near and (repeats or not figure.is_continued)):
            return False
        is_material = _is_material(figure)
        if not is_material and not figure.is_continued and _has_other_subject(figure):
            return False
        if "sample" in tags_of([*figure.before(whole=True), *(figure.after(whole=True) if figure is sentence.figures[-1] else ())]):
            return False
        if "correct" in tags_of(figure.before(whole=True)) and any(each.is_extra for each in self.found.printed):
            return False
        if not is_material and (sentence.tags & {"packaging", "carrier"} or figure.role in NOT_MATERIAL):
            return False
        if not figure.is_continued and "net" not in figure.label and sentence.has("correct", "printed", "add"):
            return False
        is_plain = not sentence.is_prose and is_material
        return likely["up"] > (0.02 if is_plain else 0.1 if figure.is_continued and (is_material or "extra" in near) else 0.3 if is_material or figure.is_continued else 0.6)

    def _repeated(self, figure: Figure, likely: dict[str, float]) -> None:
        sentence = figure.sentence
        self._aside(figure, "a figure that the note has already given")
        changed = [each.figure.value for each in self.found.events if each.act in CHANGES and each.figure]
        if sentence.tokens[-1].word == "?" and figure.leaf.age:
            return
        if figure.doubt or (likely["doubt"] > 0.6 and not figure.token.has("spelt")):
            self._doubt(sentence, Reason.WEIGHT_DOUBTED, figure.doubt, figure, firm=False)
        elif sentence.has("withdraw", "cancel") and changed:
            return
        elif sentence.has("wrong", "illegible", "including", "unweighed") or (sentence.has("negation") and figure.value in changed):
            self._doubt(sentence, Reason.WEIGHT_DOUBTED, figure=figure, firm=False)
        elif sentence.has("confirm", "reweigh") or changed:
            self.found.events.append(Event(Act.CONFIRM, sentence, figure))

    def _agreed_change(self, figure: Figure, act: Act | None, likely: dict[str, float]) -> Act | None:
        """The change that the grammar reads, unless the witness vetoes it."""
        proposed = act if act in CHANGES else self._implied(figure, likely) if act is None else None
        if proposed is None or figure.doubt or figure.role in (Role.SAMPLE, Role.UNCHARGED):
            return None
        if proposed is Act.UP and figure.sentence.tags & PACKING_WORDS - {"vessel"} and not figure.sentence.has("add", "understated", "net"):
            return None
        if figure.first == figure.last and not _is_surely_a_weight(figure):
            return None
        if proposed is Act.UP and (figure.sentence.has("sample") or figure.sentence.has("correct") and not figure.sentence.has("add", "more", "understated") and not is_spelt_out(figure, proposed)):
            return None
        if proposed is Act.UP and not _is_material(figure) and _has_other_subject(figure) and not figure.sentence.has("printed", "correct", "scale"):
            return None
        is_undone = figure.sentence.has("refuse", "hedge", "condition") or (figure.sentence.has("withdraw") and act is not Act.SET)
        if act in (Act.UP, Act.DOWN) and not is_undone and figure.sentence.has("correct") and figure.before()[-1:] and figure.before()[-1].word in "+-":
            return act
        if not is_undone and act and is_spelt_out(figure, act) and not figure.sentence.has("negation", "elsewhere", "later", "already"):
            support = likely["new"] + likely["old"] / 2 if act is Act.SET else likely["up"] + likely["down"]
            return proposed if support > 0.3 and (act is Act.SET or likely[_CLASS[act]] > 0.03) else None
        needed = 0.9 if is_undone else 0.4 if proposed is Act.SET else 0.55
        return proposed if likely[_CLASS[proposed]] > needed else None

    def _is_printed_part(self, figure: Figure, act: Act | None) -> bool:
        """Whether a gross, tare or total in prose adds to the printed figures, rather than changing one."""
        if figure.role in _PARTS:
            same = [each for each in self.found.printed if each.role is figure.role and each.leaf.page == figure.leaf.page]
            passage = figure.sentence.passage
            corrects = act is not None or tags_of(passage.tokens) & {"correct", "wrong", "reweigh", "actual", "elsewhere"} or figure.leaf.is_slip
            if any(each.value == figure.value for each in same) and act not in (Act.UP, Act.DOWN) and (corrects or figure.sentence.is_prose):
                figure.role = Role.ASIDE
                return True
            return not (corrects and (same or (act is not None and not figure.sentence.has("net"))))
        changed = any(event.act in CHANGES for event in self.found.events)
        return figure.role is not Role.TOTAL or not (changed or act is not None or self._follows_slip(figure) or figure.sentence.has("deduct"))

    def _follows_slip(self, figure: Figure) -> bool:
        return figure.leaf.is_slip or bool(tags_of(figure.sentence.passage.tokens) & {"correct", "wrong", "reweigh"})

    def _implied(self, figure: Figure, likely: dict[str, float]) -> Act | None:
        """The change that a remark makes without a word for it next to the figure. The witness must be sure."""
        sentence = figure.sentence
        context = tags_of(sentence.passage.tokens)
        is_stated = figure.role in (Role.NET, Role.TOTAL) or context & {"actual", "scale", "printed", "net", "moved", "equivalent"}
        is_stated = is_stated and (figure.role is Role.NET or not tags_of(sentence.tokens[: figure.first]) & PACKING_WORDS)
        if self._follows_slip(figure) and likely["new"] > 0.4 or is_stated and likely["new"] > 0.7 and not figure.is_continued:
            return Act.SET
        if figure.last == figure.first:
            return None
        context = sentence.tags if not sentence.has("negation", "excluding") else frozenset()
        if context & {"deduct", "overstated", "less"} and likely["down"] > 0.8:
            return Act.DOWN
        if context & {"add", "understated", "more", "extra"} and likely["up"] > 0.8:
            return Act.UP
        return None


def _is_surely_a_weight(figure: Figure) -> bool:
    """A bare number changes the quantity only if its remark speaks of weight, or names nothing else that it could be."""
    tokens = figure.sentence.passage.tokens
    if tags_of(tokens) & {"net", "gross", "tare", "weight", "quantity", "total", "reweigh", "scale"} or any(token.word in UNITS for token in tokens):
        return True
    before = tokens[: tokens.index(figure.token)]
    named = [token for token in before if token.sort is Sort.WORD and not token.tags and len(token.word) > 2]
    return len(named) < 2 and not tags_of(before) & {"numbered", "container", "carrier", "ordered"} - {"row"} or "row" in tags_of(before)


def _is_material(figure: Figure) -> bool:
    """Whether a figure is said to be of the goods: by name, by code or as a net."""
    is_coded = any(token.sort is Sort.CODE and not token.tags for token in figure.sentence.clause(figure.token))
    return is_coded or bool(tags_of([*figure.before()[-3:], *figure.after()[:3]]) & {"net", "material"}) and "excluding" not in figure.label


def _has_other_subject(figure: Figure) -> bool:
    """Whether something is named as having this weight, as in `the hoops are 135 kg besides`."""
    before = [token for token in figure.before() if token.sort is Sort.WORD and not token.has("small", "ours", "joint")]
    named = [token for token in before[:3] if not token.tags and token.word.endswith("s") and token.word != "pls" or token.has("packaging", "carrier")]
    is_counted = any(each.is_count and each.first < figure.first for each in figure.sentence.figures)
    return bool(named) and not is_counted and not tags_of(before[: before.index(named[0])]) & {"add", "extra", "moved"}


def _is_denied(figure: Figure) -> bool:
    """Whether the change or movement that governs a figure is negated or only supposed."""
    clause = figure.sentence.clause(figure.token)
    before = figure.before()
    if any(token.word in ("if", "unless", "whether", "would") for token in before):
        return True
    return any(token.has("correct", "add", "deduct", "accept") and not token.has("negation") and is_negated(clause, token) for token in clause)
