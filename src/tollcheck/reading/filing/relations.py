"""What one note is to another: its reversal, or its replacement."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.quantities import UNITS
from tollcheck.reading.filing.pieces import IDENTIFIER, Filed, Filing, Reversal, has_weight
from tollcheck.reading.layout.mail import is_mail
from tollcheck.reading.paper import Setting, Span
from tollcheck.reading.references import shape_of

REPLACES = re.compile(
    r"\b(?:(?:cancels and )?(?:amends|replaces|supersedes|re-?issues)|amending|replacing|amended from|in place of"
    r"|(?:amendment|replacement|re-?issue) (?:of|for|to))\b[\s:#]*"
    r"(?:(?:our|the|cancell?ed|void(?:ed)?|despatch|dispatch|delivery|issue|note|docket|grn|receipt|no)\b[\s.:#]*)*"
    rf"{IDENTIFIER}",
    re.I,
)
_IS_A_DIFFERENCE = re.compile(
    r"\b(?:less|more|add|deduct|short|over|further|extra|by \d|tare|line \d)|[-+] ?\d+ ?kg", re.I
)
_REVERSES = re.compile(
    r"\b(?:reversal|reverses|reversing (?:entry|note|posting)|storno|contra entry)\b(?! (?:by|see))", re.I
)
_REWORK = re.compile(
    r"\b(?:for|to be|to) re-?(?:work|process|dy|mill|grind|melt|draw|plat|coat|pack|blend|roast|finish|sort|screen)\w*"
    r"|\bre-?work (?:note|return|docket|slip|despatch|dispatch)|^\W*re-?work\b",
    re.I,
)
_GOES_BACK = re.compile(r"\b(?:back|return\w*|reject\w*)\b", re.I)
_SENT_BACK = re.compile(
    r"\b(?:sent back|(?:going|goes|went|gone) back|(?:back|return\w*) to (?!(?:our|us|stock|stores?)\b))", re.I
)
_CAME_IN = re.compile(r"\b(?:goods (?:received|receipt|in)|grn(?![-/ ]?\d)|received|receiving)\b", re.I)
_FIGURE = re.compile(rf"\d[\d.,' ]*(?:{'|'.join(UNITS)})\b", re.I)
_KEPT = re.compile(
    rf"{_FIGURE.pattern}|\b(?:nett?|gross|tare|total|qty|quantity|weight|approx\w*|about|est\w*|roughly|around|not|no"
    r"|cancel\w*|void|withdrawn|if|may|might|pending)\b|[~?:]",
    re.I,
)
_LONGEST_CHAIN = 20
_REASON = re.compile(r"\s*(?:reason|cause|why|fault|defect)\b", re.I)


def may_relate(text: str) -> bool:
    return any(cue.search(text) for cue in (_REVERSES, _REWORK, _SENT_BACK, REPLACES))


def relate(filing: Filing, setting: Setting) -> None:
    """Mark each reversal, and file each replacement under the note that it replaces."""
    notes = [filed for filed in filing.notes.values() if filed.sheets]
    for filed in notes:
        _mark_reversal(filed, setting)
    replaced = {
        identity(each.ref): old for each in notes if not each.reversal and (old := _replaced_by(each, filing, setting))
    }
    for ref, old in replaced.items():
        filing.of(old).successors.append(filing.notes[ref])
    for ref in replaced:
        # Notes that replace each other in a ring are left to stand by themselves.
        if _leads_out(ref, replaced):
            del filing.notes[ref]
        else:
            filing.notes[ref].successors.clear()


def _leads_out(ref: str, replaced: Mapping[str, str]) -> bool:
    for _ in range(_LONGEST_CHAIN):
        ref = identity(replaced.get(ref, ref))
    return ref not in replaced


def _others(lines: Sequence[Line], ref: str, setting: Setting) -> Iterator[tuple[Line, str]]:
    """The other notes that lines name."""
    for line in lines:
        booked = [each.identifier for each in setting.refs.find(line.text)]
        codes = [
            code for code in re.findall(IDENTIFIER, line.text) if not code.isdigit() and not setting.batches.find(code)
        ]
        for name in booked or [code for code in codes if shape_of(code) in setting.refs.shapes]:
            if identity(name) != identity(ref):
                yield line, name


def _mark_reversal(filed: Filed, setting: Setting) -> None:
    """Such a note gives a weight of its own. The words that tell of the other movement are not about that weight."""
    sheet = filed.sheets[0]
    lines = sheet.lines
    reversing, reworking = ([line for line in lines if cue.search(line.text)] for cue in (_REVERSES, _REWORK))
    sent_back = [line for line in lines if _SENT_BACK.search(line.text)]
    if not (reversing or reworking or sent_back) or not has_weight(lines):
        return
    others = dict(_others(lines, filed.ref, setting))
    filed.sends_back = next(iter(others.values()), "") if sent_back else ""
    came_in = any(_CAME_IN.search(line.text) for line in lines if line not in others and line not in reversing)
    weighed = [line for line in lines if _FIGURE.search(line.text)]
    is_an_aside = len(weighed) > 1 and any(line in weighed for line in reworking)
    goes_back = any(_GOES_BACK.search(line.text) for line in lines)
    is_rework = bool(reworking and (others or goes_back)) and not came_in and not is_an_aside
    is_reversal = bool(reversing and others)
    if not is_rework and not is_reversal:
        return
    telling = [line for line in lines if line in (*others, *reversing, *reworking) or _REASON.match(line.text)]
    ignored = {span for line in telling for span in _all_but_the_weight(line, filed.ref, setting)}
    ignored |= {
        (line.number, *sign.span()) for line in weighed for sign in re.finditer(r"[-−](?=\d)(?<!\w.)", line.text)
    }
    filed.sheets[0] = replace(sheet, ignored=frozenset(ignored))
    filed.reversal = Reversal(next(iter(others.values()), ""), is_rework)


def _all_but_the_weight(line: Line, ref: str, setting: Setting) -> Iterator[Span]:
    kept = [each.span() for each in _KEPT.finditer(line.text)] if _FIGURE.search(line.text) else []
    own = [each for each in setting.refs.find(line.text) if identity(each.identifier) == identity(ref)]
    kept += [(each.start, each.end) for each in (*own, *setting.batches.find(line.text))]
    kept += [each.span() for each in re.finditer(r"(?i)\b(?:cancel\w*|void|withdrawn)\b", line.text)]
    start = 0
    for begin, end in [*sorted(kept), (len(line.text), 0)]:
        yield line.number, start, begin
        start = max(start, end)


def _replaced_by(filed: Filed, filing: Filing, setting: Setting) -> str:
    """The note in whose place this one, which is not booked, gives the whole quantity again."""
    sheet = filed.sheets[0]
    said = [(line, found) for line in sheet.lines if (found := REPLACES.search(line.text))]
    if not said or is_mail(sheet.lines) or filed.ref in setting.refs or not has_weight(sheet.lines):
        return ""
    old = said[0][1][1]
    is_known = old in setting.refs or identity(old) in filing.notes
    if (
        not is_known
        or identity(old) == identity(filed.ref)
        or any(_IS_A_DIFFERENCE.search(each.text) for each, _ in said)
    ):
        return ""
    filed.sheets[0] = replace(sheet, ignored=frozenset((line.number, *found.span()) for line, found in said))
    return old
