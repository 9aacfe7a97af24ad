"""What a note says beside its quantity: which way the goods went, its date, batches, material and tickets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from tollcheck.core.dates import dates_of
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.readings import Particulars
from tollcheck.core.records import INWARD, Kind
from tollcheck.reading.filing.pieces import Filed
from tollcheck.reading.paper import MATERIAL, Figure, Leaf, Passage, Setting
from tollcheck.reading.references import shape_of
from tollcheck.reading.tokens import Sort, Token, has, says

_TICKED = re.compile(r"[(\[][xX✓✔][)\]]|[☒☑]")


def particulars_of(leaves: Sequence[Leaf], setting: Setting, filed: Filed) -> Particulars:
    reversal = filed.reversal
    main = leaves[0]
    tokens = main.tokens
    dated = next((each for each in [*main.headers.get("date", []), *tokens] if each.sort is Sort.DATE), None)
    days = dates_of(dated.word) if dated else ()
    batches = [token for token in tokens if token.has("batch_id")] or _like_batches(
        _numbers_after(tokens, "batch"), setting
    )
    materials = [passage.tokens[1] for passage in main.passages if _is_kind_row(passage.tokens)]
    listed = (tokens[at + 1 : at + 6] for at, token in enumerate(tokens) if token.word == "batches")
    kinds, kind_line = kinds_of(main)
    return Particulars(
        _kinds_by_direction(main, kinds),
        kind_line,
        _named(batches),
        _named(token for token in materials if token.sort is Sort.CODE),
        _named(token for leaf in leaves for passage in leaf.passages for token in _own_tickets(passage)),
        days,
        dated.line if dated and days else None,
        any(len(_like_batches(each, setting)) > 1 for each in listed),
        is_reversal=bool(reversal and not reversal.is_rework),
        is_rework=bool(reversal and reversal.is_rework),
        reverses=reversal.of if reversal else filed.sends_back,
    )


def _kinds_by_direction(leaf: Leaf, said: frozenset[Kind]) -> frozenset[Kind]:
    """Whoever wrote the note, goods that go to the processor are an issue, and goods that leave it are not."""
    kinds: set[Kind] = set()
    for tokens in (passage.tokens for passage in leaf.passages):
        for at in (at for at, token in enumerate(tokens) if token.has("named_party")):
            words = [word for token in tokens[max(0, at - 3) : at] if token.is_word for word in token.word.split()]
            if words and words[-1] in ("to", "at", "consignee", "destination") and has(leaf.tokens, "direct"):
                kinds.add(Kind.ISSUE)
            elif words[-2:] in (["back", "to"], ["returned", "to"]) and not has(leaf.tokens, "unused"):
                return frozenset({Kind.ISSUE})
            elif words and words[-1] in ("from", "ex", "consignor", "shipper", "origin"):
                kinds |= _inward_kinds(leaf.tokens)
    if has(leaf.tokens, "direct") and not has(leaf.tokens, "named_party unused"):
        kinds |= _inward_kinds(leaf.tokens) if has(leaf.tokens, "finished onward") else {Kind.ISSUE}
    if len(said) == len(Kind) and kinds and Kind.ISSUE not in kinds and has(leaf.tokens, "onward"):
        return frozenset(kinds)
    return said | (kinds - INWARD if said & INWARD else kinds)


def batches_of(row: Figure, setting: Setting) -> frozenset[str]:
    """The batches that a row names. Where a sheet names several, a row with none comes under the last one named."""
    tokens, passages = row.passage.tokens, row.leaf.passages
    labelled = [*_numbers_after(tokens, "batch"), *(token for token in tokens if has(token.heading, "batch"))]
    named = [token for token in tokens if token.has("batch_id")] + _like_batches(labelled, setting)
    if not named:
        headings = [_like_batches(_numbers_after(each.tokens, "batch"), setting) for each in passages if not each.table]
        if len({token.spelling for each in headings for token in each}) > 1:
            named = next((each for each in reversed(headings) if each and each[0].line.number < row.line.number), [])
    known = (setting.batches.find(f"batch {token.text}") for token in named)
    return frozenset(
        identity(found[0].identifier if found else token.text) for token, found in zip(named, known, strict=True)
    )


def _like_batches(tokens: Iterable[Token], setting: Setting) -> list[Token]:
    return [token for token in tokens if shape_of(token.text) in setting.batches.shapes]


def _numbers_after(tokens: Sequence[Token], tag: str) -> Iterator[Token]:
    """The identifiers that follow a label."""
    for position, token in enumerate(tokens):
        if token.has(tag) or token.word.startswith(f"{tag} n"):
            rest = [each for each in tokens[position + 1 : position + 5] if not each.says(": . # no nr")]
            yield from (each for each in rest[:1] if each.sort in (Sort.NUMBER, Sort.CODE) and len(each.word) > 2)


def _own_tickets(passage: Passage) -> Iterable[Token]:
    is_remark = any(sentence.is_prose or sentence.has("elsewhere correct") for sentence in passage.sentences)
    return () if is_remark else _numbers_after(passage.tokens, "ticket")


def _named(tokens: Iterable[Token]) -> tuple[tuple[str, Line], ...]:
    return tuple({token.spelling: (token.text, token.line) for token in tokens}.values())


def kinds_of(leaf: Leaf) -> tuple[frozenset[Kind], Line | None]:
    """The kinds that a note could be, by the most telling part of it that speaks. With no sign of any, all."""
    for passage in leaf.passages:
        if _is_kind_row(passage.tokens):
            return frozenset({Kind(passage.tokens[0].word)}), passage.tokens[0].line
    title = [token for passage in leaf.passages[:4] if not passage.sentences[0].is_prose for token in passage.tokens]
    stating = [
        each for each in leaf.sentences if not each.is_prose or any(figure.role in MATERIAL for figure in each.figures)
    ]
    body = [token for sentence in stating for token in sentence.tokens]
    tokens = leaf.tokens
    everything = [token for at, token in enumerate(tokens) if not has(tokens[at - 1 : at], "negation")]
    # For each part: what else makes a note that it calls outward possibly inward, and the other way round.
    parts = (
        (_kind_field(leaf), has(_kind_field(leaf), "finished"), False),
        (title, has(body, "inward") and has(body, "unused finished"), False),
        (body, has(everything, "unused"), False),
        (everything, has(everything, "finished"), has(everything, "outward_hint") and not has(everything, "unused")),
    )
    for part, may_be_inward, may_be_outward in parts:
        if signs := [token for token in part if token.has("outward")] + [
            token for token in part if token.has("inward unused")
        ]:
            kinds = {Kind.ISSUE} if has(signs, "outward") or may_be_outward else set()
            kinds |= _inward_kinds(everything) if has(signs, "inward unused") or may_be_inward else set()
            return frozenset(kinds), signs[0].line
    if says(everything, "received") and has(everything, "finished") and not has(everything, "outward_hint"):
        return INWARD, next(token.line for token in everything if token.word == "received")
    if has(everything, "outward_hint") and not has(everything, "inward_hint finished"):
        return frozenset({Kind.ISSUE}), next(token.line for token in everything if token.has("outward_hint"))
    return frozenset(Kind), None


def _inward_kinds(tokens: Sequence[Token]) -> frozenset[Kind]:
    """Finished goods "returned" by a plater are output, so the word alone does not tell the two apart."""
    is_unused, is_finished = has(tokens, "unused"), has(tokens, "finished")
    if is_unused == is_finished or (is_finished and any(token.word.startswith("return") for token in tokens)):
        return INWARD
    kind = Kind.RETURN if is_unused else Kind.OUTPUT
    return frozenset({kind, Kind.BYPRODUCT} if has(tokens, "byproduct") else {kind})


def _is_kind_row(tokens: Sequence[Token]) -> bool:
    """A stores row: the kind in capitals, then the material and its quantity."""
    if len(tokens) < 3 or not tokens[0].says("issue return output byproduct") or not tokens[0].text.isupper():
        return False
    is_material = (tokens[1].opens_cell or tokens[1].sort is Sort.CODE) and not tokens[1].has("own")
    return is_material and any(token.is_number for token in tokens[2:])


def _kind_field(leaf: Leaf) -> list[Token]:
    """The value of a field such as `Movement:`, or the box that is ticked in it."""
    for tokens in (passage.tokens for passage in leaf.passages):
        for position, token in enumerate(tokens[:-2]):
            if token.has("kind_label") and token.opens_cell and tokens[position + 1].word == ":":
                ticked = _TICKED.search(token.line.text)
                value = [each for each in tokens[position + 2 :] if not ticked or each.start >= ticked.end()]
                return [*value[:1], *takewhile(lambda each: not each.opens_cell, value[1:])]
    return []
