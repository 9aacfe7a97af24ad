"""Exact quantities and their units."""

import decimal
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from decimal import Decimal
from functools import lru_cache

from tollcheck.core.limits import MAX_DIGITS as MAX_DIGITS

ZERO = Decimal(0)
MAX_DECIMALS = 6

_EXACT = decimal.Context(prec=120, traps=[decimal.Inexact, decimal.InvalidOperation, decimal.DivisionByZero])

_SPELLINGS = {
    "kg": "kg kgs kgm kilo kilos kilogram kilograms kilogramme kilogrammes kgr",
    "t": "t te mt mts tonne tonnes tne",
    "ton": "ton tons",
    "lb": "lb lbs pound pounds",
    "g": "g gm gms gram grams gramme grammes",
    "oz": "oz ozt ounce ounces",
    "cwt": "cwt hundredweight",
    "quintal": "quintal quintals qtl qtls",
    "l": "l ltr ltrs litre litres liter liters",
    "gal": "gal gals gallon gallons",
    "m": "m mtr mtrs metre metres meter meters",
    "pc": "pc pcs piece pieces",
}
UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
WEIGHTS = frozenset({"kg", "t", "ton", "lb", "g", "oz", "cwt", "quintal"})


def exact() -> AbstractContextManager[decimal.Context]:
    """Arithmetic that raises rather than rounds, whatever context the calling program has set."""
    return decimal.localcontext(_EXACT)


def total(quantities: Iterable[Decimal]) -> Decimal:
    return sum(quantities, ZERO)


def fits(quantity: Decimal, decimals: int) -> bool:
    """Whether the quantity can be written with so many decimals."""
    return quantity == quantity.to_integral_value() or pow(10, decimals, quantity.as_integer_ratio()[1]) == 0


def plain(quantity: Decimal) -> str:
    """Digits with no exponent, thousands mark or trailing zeros."""
    text = f"{quantity:f}" if quantity else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text


@lru_cache(maxsize=1024)
def unit_of(spelling: str) -> str:
    """One name for all spellings of a unit: `KGS` is `kg`, and `Bags` is `bag`."""
    word = spelling.strip().rstrip(".").casefold()
    return UNITS.get(word) or re.sub(r"(?<=x)es$|(?<=[cs]h)es$|(?<=\w[^s])s$", "", word)


def _written_with(mark: str) -> str:
    between = r"[,'’ ]" if mark == "." else r"[.'’ ]"
    grouped = rf"[1-9]\d{{0,2}}(?:{between}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    return rf"({grouped}|\d+)(?:{re.escape(mark)}(\d+))?"


_STYLES = {mark: _written_with(mark) for mark in ".,"}


def values_of(digits: str) -> dict[str, Decimal]:
    """What a written figure is worth under each decimal mark that it can be read with."""
    if len(digits) > MAX_DIGITS:
        return {}
    if digits.isdigit() and digits.isascii():
        value = Decimal(digits)
        return {".": value, ",": value}
    digits = re.sub(r"\s", " ", digits)
    return {
        mark: Decimal(re.sub(r"\D", "", match[1]) + (f".{match[2]}" if match[2] else ""))
        for mark, style in _STYLES.items()
        if (match := re.fullmatch(style, digits, re.ASCII))
    }


def is_slip_of_keys(one: Decimal, other: Decimal) -> bool:
    """Whether two figures differ only by digits that are swapped, or by one digit more."""
    first, second = sorted((plain(one), plain(other)), key=len)
    return sorted(first) == sorted(second) or any(second[:at] + second[at + 1 :] == first for at in range(len(second)))
