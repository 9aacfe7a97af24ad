"""Figures and quoted lines, as the renderings for people show them."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from tollcheck.core.places import Line
from tollcheck.core.quantities import plain
from tollcheck.core.results import Movement

_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LONGEST_QUOTE = 400


def figure(value: Decimal, signed: bool = False) -> str:
    return format(Decimal(plain(value)), "+,f" if signed and value else ",f")


def per_cent(basis_points: Decimal | int) -> str:
    value = Decimal(basis_points).scaleb(-2)
    return f"{value:.2f}" if basis_points == int(basis_points) else plain(value)


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def qualifiers(movement: Movement) -> str:
    decided = f", as read by {movement.decided.by} ({movement.decided.why})" if movement.decided else ""
    return f"{', within tolerance' * movement.is_within_tolerance}{decided}"


def proposed(movement: Movement, unit: str) -> Iterator[str]:
    """What a model made of a held note, if one was asked."""
    if (proposal := movement.proposal) is None:
        return
    if proposal.quantity is None:
        yield f"no proposal from {proposal.model}: {proposal.why}"
        return
    caution = f"; {proposal.why}" if proposal.why else ""
    yield f"{proposal.model} proposes {figure(proposal.quantity)} {unit}, which is not counted{caution}"
    yield from (f"  {figure(each.signed, signed=True)}  {quoted(each.line)}" for each in proposal.figures)


def quoted(line: Line) -> str:
    return f"{line.place}  > {shortened(line.text)}"


def shortened(text: str) -> str:
    text = text.strip()
    return f"{text[:_LONGEST_QUOTE]} [...]" if len(text) > _LONGEST_QUOTE else text


def printable(lines: Iterable[str]) -> str:
    """The lines as one text, with nothing in it that a terminal would obey."""
    return "".join(_CONTROL.sub("\ufffd", line).rstrip() + "\n" for line in lines)
