"""What a model made of a held note."""

from decimal import Decimal

from msgspec import Struct

from tollcheck.core.places import Line


class Figure(Struct, frozen=True):
    """A figure that code has found on its line. It is negative if it is taken off."""

    signed: Decimal
    line: Line


class Proposal(Struct, frozen=True):
    """`result` is "proposed", or names the check or the call that failed; then there is no `quantity`.

    `why` tells the failure in words. Beside a quantity, it tells why only a person may accept it.
    """

    model: str
    result: str
    why: str = ""
    quantity: Decimal | None = None
    figures: tuple[Figure, ...] = ()
