"""The visible characters of a PDF page as words."""

import ctypes
import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from msgspec import Struct
from msgspec.structs import replace

from tollcheck.core.limits import MAX_CHARACTERS
from tollcheck.sources.pages.frames import Frame, Point, Rectangle
from tollcheck.sources.pages.papers import Unreadable
from tollcheck.sources.pages.rows import rows_of
from tollcheck.sources.pages.words import UNREAD_INK, Word, union

CAPITAL_EMS = 0.7
SPACE_EMS = 0.28
_WORD_GAP_EMS = 0.15
_KERNING_EMS = 0.3
_STRETCHED_SPACE_EMS = 0.9
_SAME_PLACE_EMS = 0.1
_SAME_DIRECTION_DEGREES = 2
_INVISIBLE = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_LINE_END_HYPHENS = "\x02\xad\ufffe"
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


class Glyph(Struct, frozen=True):
    """`bounds` take in the whole advance. `drawn` is the address of the text object that it is part of."""

    text: str
    origin: Point
    bounds: Rectangle
    size: float
    degrees: int
    drawn: int


def glyphs_of(page: pdfium.PdfPage, frame: Frame) -> list[Glyph]:
    with closing(page.get_textpage()) as text:
        if text.count_chars() > MAX_CHARACTERS:
            raise Unreadable(MAX_CHARACTERS.cause, "Print it on smaller pages.")
        glyphs = (_glyph(text, index) for index in range(text.count_chars()))
        return [glyph for glyph in glyphs if glyph and glyph.size > 0 and frame.shows(glyph.bounds)]


def address(handle: object) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0  # type: ignore[arg-type]


def _glyph(text: pdfium.PdfTextPage, index: int) -> Glyph | None:
    drawn = raw.FPDFText_GetTextObject(text, index)
    if not drawn or raw.FPDFText_IsGenerated(text, index) or raw.FPDFTextObj_GetTextRenderMode(drawn) in _INVISIBLE:
        return None
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(text, index, matrix)
    raw.FPDFText_GetCharOrigin(text, index, x, y)
    size = raw.FPDFText_GetFontSize(text, index)
    stretch = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    degrees = round(math.degrees(math.atan2(matrix.b * size, matrix.a * size))) % 360
    character = _character(raw.FPDFText_GetUnicode(text, index))
    bounds = text.get_charbox(index, loose=True)
    return Glyph(character, (x.value, y.value), bounds, abs(size) * stretch, degrees, address(drawn))


def _character(code: int) -> str:
    character = chr(code) if code <= 0x10FFFF else UNREAD_INK
    if character in _LINE_END_HYPHENS:
        return "-"
    if character.isspace() or unicodedata.category(character) == "Cf":
        return " "
    return character.translate(_LIGATURES) if character.isprintable() else UNREAD_INK


def facing(frame: Frame, glyphs: Sequence[Glyph]) -> Frame:
    """The frame in which most of the print is upright."""
    counts = Counter(glyph.degrees for glyph in glyphs)
    return replace(frame, angle=math.radians(max(counts, key=counts.__getitem__, default=frame.rotation)))


def words_of(glyphs: Sequence[Glyph], frame: Frame) -> list[tuple[Word, int]]:
    """Each word, with the address of the text object that draws its first letter."""
    by_direction: dict[int, list[Glyph]] = defaultdict(list)
    main = round(math.degrees(frame.angle))
    for glyph in glyphs:
        is_main = abs((glyph.degrees - main + 180) % 360 - 180) <= _SAME_DIRECTION_DEGREES
        by_direction[main if is_main else glyph.degrees].append(glyph)
    words = list(_words(by_direction.pop(main, []), frame))
    for degrees, turned in sorted(by_direction.items()):
        words += [(stamp, 0) for stamp in _stamps(turned, frame, replace(frame, angle=math.radians(degrees)))]
    return words


def _stamps(glyphs: Sequence[Glyph], frame: Frame, own: Frame) -> Iterator[Word]:
    """Print that runs another way is read in its own frame, and each cell of it stands apart on the page."""
    words = [word for word, _ in _words(glyphs, own)]
    for cell in (cell for row in rows_of(words) for cell in row):
        # Frame.upright is a reflection, so it also takes a point back to the page.
        x, y = frame.upright(own.upright(((cell[0].left + cell[-1].right) / 2, cell[0].middle)))
        text, box = " ".join(word.text for word in cell), union(word.box for word in cell)
        yield Word(text, x, y, x, y, box, is_apart=True)


