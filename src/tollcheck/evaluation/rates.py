"""What tokens cost, by a rate card that has a name and a date."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.llm import Tokens
from tollcheck.sources.contract.keys import parse
from tollcheck.sources.formats.blobs import read_blob
from tollcheck.sources.formats.text import decode


class RateCard(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Prices for a million tokens. With no price for `cached` input, it costs as other input does."""

    name: str
    date: date
    currency: str
    input: Decimal
    output: Decimal
    cached: Decimal | None = None
    format_version: int = 1

    def __post_init__(self) -> None:
        if not all(each.is_finite() and 0 <= each < 10**9 for each in (self.input, self.output, self.cached) if each):
            raise ValueError("a price is not a number of 0 or more")
        if self.format_version != 1:
            raise ValueError("it is for a later tollcheck")

    def __str__(self) -> str:
        return f"{self.name}, {self.date}, in {self.currency}"

    def price(self, tokens: Tokens) -> Decimal:
        cached = self.input if self.cached is None else self.cached
        millionths = (tokens.input - tokens.cached) * self.input + tokens.cached * cached + tokens.output * self.output
        return millionths.scaleb(-6)


def read_rate_card(path: Path) -> RateCard:
    values = parse(str(path), decode(read_blob(path)), "TOML").values
    try:
        return msgspec.convert(values, RateCard)
    except msgspec.ValidationError as error:
        remedy = "Give a TOML file with name, date, currency, and input and output prices for a million tokens."
        raise InputError(str(path), f"this is not a rate card: {error}", remedy) from None
