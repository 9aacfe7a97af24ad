"""Whether a source hedges a figure, and whether a claim does."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from tollcheck.dossier.detector.clauses import clause_at, clauses, sentence_at
from tollcheck.dossier.detector.figures import Figure, figures_in
from tollcheck.dossier.detector.negation import denies
from tollcheck.dossier.detector.vocabulary import WORDS, any_of, blanked, pattern


class Hedge(NamedTuple):
    """`kind` is its list's name in the vocabulary."""

    kind: str
    words: str


_WORDS = WORDS["hedges"]
_FALSE = pattern(_WORDS["false"])
# Between a hedge and its figure may stand a small word, or the first figure of a range.
_SMALL_WORDS = r"(?: (?:of|at|an?|the|just|only|total|between|another|a further|(?-i:[A-Z]{3})))*"
_GAP = _SMALL_WORDS + r" ?(?:[£$€]?\d[\d.,]*(?: ?(?:[mb]illion|thousand|per ?cent|[a-z%]{1,2}))? ?(?:-|to|and|or) ?)?$"
_BEFORE = {kind: re.compile(rf"({any_of(_WORDS[kind])}){_GAP}", re.I) for kind in ("rough", "at_most", "at_least")}
_TRAILING = re.compile(
    rf"\+|[- ]plus\b(?! \d| an?\b)"
    rf"|(?: ?%|[- /](?!and )[^\W\d]+){{0,4}}?,?[- ]?\(?{any_of(_WORDS['trailing'])}(?! ?[£$€]?\d)",
    re.I,
)
_REACHING = {kind: pattern(_WORDS[kind]) for kind in ("forecast", "guess")}
_SOFTENING = pattern(_WORDS["softening"], _WORDS["forecast"], _WORDS["guess"])
_LOOKS_AHEAD = pattern(_WORDS["softening"], _WORDS["forecast"], _WORDS["guess"], _WORDS["future"])
_INTENT = pattern(_WORDS["intent"])
_KNOWN = re.compile(rf"{any_of(_WORDS['known'])} $", re.I)
_NEW_STATEMENT = re.compile(
    rf"[\n;]|,? (?:but|while|whereas|although|though|because|after|unlike)\b"
    rf"|,? and {any_of(WORDS['grammar']['statements'])}"
    r"|, (?:which|who|where)\b(?! (?:will|would))",
    re.I,
)
_CONCEDES = re.compile(r"\W*(?:although|though|while|whereas|because|since)\b", re.I)
_PASSIVE = re.compile(r"\b(?:is|are|was|were|been|be)(?: \w+ly| now| also| an?| the| our| only an)? $", re.I)
_NEXT_STATEMENT = re.compile(r",? and (?!(?:this|that) )", re.I)
_MODAL = re.compile(r"could|might|may|should|(?:is|are) .*", re.I)
_LENGTH_OF_TIME = ("minutes", "hours", "days", "weeks", "months", "years")
_NEAR, _FAR = 80, 300


@lru_cache(1 << 10)
def hedges_on(text: str, figure: Figure) -> list[Hedge]:
    """Those that stand at the figure, and the first that reaches it from elsewhere in its sentence."""
    text = blanked(text, _FALSE)
    start, end = sentence_at(text, figure.start)
    reaching = (
        Hedge(kind, found[0].strip())
        for kind, found in _reaching_in(text)
        if start <= found.start() < end and _reaches(text, found, figure)
    )
    return [*_at(text, figure), *islice(reaching, 1)]


@lru_cache(1 << 6)
def _reaching_in(text: str) -> list[tuple[str, re.Match[str]]]:
    return [(kind, found) for kind, words in _REACHING.items() for found in words.finditer(text)]


def _at(text: str, figure: Figure) -> list[Hedge]:
    before = text[max(0, figure.start - _NEAR) : figure.start]
    found = [(match, kind) for kind, words in _BEFORE.items() if (match := words.search(before))]
    if any(re.search(r" and \S*$", match[0]) and "between" not in match[0] for match, _ in found):
        return []  # In "about 40 staff and 3 lines", the 3 ends no range.
    # "No more than" ends in "more than": the one that starts first is what was written.
    for match, kind in sorted(found, key=lambda each: each[0].start())[:1]:
        if _is_meant(match, kind, figure, text[figure.end : figure.end + _NEAR]):
            # Under a negation, as in "no lot exceeds 8", the bound may face either way.
            return [Hedge("rough" if denies(text, figure.start) else kind, match[1])]
    trailing = None if figure.is_time else _TRAILING.match(text, figure.end)
    return [Hedge("rough", trailing[0].strip(" ,(-"))] if trailing else []


