"""The contract's options. Each is off until its key is set."""

from contextlib import suppress
from datetime import date, datetime

from tollcheck.core.quantities import fits
from tollcheck.core.records import NO_OPTIONS, Options
from tollcheck.sources.contract.keys import Keys
from tollcheck.sources.contract.terms import basis_points

OPTION_KEYS = Options.__struct_fields__
_MOST_DAYS = 366


def read_options(keys: Keys) -> Options:
    if keys.values.keys().isdisjoint(OPTION_KEYS):
        return NO_OPTIONS
    if not isinstance(carry_stock := keys.values.get("carry_stock", False), bool):
        raise keys.error("carry_stock", "is neither true nor false", "Write true or false, with no quotation marks.")
    start, end = _day(keys, "period_start"), _day(keys, "period_end")
    if start and end and start > end:
        raise keys.error("period_start", "is after period_end", "Swap the two.")
    days = keys.number("transit_days", 0)
    if not fits(days, 0) or days > _MOST_DAYS:
        raise keys.error("transit_days", "is out of range", f"Give a whole number of days, up to {_MOST_DAYS}.")
    return Options(
        carry_stock,
        keys.number("weigh_tolerance_kg", 0),
        basis_points(keys, "weigh_tolerance_bp", 0),
        start,
        end,
        int(days) if "transit_days" in keys.values else None,
        keys.choice("output_basis", ("received", "accepted"), "received"),
        keys.choice("basis", ("net", "dry"), "net"),
        keys.texts("yield_materials"),
    )


def _day(keys: Keys, key: str) -> date | None:
    value = keys.values.get(key)
    if value is None or isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    with suppress(TypeError, ValueError):
        return date.fromisoformat(value)
    raise keys.error(key, "is not a date", "Write it as year, month and day: 2026-03-31.")
