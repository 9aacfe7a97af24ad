"""Continuations: which leaves go on from another, and whether every sheet that a note promises is there."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tollcheck.core.readings import Reason
from tollcheck.reading.paper import Leaf, Passage, Role, Sentence, Unsettled
from tollcheck.reading.tokens import Token, has, says, tags_of

_ORDINALS = {"first": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3}
_BARE_MARKS = "1/2 2/2 1/3 2/3 3/3 1/4 2/4 3/4 4/4"
_POINTERS = {"see", "on", "to", "from", "incl", "including", "with", "and", "for"}


def page_marks(tokens: Sequence[Token]) -> Iterator[tuple[int, int, bool]]:
    """Each "page 2 of 3": the page, the count of pages or 0, and whether it only points to that page."""
    if not has(tokens, "page continuation") and not says(tokens, f"part {_BARE_MARKS}"):
        return
    for position, token in enumerate(tokens):
        if token.says(_BARE_MARKS) and position and tokens[position - 1].word == "(":
            yield int(token.digits[0]), int(token.digits[2]), False
        rest = [each for each in tokens[position + 1 : position + 6] if each.word not in (".", ":", "no")]
        ends_so = token.word.endswith(("sheet", "page")) and token.has("continuation")
        if (
            not (token.has("page") or token.word == "part" or ends_so)
            or not rest
            or (rest[0].opens_cell and token.word == "p")
        ):
            continue
        number, _, count = rest[0].digits.partition("/")
        if len(rest) > 2 and rest[1].says("of /") and rest[2].word.isdecimal():
            count = rest[2].digits
        if number.isdecimal() and len(number.lstrip("0")) < 3 and (not count or (count.isdecimal() and len(count) < 3)):
            if int(number) > 4 and (not count or token.word == "part"):
                continue
            before = tokens[max(0, position - 2) : position]
            points = not token.opens_cell and any(
                each.word.split()[-1] in _POINTERS or each.has("small") for each in before
            )
            yield int(number), int(count or 0), points


def is_continuation(passages: Sequence[Sequence[Token]]) -> int:
    """The page that a sheet's opening lines make it, or 0 if it opens a note."""
    for position, tokens in enumerate(passages[:4]):
        marks = [number for number, _, points in page_marks(tokens) if not points]
        if marks:
            return marks[0] if marks[0] > 1 else 0
        if _is_pointer(tokens) and not (position == 0 and tokens[0].word == "overleaf"):
            return 0
        if "continuation" in tags_of(tokens) or (
            position < 2 and "continued" in tags_of(tokens) and len(passages) > position + 1
        ):
            return next(
                (
                    _ORDINALS[word]
                    for each in tokens
                    for word in each.word.split()[:1]
                    if word in _ORDINALS and each.has("continuation")
                ),
                2,
            )
        if any(token.has("carried") and token.word[0] in "bf" for token in tokens) and "elsewhere" not in tags_of(
            tokens
        ):
            return 2
        if any(token.is_number and following.word == "kg" for token, following in pairwise(tokens)):
            return 0
    return 0


def mark_continued(leaf: Leaf) -> None:
    """Mark what stands on a further page: a whole leaf, or its part after a heading such as "back of sheet"."""
    is_continued, has_figures = bool(leaf.page), False
    for passage in leaf.passages:
        own = any(sentence.figures for sentence in passage.sentences)
        is_continued = is_continued or (
            has_figures and not own and len(passage.tokens) < 8 and bool(is_continuation([passage.tokens]))
        )
        passage.is_continued, has_figures = is_continued, has_figures or own


def _is_pointer(tokens: Sequence[Token]) -> bool:
    """Whether a line sends the reader to another sheet, rather than heading one."""
    for position, token in enumerate(tokens if has(tokens, "continued continuation") else ()):
        before = [each.word for each in tokens[max(0, position - 3) : position]]
        words = token.word.split()
        if token.has("continued") and (
            words[0] in ("see", "on", "to", "pto", "overleaf", "more", "sheet") or words[-1] in ("on", "in")
        ):
            return True
        if (
            token.has("continuation")
            and not token.word.endswith(("from", "from above"))
            and {"see", "on", "in"} & set(before)
        ):
            return True
    return False


def _carries_forward(token: Token) -> bool:
    return token.has("carried") and token.word.removeprefix("to ").startswith("c")