class _Placed(Struct, frozen=True):
    glyph: Glyph
    left: float
    right: float
    foot: float


def _place(glyph: Glyph, frame: Frame) -> _Placed:
    left, foot = frame.upright(glyph.origin)
    start, _, end, _ = frame.extent(glyph.bounds)
    # The bounds of a slanted glyph are too large, but their centre is its centre.
    right = start + end - left if glyph.degrees % 90 else end
    return _Placed(glyph, left, max(left, right), foot)


def _words(glyphs: Sequence[Glyph], frame: Frame) -> Iterator[tuple[Word, int]]:
    runs = _runs([_place(glyph, frame) for glyph in glyphs])
    fixed = _fixed_pitches(runs)
    for run, following in pairwise([*runs, []]):
        letters = [each for each in run if each.glyph.text != " "]
        if not letters:
            continue
        first, last, size = letters[0], letters[-1], max(each.glyph.size for each in letters)
        space = fixed.get(round(size, 1), SPACE_EMS * size) if _is_even(letters) else SPACE_EMS * size
        if len(run) == len(letters) + 1 and following and following[0].glyph.drawn == last.glyph.drawn:
            gap = following[0].left - last.right
            space = max(space, gap) if gap < _STRETCHED_SPACE_EMS * size else space
        text, box = "".join(each.glyph.text for each in letters), frame.box([each.glyph.bounds for each in letters])
        top = first.foot - CAPITAL_EMS * size
        is_unsure = UNREAD_INK in text and any(character.isdigit() for character in text)
        yield Word(text, first.left, top, last.right, first.foot, box, space, is_unsure), first.glyph.drawn


def _runs(placed: Sequence[_Placed]) -> list[list[_Placed]]:
    """Each word with the spaces after it. Drawing order only keeps overprinted words from being shuffled together."""
    pieces: list[list[_Placed]] = []
    for each in placed:
        if pieces and _follows(pieces[-1][-1], each):
            pieces[-1].append(each)
        else:
            pieces.append([each])
    by_foot: dict[int, list[list[_Placed]]] = defaultdict(list)
    for piece in pieces:
        by_foot[round(piece[0].foot)].append(piece)
    runs: list[list[_Placed]] = []
    for _, level in sorted(by_foot.items()):
        for piece in sorted(level, key=lambda piece: piece[0].left):
            if runs and _follows(runs[-1][-1], piece[0]):
                runs[-1] += piece
            elif not runs or not _is_drawn_again(runs[-1], piece):
                runs.append(piece)
    return runs


def _follows(before: _Placed, after: _Placed) -> bool:
    size = after.glyph.size
    if abs(after.foot - before.foot) > _SAME_PLACE_EMS * size or after.left < before.left:
        return False
    if before.glyph.text == " " and after.glyph.text != " ":
        return False
    return -_KERNING_EMS * size < after.left - before.right < _WORD_GAP_EMS * size


def _is_drawn_again(run: Sequence[_Placed], piece: Sequence[_Placed]) -> bool:
    """Some programs make bold print by drawing it twice."""
    slack = _SAME_PLACE_EMS * piece[0].glyph.size
    return all(
        any(
            old.glyph.text == new.glyph.text and math.hypot(old.left - new.left, old.foot - new.foot) < slack
            for old in run
        )
        for new in piece
    )


def _is_even(letters: Sequence[_Placed]) -> bool:
    advances = [after.left - before.left for before, after in pairwise(letters)]
    return not advances or max(advances) - min(advances) < _SAME_PLACE_EMS * letters[0].glyph.size / 4


def _fixed_pitches(runs: Sequence[Sequence[_Placed]]) -> dict[float, float]:
    """For each size of print that is a typewriter's, the width of its characters, and so of its space."""
    by_size: dict[float, list[Sequence[_Placed]]] = defaultdict(list)
    for run in runs:
        if sum(each.glyph.text.isalpha() for each in run) > 3:
            by_size[round(run[0].glyph.size, 1)].append(run)
    return {
        size: even[0][1].left - even[0][0].left
        for size, words in by_size.items()
        if 2 * len(even := [run for run in words if _is_even(run)]) > len(words)
    }
