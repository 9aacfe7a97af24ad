"""From a sheet's lines to leaves, passages, sentences and clauses."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from tollcheck.core.dates import dates_of
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.quantities import UNITS
from tollcheck.reading.layout.columns import head_columns, separator_of, spaced
from tollcheck.reading.layout.flags import less_unset_flags
from tollcheck.reading.layout.mail import messages
from tollcheck.reading.paper import Leaf, Passage, Sentence, Setting, Sheet
from tollcheck.reading.tokens import Sort, Token, tags_of, tokenise

_UNTICKED = re.compile(r"\s*(?:\[ \]|\( \)|☐)")
_TICKED = re.compile(r"[(\[][xX✓✔][)\]]|[☒☑]")
_CLAUSE_MARKS = {",", ";", "(", ")", "[", "]", "-", "=", "/", '"', "->", "=>", "→"}
_RUNS_ON = {",", "to", "for", "from", "at", "by", "on", "in", "and", "or", "than", "the", "of", "a", "our", "with"}


def lay_out(sheet: Sheet, ref: str, setting: Setting) -> list[Leaf]:
    """The sheet's leaves, oldest first."""
    leaves: list[Leaf] = []
    zone = timedelta()
    for age, message in enumerate(messages(sheet.lines)):
        leaf = Leaf(sheet, age=age)
        leaf.headers = {
            name: [token for token in _tokens(line, start, ref, setting) if token.start < end]
            for name, (line, start, end) in message.headers.items()
        }
        lines, separator = [], ""
        for line, column in message.body:
            separator = separator if separator and separator in line.text else separator_of(line.text)
            lines.append(less_unset_flags(_less_ignored(_tokens(line, column, ref, setting, separator), sheet)))
        lines = [
            []
            if tokens and _UNTICKED.match(tokens[0].line.text) and not _TICKED.search(tokens[0].line.text)
            else tokens
            for tokens in lines
        ]
        if subject := leaf.headers.get("subject"):
            subject[:] = _less_ignored(subject, sheet)
        if subject:
            leaf.passages.append(Passage(leaf, subject))
        leaf.passages.extend(_passages(leaf, lines))
        for passage in leaf.passages:
            passage.sentences = [_sentence(passage, tokens) for tokens in _split(passage)]
        dated = leaf.headers.get("date") or leaf.headers.get("sent")
        dated = dated or [token for token in leaf.headers.get("from", []) if token.sort in (Sort.DATE, Sort.TIME)]
        dated = dated or next((each.tokens for each in leaf.passages[:6] if _day_in(each.tokens)), [])
        leaf.day, leaf.minute = _day_in(dated), minute_in(dated)
        # A quoted message is dated by the clock of whoever quoted it, unless it gives a zone of its own.
        zone = message.zone(zone)
        _to_universal_time(leaf, zone)
        leaves.append(leaf)
    return leaves[::-1]


def _to_universal_time(leaf: Leaf, zone: timedelta) -> None:
    if zone and leaf.day and leaf.minute is not None:
        moment = datetime.combine(leaf.day, time()) + timedelta(minutes=leaf.minute) - zone
        leaf.day, leaf.minute = moment.date(), moment.hour * 60 + moment.minute


def minute_in(tokens: Sequence[Token]) -> int | None:
    for token in tokens:
        if token.sort is Sort.TIME:
            hour, rest = token.word.replace("h", ":").split(":", 1)
            hours = int(hour) % 12 + 12 * token.word.endswith("pm") if token.word.endswith("m") else int(hour)
            return hours * 60 + int(rest[:2])
    return None


def _day_in(tokens: Sequence[Token]) -> date | None:
    return next((day for token in tokens if token.sort is Sort.DATE for day in dates_of(token.word)), None)


def _tokens(line: Line, column: int, ref: str, setting: Setting, separator: str = "") -> list[Token]:
    text = " " * column + (spaced(line.text, separator) if separator else line.text)[column:]
    known = [
        (each.start, each.end, "own" if identity(each.identifier) == identity(ref) else "foreign")
        for each in setting.refs.find(text)
    ]
    known += [
        (each.start, each.end, "batch_id")
        for each in setting.batches.find(text)
        if not any(start < each.end and each.start < end for start, end, _ in known)
    ]
    tokens = tokenise(Line(line.file, line.number, text), setting.words, known)
    for token in tokens:
        token.line = line
    if setting.watch:
        setting.watch(tokens)
    return tokens