def _is_meant(hedge: re.Match[str], kind: str, figure: Figure, after: str) -> bool:
    """ "Up to 2019" and "est. 1998" hedge nothing, and "over 3 years" mostly means during them."""
    word = hedge[1].lower()
    if figure.is_time:
        return kind == "rough" and word != "est."
    if word == "over" and figure.unit in _LENGTH_OF_TIME:
        leads = re.search(
            r"\b(?:for|with|has|have|had|just|well|of|is|was|takes?|brings?) $", hedge.string[: hedge.start()], re.I
        )
        return bool(leads or re.match(r" \w+'? (?:of |in )?(?:\w+ )?(?:experience|ago|old|history|business)", after))
    return True


def _reaches(text: str, hedge: re.Match[str], figure: Figure) -> bool:
    own = clause_at(text, hedge.start())
    later = _figures_between(text, hedge.end(), own[1])
    is_known = _KNOWN.search(text[max(0, figure.start - _NEAR) : figure.start])
    if figure.start >= hedge.start():
        if re.search(r"\ban $", text[: hedge.start()][-4:], re.I) and later and later[0].start <= hedge.end() + 1:
            return figure.start == later[0].start  # "An estimated 40" is about the 40 alone.
        is_aside = re.match(r", (?:which|who|where)\b", text[own[0] :]) and "," in text[
            hedge.end() : figure.start
        ].replace(",0", "")
        is_beside_the_point = (
            figure.is_time and hedge.re is _REACHING["guess"] and any(not each.is_time for each in later)
        )
        is_baseline = is_known and not (figure.is_time and is_known[0].lower() == "from ")
        is_conceded = figure.start > own[1] and _CONCEDES.match(text, own[0]) and text[own[1]] == ","
        is_cut_off = is_conceded or _NEW_STATEMENT.search(text, hedge.end(), figure.start)
        return not (is_aside or is_beside_the_point or is_baseline or is_cut_off)
    if figure.start < own[0]:  # "..., analysts estimate."
        return not later and not _NEW_STATEMENT.match(text, own[0]) and _is_a_tag(text[own[0] : own[1]])
    if is_known or (figure.is_time and later) or re.search(r"\bthe $", text[: figure.start][-5:], re.I):
        return False
    is_subject = _PASSIVE.search(text[: hedge.start()][-_NEAR:]) or _MODAL.fullmatch(hedge[0])
    is_tagged = not later and _is_a_tag(re.split(r"[,(] ?(?=\D)", text[figure.end : own[1]])[-1])
    return (bool(is_subject) and not figure.is_time and ", " not in text[figure.end : hedge.start()]) or is_tagged


@lru_cache(1 << 10)
def _figures_between(text: str, start: int, end: int) -> list[Figure]:
    return [each for each in figures_in(text) if start <= each.start < end]


def _is_a_tag(clause: str) -> bool:
    """A few words that end in their hedge, or name whose it is."""
    words = clause.strip(" ,.)\n")
    ends_in_it = any(found.end() == len(words) for each in _REACHING.values() for found in each.finditer(words))
    return (ends_in_it and len(words.split()) <= 7) or words.startswith("according to")


def dropped_hedge(claim: str, stated: Figure, source: list[Hedge]) -> Hedge | None:
    """The source's hedge that the claim does without. Any hedge stands for another, but not for its opposite."""
    if own := _own_hedges(claim, stated):
        return next((each for each in source if own | {each.kind} == {"at_most", "at_least"}), None)
    return next(iter(source), None)


@lru_cache(1 << 4)
def _own_hedges(claim: str, stated: Figure) -> set[str]:
    """Their kinds. One that stands further off is of no kind in particular."""
    claim = blanked(claim, _FALSE)
    if at_it := {each.kind for each in _at(claim, stated)}:
        return at_it
    return {"softening"} if _SOFTENING.search(_said_of(claim, stated)) else set()


def _said_of(claim: str, figure: Figure) -> str:
    """Its sentence, as far as the next clause that makes another statement or has a figure of its own."""
    start, end = sentence_at(claim, figure.start)
    after = (span for span in clauses(claim) if span[0] >= figure.end)
    later = (span[0] for span in after if not all(each.is_weak for each in _figures_between(claim, *span)))
    statement = _NEXT_STATEMENT.search(claim, figure.end, end)
    return claim[
        max(start, figure.start - _FAR) : min(
            figure.end + _FAR, next(later, end), statement.start() if statement else end
        )
    ]


def only_meant(text: str) -> list[tuple[int, int]]:
    """The spans that tell of a plan or an allegation."""
    return [(found.start(), clause_at(text, found.start())[1]) for found in _INTENT.finditer(blanked(text, _FALSE))]


def looks_ahead(claim: str) -> bool:
    return bool(_LOOKS_AHEAD.search(claim) or _INTENT.search(claim))
