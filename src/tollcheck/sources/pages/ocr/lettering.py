"""Read one strip into words, and doubt each word that two different readings do not agree on."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import fmean, median_low

import cv2
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from tollcheck.sources.pages.ocr.models import Letter, Pixels, recognise
from tollcheck.sources.pages.ocr.sheet import INK, WHITE, Sheet, corners_of, moved, pieces
from tollcheck.sources.pages.ocr.strips import Strip
from tollcheck.sources.pages.words import Word

LEGIBLE = 0.85
BEARING = 0.15
"""How much wider the gap beside a narrow character is, in heights of a capital."""

_SURE_PHRASE = 0.9
_SURE_DIGIT = 0.9
_SURE_LETTER = 0.5
_RIVAL = 0.15
_SECOND_STRETCH = 1.35
# In heights of a capital.
_SPACE_IN_FIGURE = 0.95
_SPACE_BY_MARK = 1.4
_NO_SPACE = 0.3
_LETTER_REACH = 0.75
_NARROW = "1iIljrt"
_LOOKALIKES = str.maketrans("OoIil|", "001111")
_MISREAD_NUMBER = re.compile(r"(?:\d[\d.,]*[OoIl|]+(?!b)|[l|](?=\d\d))[\dOoIl|.,]*(?=$|kg)")
_MISREAD_POUNDS = re.compile(r"([\d.,]*)[1I|](bs?\W?)")
_BAR_AMONG_CAPITALS = re.compile(r"(?<=[A-Z])[Il](?=[A-Z\d/-])")
_IN_A_FIGURE = re.compile(r"\d|(?<=\d)[.,'](?=\d)")


class Phrase(Struct, frozen=True):
    """The words of one strip, the score of each letter, and for each word the lowest score in its figure."""

    words: list[Word]
    letter_scores: list[float]
    digit_scores: list[float]

    @property
    def score(self) -> float:
        return fmean(self.letter_scores or [0.0])

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def is_unsure(self) -> bool:
        return any(word.is_unsure for word in self.words)


class _Print(Struct, frozen=True):
    """The band of a strip that its capitals fill, and which columns of that band have ink."""

    top: int
    bottom: int
    inked: Pixels

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def gap(self, before: Letter, after: Letter) -> tuple[int, int]:
        """The widest run of clear columns between two letters."""
        start, end = (round(letter.x * len(self.inked)) for letter in (before, after))
        clear = np.flatnonzero(np.diff(np.concatenate([[1], self.inked[start:end], [1]]))).reshape(-1, 2)
        if not len(clear):
            return (start + end) // 2, (start + end) // 2
        left, right = clear[np.argmax(clear[:, 1] - clear[:, 0])]
        return start + int(left), start + int(right)

    def extent(self, letters: Sequence[Letter], start: int, end: int) -> tuple[int, int]:
        """The inked columns of a word, which lie between `start` and `end` and within reach of its letters."""
        first, last = (round(letter.x * len(self.inked)) for letter in (letters[0], letters[-1]))
        reach = round(_LETTER_REACH * self.height)
        start, end = max(start, first - reach), min(end, last + reach)
        columns = np.flatnonzero(self.inked[start:end])
        return (start + int(columns[0]), start + int(columns[-1]) + 1) if len(columns) else (first, last + 1)


def read_strip(strip: Strip, sheet: Sheet, grey: Pixels) -> Phrase:
    """`grey` is the sheet's picture with its ruled lines taken out."""
    cut = strip.cut(grey)
    letters = _with_capital_i(recognise(cut))
    if not "".join(letter.text for letter in letters).strip():
        return Phrase([], [], [])
    band = _print_in(cut)
    groups, bounds = _parted(letters, band)
    disputed = _disputed(groups, cut)
    words, scores = [], [letter.score for letter in letters if letter.text.isalnum()]
    is_shaky = fmean(scores or [0.0]) < _SURE_PHRASE
    for group, (start, end), is_disputed in zip(groups, bounds, disputed, strict=True):
        left, right = band.extent(group, start, end)
        corners = moved(corners_of(left, band.top, right, band.bottom), strip.to_sheet)
        (x0, y0), (x1, y1) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        top = (y0 + y1 - band.height) / 2
        text = "".join(letter.text for letter in group)
        is_unsure = is_disputed or _is_weak(group) or (is_shaky and not _IN_A_FIGURE.search(text))
        words.append(_as_number(Word(text, x0, top, x1, top + band.height, sheet.box(corners), 0.0, is_unsure)))
    return Phrase(words, scores, [min([1.0, *(each.score for each in _figure(group))]) for group in groups])


def _with_capital_i(letters: list[Letter]) -> list[Letter]:
    """Many fonts print I and l alike. Among capitals it is an I, whichever the recogniser prefers."""
    for found in _BAR_AMONG_CAPITALS.finditer("".join(letter.text for letter in letters)):
        letters[found.start()] = replace(letters[found.start()], text="I", score=1.0)
    return letters


