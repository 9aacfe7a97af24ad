"""How each system's export is laid out: the packaged mappings, with a site's own laid over them."""

from functools import cache
from importlib.resources import files

from tollcheck.core.records import Kind, System
from tollcheck.sources.contract.keys import Keys, parse

METHODS = ("codes", "ledger", "moves", "log")
FIELDS = (
    *("reference", "document", "ticket", "date", "item", "batch", "party", "status", "void", "remark", "unit", "kind"),
    *(
        "quantity",
        "corrected",
        "gross",
        "tare",
        "deduction",
        "first",
        "second",
        "out",
        "in",
        "returned",
        "output",
        "accepted",
        "rejected",
        "dry",
    ),
    *("from", "to", "location", "special_stock", "sign"),
)
KINDS = (*Kind, "inward", "output_reversal", "other")
_LISTS = {
    "columns": FIELDS,
    "kinds": KINDS,
    "statuses": ("counts", "void", "waiting", "reprint"),
    "places": ("other", "rejected"),
}


def read_systems(site: Keys) -> dict[str, System]:
    """A site's new systems come first. In one that is packaged, each list that the site gives replaces ours."""
    packaged = _packaged()
    if not site.values:
        return packaged
    own = {name: _system(name, site.table(name), packaged.get(name)) for name in site.values}
    return {name: each for name, each in own.items() if name not in packaged} | packaged | own


@cache
def _packaged() -> dict[str, System]:
    keys = parse("exports.toml", files(__package__).joinpath("exports.toml").read_text("utf-8"), "TOML")
    return {name: _system(name, keys.table(name), None) for name in keys.values if name != "format_version"}


def _system(name: str, keys: Keys, base: System | None) -> System:
    keys.check_known(("method", "needs", "units", *_LISTS))
    base = base or System(name, "log")
    lists = {}
    for key, known in _LISTS.items():
        table = keys.table(key)
        table.check_known(known)
        lists[key] = {**getattr(base, key), **{each: table.texts(each) for each in table.values}}
    units = keys.table("units")
    return System(
        name,
        keys.choice("method", METHODS, base.method),
        keys.texts("needs") or base.needs,
        {**base.units, **{unit.casefold(): units.text(unit) for unit in units.values}},
        **lists,
    )
