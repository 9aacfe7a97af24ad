"""What a note says beside its quantity: which way the goods went, its date, batch, material and tickets."""

import re
from collections.abc import Iterator, Sequence

from tollcheck.core.dates import dates_of
from tollcheck.core.places import Line
from tollcheck.core.readings import Particulars
from tollcheck.core.records import Kind
from tollcheck.reading.paper import MATERIAL, Leaf, Passage, Setting
from tollcheck.reading.references import shape_of
from tollcheck.reading.tokens import Sort, Token, tags_of

_INWARD = frozenset({Kind.RETURN, Kind.OUTPUT})
_NAMED = {"issue": Kind.ISSUE, "return": Kind.RETURN, "output": Kind.OUTPUT}
_TICKED = re.compile(r"[(\[][xX✓✔][)\]]|[☒☑]")


def particulars_of(leaves: Sequence[Leaf], setting: Setting) -> Particulars:
    main = leaves[0]
    kinds, kind_line = kinds_of(main)
    tokens = [token for passage in main.passages for token in passage.tokens]
    dated = next((each for each in [*main.headers.get("date", []), *tokens] if each.sort is Sort.DATE), None)
    batches = [token for token in tokens if token.has("batch_id")]
    batches = batches or [each for each in numbers_after(tokens, "batch") if shape_of(each.text) in setting.batches.shapes]
    tickets = [each for leaf in leaves for passage in leaf.passages for each in _own_tickets(passage)]
    materials = [row[1] for row in (passage.tokens for passage in main.passages) if _is_kind_row(row)]
    return Particulars(
        kinds,
        kind_line,
        _named(batches),
        _named([token for token in materials if token.sort is Sort.CODE]),
        _named(tickets),
        dates_of(dated.word) if dated else (),
        dated.line if dated and dates_of(dated.word) else None,
        _is_for_several_batches(main, setting),
    )


def _is_for_several_batches(leaf: Leaf, setting: Setting) -> bool:
    """Whether the note lists batches, as in "batches W-71 and W-72"."""
    for passage in leaf.passages:
        for position, token in enumerate(passage.tokens):
            listed = passage.tokens[position + 1 : position + 6] if token.word == "batches" else []
            if sum(each.sort is Sort.CODE and shape_of(each.text) in setting.batches.shapes for each in listed) > 1:
                return True
    return False


def numbers_after(tokens: Sequence[Token], tag: str) -> Iterator[Token]:
    """The identifiers that follow a label."""
    for position, token in enumerate(tokens):
        if token.has(tag) or (tag == "ticket" and token.word.startswith("ticket n")):
            rest = [each for each in tokens[position + 1 : position + 5] if each.word not in (":", ".", "#", "no", "nr")]
            if rest and rest[0].sort in (Sort.NUMBER, Sort.CODE) and len(rest[0].word) > 2:
                yield rest[0]


def kinds_of(leaf: Leaf) -> tuple[frozenset[Kind], Line | None]:
    """The kinds that a note could be. With no sign of any, it could be all."""
    for passage in leaf.passages:
        if _is_kind_row(passage.tokens):
            return frozenset({_NAMED[passage.tokens[0].word]}), passage.tokens[0].line
    title = [token for passage in leaf.passages[:4] for token in passage.tokens if not passage.sentences[0].is_prose]
    telling = [
        token
        for passage in leaf.passages
        for sentence in passage.sentences
        if not sentence.is_prose or any(figure.role in MATERIAL for figure in sentence.figures)
        for token in sentence.tokens
    ]
    everything = [
        token
        for passage in leaf.passages
        for position, token in enumerate(passage.tokens)
        if not (position and passage.tokens[position - 1].has("negation"))
    ]
    for tokens in (_kind_field(leaf), title, telling, everything):
        outward = [token for token in tokens if token.has("outward")]
        inward = [token for token in tokens if token.has("inward", "unused")]
        if inward or outward:
            is_weak = not tags_of(inward) & {"unused"} and tokens is everything
            kinds = {Kind.ISSUE} if outward or (is_weak and "outward_hint" in tags_of(everything)) else set()
            if inward or (tokens is not title and tokens is not telling and "finished" in tags_of(tokens)):
                kinds |= _inward_kinds(everything)
            elif tokens is telling and "unused" in tags_of(everything):
                kinds |= _inward_kinds(everything)
            elif "inward" in tags_of(telling) and tags_of(telling) & {"unused", "finished"} and tokens is title:
                kinds |= _inward_kinds(everything)
            return frozenset(kinds), (outward or inward)[0].line
    hints = tags_of(everything)
    if "outward_hint" in hints and not hints & {"inward_hint", "finished"}:
        return frozenset({Kind.ISSUE}), next(token.line for token in everything if token.has("outward_hint"))
    return frozenset(Kind), None


def _inward_kinds(tokens: Sequence[Token]) -> frozenset[Kind]:
    tags = tags_of(tokens)
    if "finished" in tags and "unused" not in tags and any(token.word.startswith("return") for token in tokens):
        return _INWARD
    if ("unused" in tags) == ("finished" in tags):
        return _INWARD
    return frozenset({Kind.RETURN if "unused" in tags else Kind.OUTPUT})


def _is_kind_row(tokens: Sequence[Token]) -> bool:
    """A stores row: the kind in a cell of its own, then the material and its quantity."""
    return len(tokens) > 2 and tokens[0].word in _NAMED and (tokens[1].opens_cell or tokens[1].sort is Sort.CODE) and not tokens[1].has("own") and any(
        token.sort is Sort.NUMBER for token in tokens[2:]
    ) and tokens[0].text.isupper()


def _kind_field(leaf: Leaf) -> list[Token]:
    for passage in leaf.passages:
        tokens = passage.tokens
        for position, token in enumerate(tokens[:-2]):
            if token.has("kind_label") and token.opens_cell and tokens[position + 1].word == ":":
                value = tokens[position + 2 :]
                if ticked := _TICKED.search(token.line.text):
                    value = [each for each in value if each.start >= ticked.end()]
                return value[: next((at for at, each in enumerate(value) if at and each.opens_cell), None)]
    return []


def _own_tickets(passage: Passage) -> list[Token]:
    is_remark = any(sentence.is_prose or sentence.has("elsewhere", "correct") for sentence in passage.sentences)
    return [] if is_remark else list(numbers_after(passage.tokens, "ticket"))


def _named(tokens: Sequence[Token]) -> tuple[tuple[str, Line], ...]:
    return tuple({token.text: (token.text, token.line) for token in tokens}.values())