def _print_in(cut: Pixels) -> _Print:
    """Only ink that reaches the middle of the strip sets the band: the rest is the rows above and below."""
    ink = cut < max(INK, (int(cut.min()) + WHITE) // 2)
    stats = pieces(ink)[1]
    tops, bottoms, middle = stats[:, 1], stats[:, 1] + stats[:, 3], len(cut) / 2
    own = (tops < middle) & (bottoms > middle) & (stats[:, 3] > len(cut) / 5)
    top, bottom = len(cut) // 5, len(cut) - len(cut) // 5
    if own.any():
        top, bottom = round(np.percentile(tops[own], 15)), round(np.percentile(bottoms[own], 40))
    return _Print(top, max(bottom, top + 1), np.asarray(ink[top : bottom + 1].any(axis=0), np.int8))


def _parted(letters: Sequence[Letter], band: _Print) -> tuple[list[list[Letter]], list[tuple[int, int]]]:
    """The letters of each word, and the columns that it lies between. The ink shows the spaces that were lost."""
    printed = [(at, letter) for at, letter in enumerate(letters) if letter.text != " "]
    groups, edges = [[printed[0][1]]], [0]
    gaps = [band.gap(before, letter) for (_, before), (_, letter) in pairwise(printed)]
    usual = median_low([end - start for start, end in gaps] or [0]) / band.height
    for ((before_at, before), (at, letter)), (start, end) in zip(pairwise(printed), gaps, strict=True):
        if _is_space(before.text + letter.text, (end - start) / band.height, usual, is_read=at > before_at + 1):
            groups.append([])
            edges += [start, end]
        groups[-1].append(letter)
    edges.append(len(band.inked))
    return groups, list(zip(edges[::2], edges[1::2], strict=True))


def _is_space(pair: str, gap: float, usual: float, *, is_read: bool) -> bool:
    """Whether two letters are parted. `usual` is the gap between letters, and `is_read` if a space was recognised."""
    if is_read:
        return gap > _NO_SPACE or not pair.isdigit()
    if pair[0].isdigit() and pair[1].islower():
        return gap > _NO_SPACE
    if pair.isdigit():
        return gap > _SPACE_IN_FIGURE
    if pair.isalnum():
        return gap - BEARING * sum(map(pair.count, _NARROW)) > usual + _NO_SPACE
    return gap > _SPACE_BY_MARK


def _figure(letters: Sequence[Letter]) -> list[Letter]:
    """The digits, and the points and commas between them."""
    return [letters[found.start()] for found in _IN_A_FIGURE.finditer("".join(letter.text for letter in letters))]


def _is_weak(letters: Sequence[Letter]) -> bool:
    text = "".join(letter.text for letter in letters)
    if not any(character.isdigit() for character in text):
        return fmean(letter.score for letter in letters) < LEGIBLE
    is_weak_figure = any(letter.score < _SURE_DIGIT or letter.rival > _RIVAL for letter in _figure(letters))
    return is_weak_figure or any(letter.score < _SURE_LETTER for letter in letters if letter.text.isalpha())


def _disputed(groups: Sequence[Sequence[Letter]], cut: Pixels) -> list[bool]:
    """For each word, whether a second reading, smoothed and stretched, differs from it in a digit or a point."""
    owners = [at for at, group in enumerate(groups) for _ in group]
    first = "".join(letter.text for group in groups for letter in group)
    disputed = [False] * len(groups)
    if not any(character.isdigit() for character in first):
        return disputed
    smooth = cv2.GaussianBlur(cut, (0, 0), len(cut) / 50)
    framed = cv2.copyMakeBorder(smooth, 2, 2, 8, 8, cv2.BORDER_CONSTANT, value=(WHITE,))
    second = "".join(letter.text for letter in recognise(framed, _SECOND_STRETCH)).replace(" ", "")
    ours, theirs = ({found.start() for found in _IN_A_FIGURE.finditer(text)} for text in (first, second))
    compared = SequenceMatcher(None, first.translate(_LOOKALIKES), second.translate(_LOOKALIKES), False)
    for change, start, end, other_start, other_end in compared.get_opcodes():
        if change != "equal" and (ours & set(range(start, end)) or theirs & set(range(other_start, other_end))):
            for owner in owners[start:end] or owners[max(0, start - 1) : start + 1]:
                disputed[owner] = True
    return disputed


def _as_number(word: Word) -> Word:
    """`45O0` is taken for 4500, but never as sure. `1b` is the pound."""
    if pounds := _MISREAD_POUNDS.fullmatch(word.text):
        return replace(word, text=f"{pounds[1]}l{pounds[2]}", is_unsure=word.is_unsure or bool(pounds[1]))
    if found := _MISREAD_NUMBER.match(word.text):
        return replace(word, text=found[0].translate(_LOOKALIKES) + word.text[found.end() :], is_unsure=True)
    return word