def _less_ignored(tokens: list[Token], sheet: Sheet) -> list[Token]:
    if not sheet.ignored:
        return tokens
    kept, opens_cell = [], False
    for token in tokens:
        opens_cell = opens_cell or token.opens_cell
        if not any(at == token.line.number and start <= token.start < end for at, start, end in sheet.ignored):
            token.opens_cell, opens_cell = opens_cell, False
            kept.append(token)
    return kept if any(token.sort is not Sort.MARK for token in kept) else []


def _passages(leaf: Leaf, lines: list[list[Token]]) -> Iterator[Passage]:
    tables = head_columns(lines)
    passage: Passage | None = None
    for position, tokens in enumerate(lines):
        if (
            passage
            and tokens
            and position not in tables
            and not passage.table
            and _runs_on(lines[position - 1], tokens)
        ):
            tokens[0].opens_cell = False
            passage.tokens = [*passage.tokens, *tokens]
            continue
        if passage:
            yield passage
        header = tables.get(position)
        is_header = header is not None and not any(token.heading for token in tokens)
        passage = Passage(leaf, tokens, 0 if header is None else header + 1, is_header) if tokens else None
    if passage:
        yield passage


def _runs_on(above: list[Token], below: list[Token]) -> bool:
    """Whether a line goes on with the sentence that the line above left unfinished."""
    last, first = above[-1], below[0]
    if sum(token.opens_cell for token in below[1:]) > 1 or last.says(". ! ?"):
        return False
    if last.word == ":" and any(token.opens_cell and token.is_number for token in below[1:]):
        return False
    if last.is_number and first.word in UNITS and not any(token.opens_cell for token in above[1:]):
        return True
    words = [token for token in above if token.is_word]
    if len(words) < 4 or (last.is_number and not first.has("small joint")):
        return False
    if last.text in _RUNS_ON or (last.has("small") and last.text.islower() and not first.text[0].isupper()):
        return True
    is_long = last.end - above[0].start >= 55 and not any(token.opens_cell for token in above[-4:])
    is_prose = any(token.has("small") for token in above)
    if sum(token.word == '"' for token in above) % 2:
        return True
    return is_long and ((first.text[0].islower() and (is_prose or first.has("small"))) or last.word == ":")


def _split(passage: Passage) -> Iterator[list[Token]]:
    tokens, start = passage.tokens, 0
    for position in range(1, len(tokens) - 1):
        before, token, after = tokens[position - 1 : position + 2]
        if (
            passage.table
            or token.word not in (".", "!", "?", ";")
            or after.word in (".", ":", ",", ")", '"', "]", "?", "!")
        ):
            continue
        if token.word == "?" and after.opens_cell:
            continue
        short = before.has("abbreviation") or (len(before.word) == 1 and before.is_word and before.word != "t")
        label = after.is_number and before.has("net gross tare weight weighing quantity") and position < 4
        unit = before.word in UNITS and after.text[0].islower() and after.has("net gross each")
        unit = unit or (before.word in UNITS and after.is_number and tokens[position - 2].sort is not Sort.NUMBER)
        if token.word == "." and ((short and (before.word != "no" or after.sort is not Sort.WORD)) or label or unit):
            continue
        if token.word == "." and position == 1 and before.is_number:
            continue
        yield tokens[start : position + 1]
        start = position + 1
    yield tokens[start:]


def _sentence(passage: Passage, tokens: list[Token]) -> Sentence:
    clause = 0
    for before, token in pairwise(tokens):
        sign = token.word == "-" and token.line.text[token.end : token.end + 1].isdigit()
        labelled = before.says(": ?") or token.word == ":"
        if (
            (token.opens_cell and not labelled)
            or (token.word in _CLAUSE_MARKS and not sign)
            or token.has("joint")
            or (before.says(") ]") and not labelled)
        ):
            clause += 1
        token.clause = clause
    small = sum(token.has("small") for token in tokens)
    words = sum(token.is_word for token in tokens)
    cells = 1 + sum(token.opens_cell for token in tokens[1:])
    is_prose = not passage.table and (small > cells or (small == cells == 1 and words > 5))
    return Sentence(passage, tokens, tags_of(tokens), is_prose)