def announces(tokens: Sequence[Token]) -> bool:
    """Whether a line says that the note goes on elsewhere."""
    if _is_pointer(tokens) or (has(tokens, "carried") and any(map(_carries_forward, tokens))):
        return True
    marks = list(page_marks(tokens))
    if any(
        (points and number > 1 and "from" not in tags_of(tokens)) or (number < count and not points)
        for number, count, points in marks
    ):
        return True
    if not has(tokens, "continued") or has(tokens, "continuation"):
        return False
    at = next(position for position, token in enumerate(tokens) if token.has("continued"))
    words = [token for token in tokens if token.is_word and token.clause == tokens[at].clause]
    return len(words) < 3 or bool(tags_of(tokens) & {"page", "note"}) or any(token.word == "below" for token in words)


def is_about_pages(sentence: Sentence) -> bool:
    return sentence.has("continuation") or announces(sentence.tokens) or any(page_marks(sentence.tokens))


def check_complete(leaves: Sequence[Leaf]) -> None:
    """Hold a note that lacks a sheet. `leaves` are in page order."""
    passages = [passage for leaf in leaves if leaf is leaves[0] or not leaf.is_slip for passage in leaf.passages]
    marks = [(mark, passage) for passage in passages for mark in page_marks(passage.tokens)]
    sheets = 1 + sum(bool(leaf.page) for leaf in leaves)
    present = {1, *(number for (number, _, points), _ in marks if not points)}
    first = leaves[0]
    if first.page and not any(number == 1 and not points for (number, _, points), _ in marks):
        raise Unsettled(Reason.CONTINUATION_MISSING, first.passages[0].sentences[0].lines, "the first sheet")
    for (number, count, _), passage in marks:
        if max(number, count) > max(sheets, len(present)):
            raise Unsettled(Reason.CONTINUATION_MISSING, passage.sentences[0].lines)
    for leaf in (leaf for leaf in leaves if leaf.page):
        _check_is_read(leaf)
    for position, passage in enumerate(passages):
        for sentence in passage.sentences:
            if announces(sentence.tokens) and not _is_answered(passage, passages[position + 1 :], len(present)):
                raise Unsettled(Reason.CONTINUATION_MISSING, sentence.lines)


def _check_is_read(leaf: Leaf) -> None:
    """A continuation is there to carry goods, so what may be goods on it is not passed over."""
    for passage in leaf.passages:
        weights = [each for each in passage.figures if not each.is_count]
        cells = [token for token in passage.tokens[1:] if token.is_number and token.opens_cell and len(token.word) > 2]
        is_unread_row = (
            bool(cells) and not passage.figures and not has(passage.tokens, "topic ticket uncharged packaging")
        )
        is_net_aside = any(each.role in (Role.EACH, Role.PACKAGING) and each.is_labelled("net") for each in weights)
        if is_unread_row or (
            is_net_aside and not any(each.role in (Role.NET, Role.TOTAL, Role.QUANTITY) for each in weights)
        ):
            raise Unsettled(Reason.UNEXPLAINED_WEIGHT, passage.sentences[0].lines)


def _is_answered(passage: Passage, later: Sequence[Passage], pages: int) -> bool:
    leaf = passage.leaf
    is_heading = (passage is leaf.passages[0] and _has_material(leaf.passages)) or (
        passage in leaf.passages[:2] and not _is_pointer(passage.tokens)
    )
    if leaf.page and (
        is_heading
        or not any(token.has("continued continuation page") or _carries_forward(token) for token in passage.tokens)
    ):
        return True
    if further := [each for each in later if each.leaf is not leaf and each.leaf.page]:
        return not _is_pointer(passage.tokens) or any(map(_tells_of_goods, further))
    if any(figure.is_extra for each in later for sentence in each.sentences for figure in sentence.figures):
        return True
    rest = [each for each in later if each.leaf is leaf]
    for position, each in enumerate(rest):
        if (is_continuation([each.tokens, []]) and not each.tokens[0].has("continued")) or (
            is_continuation([each.tokens, []]) and position + 1 < len(rest) and _has_material(rest[position + 1 :])
        ):
            return True
    is_bare = not _is_pointer(passage.tokens) and not any(token.has("carried page") for token in passage.tokens)
    return is_bare and _has_material(rest) and _has_material(leaf.passages[: leaf.passages.index(passage)])


def _tells_of_goods(passage: Passage) -> bool:
    """A sheet that was pointed to has more than a form's uncharged lines, or says so. If not, it has lost a line."""
    words = " ".join(token.word for token in passage.tokens)
    has_none = any(each in words for each in ("no further", "nothing further", "no more", "nothing more", "no other"))
    return has_none or any(figure.role is not Role.UNCHARGED for figure in passage.figures)


def _has_material(passages: Sequence[Passage]) -> bool:
    roles = (Role.NET, Role.QUANTITY, Role.LISTED, Role.TOTAL)
    return any(
        figure.role in roles and not figure.is_count
        for passage in passages
        for sentence in passage.sentences
        for figure in sentence.figures
    )
