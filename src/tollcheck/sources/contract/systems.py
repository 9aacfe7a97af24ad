"""How each system's export is laid out: the packaged mappings, with a site's own laid over them."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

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


class _Packaged(Mapping[str, System]):
    """Read when they are first looked at, which a run with no export is spared."""

    def __getitem__(self, name: str) -> System:
        return _packaged()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_packaged())

    def __len__(self) -> int:
        return len(_packaged())


def read_systems(site: Keys) -> Mapping[str, System]:
    """A site's new systems come first. In one that is packaged, each list that the site gives replaces ours."""
    if not site.values:
        return _Packaged()
    packaged = _packaged()
    own = {name: _system(name, site.table(name), packaged.get(name)) for name in site.values}
    return {name: each for name, each in own.items() if name not in packaged} | packaged | own


@cache
def _packaged() -> dict[str, System]:
    keys = parse("exports.toml", Path(__file__).with_name("exports.toml").read_text("utf-8"), "TOML")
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
