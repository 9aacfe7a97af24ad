"""Make a note's sheets ready to read: laid out, in order, with figures labelled and writers named."""

from collections.abc import Sequence

from tollcheck.core.identifiers import identity
from tollcheck.core.records import Kind
from tollcheck.reading.figures import find_figures, label_figures
from tollcheck.reading.filing import Filed
from tollcheck.reading.layout import lay_out
from tollcheck.reading.layout.pages import announces, is_continuation, mark_continued, page_marks
from tollcheck.reading.paper import NOT_MATERIAL, STATED, Leaf, Role, Setting
from tollcheck.reading.particulars import kinds_of
from tollcheck.reading.references import shape_of
from tollcheck.reading.remarks.sides import name_parties
from tollcheck.reading.tokens import Sort, has

_NOTE, _PAGE, _SLIP, _MAIL = range(4)


def prepare(filed: Filed, setting: Setting) -> list[Leaf]:
    leaves = _distinct([leaf for sheet in filed.sheets for leaf in lay_out(sheet, filed.ref, setting)])
    if not leaves:
        return []
    for leaf in leaves:
        _mark_other_notes(leaf, filed.ref)
    find_figures(leaves, setting.measure)
    for leaf in leaves:
        leaf.page = 0 if leaf.headers else is_continuation([passage.tokens for passage in leaf.passages])
        mark_continued(leaf)
        for passage in leaf.passages:
            label_figures(passage, setting.measure)
    if len(leaves) > 1:
        leaves = _each_page_once(sorted(leaves, key=_reading_order))
    for leaf in (leaf for leaf in leaves[1:] if not leaf.page):
        if _announces_more(leaves[0]) and _may_be_the_rest(leaf):
            leaf.page = 2
            mark_continued(leaf)
        else:
            leaf.is_slip = _is_slip(leaf, leaves[0])
    kinds, _ = kinds_of(leaves[0])
    name_parties(leaves, setting, None if len(kinds) == len(Kind) else Kind.ISSUE in kinds)
    return leaves


def _distinct(leaves: Sequence[Leaf]) -> list[Leaf]:
    """Each leaf once: a mail that is filed, and also quoted in a reply, is one message."""
    written = [leaf for leaf in leaves if leaf.passages]
    if len(written) < 2:
        return written
    kept: dict[tuple[str, ...], Leaf] = {}
    for leaf in sorted(written, key=lambda each: each.age):
        body = [passage for passage in leaf.passages if passage.tokens is not leaf.headers.get("subject")]
        kept.setdefault(tuple(token.spelling for passage in body or leaf.passages for token in passage.tokens), leaf)
    return [leaf for leaf in leaves if leaf in kept.values()]


def _each_page_once(leaves: Sequence[Leaf]) -> list[Leaf]:
    """A numbered page that was sent again, with the same figures, is one page."""
    kept: dict[object, Leaf] = {}
    for leaf in leaves:
        is_numbered = leaf.page and any(page_marks(leaf.passages[0].tokens))
        kept.setdefault((leaf.page, *(each.value for each in leaf.figures)) if is_numbered else leaf, leaf)
    return list(kept.values())


def _mark_other_notes(leaf: Leaf, ref: str) -> None:
    """A code of this note's own series is another note's reference, booked or not."""
    for sentence in (sentence for sentence in leaf.sentences if not sentence.passage.table):
        for token in sentence.tokens:
            if token.sort is Sort.CODE and not token.tags and shape_of(token.text) == shape_of(ref):
                token.tags = frozenset({"own" if identity(token.text) == identity(ref) else "foreign"})
                sentence.tags |= token.tags


def _announces_more(leaf: Leaf) -> bool:
    return any(announces(passage.tokens) for passage in leaf.passages)


def _may_be_the_rest(leaf: Leaf) -> bool:
    """A sheet that does not call itself a continuation is one only by its goods. Without, it is a torn-off foot."""
    has_goods = any(figure.role not in NOT_MATERIAL for figure in leaf.figures)
    return has_goods and not leaf.headers and not has(leaf.tokens, "own correct reweigh cancel")


def _is_form(leaf: Leaf) -> bool:
    """Whether a leaf prints the material's weight as a form does, and not in a remark."""
    remarking = "correct reweigh add deduct wrong say ask instead"
    return any(
        figure.role in (*STATED, Role.GROSS, Role.WEIGHING)
        and not (figure.role is Role.LISTED and sentence.has("small"))
        for sentence in leaf.sentences
        if not sentence.is_prose and not sentence.has(remarking)
        for figure in sentence.figures
    )


def has_form(filed: Filed, setting: Setting) -> bool:
    return any(_is_form(leaf) for leaf in prepare(filed, setting) if not leaf.sheet.borrowed and not leaf.age)


def _is_slip(leaf: Leaf, note: Leaf) -> bool:
    """Whether a later leaf speaks about the note, rather than being a copy of it."""
    completes = not _is_form(note) and not _repeats_the_form(leaf, note) and kinds_of(leaf)[1] is None
    corrects = has(leaf.passages[0].tokens, "correct") and not has(leaf.tokens, "replace")
    return not (_is_form(leaf) or _repeats_the_form(leaf, note)) or completes or corrects


def _repeats_the_form(leaf: Leaf, note: Leaf) -> bool:
    """Whether a leaf has a weight, and two lines that the note has too."""
    ours, theirs = ({tuple(token.spelling for token in each.tokens) for each in one.passages} for one in (leaf, note))
    return not leaf.headers and bool(leaf.figures) and len(ours & theirs) > 1


def _reading_order(leaf: Leaf) -> tuple[bool, int, int, int]:
    """The note itself, then its further pages, then slips and mail by date."""
    headings = (kinds_of(leaf)[1] is not None) + has(leaf.tokens, "batch_id")
    corrects = any(has(passage.tokens, "correct reweigh cancel") for passage in leaf.passages[:2])
    if leaf.page:
        return leaf.sheet.borrowed, _PAGE, leaf.page, 0
    if not (leaf.headers or leaf.age or corrects) and (_is_form(leaf) or headings == 2 or _announces_more(leaf)):
        return leaf.sheet.borrowed, _NOTE, -headings, 0
    day, minute = (leaf.day.toordinal(), leaf.minute or 0) if leaf.day else (0, 0)
    return leaf.sheet.borrowed, _MAIL if leaf.headers or leaf.age else _SLIP, day, minute
