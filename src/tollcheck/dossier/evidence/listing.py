"""SOURCES.toml: the vendor, and where the evidence on it is."""

from pathlib import Path

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.dossier.claims import SOURCED, Tag, as_tag
from tollcheck.dossier.files import read_toml, shaped
from tollcheck.dossier.urls import canonical, is_within


class Listed(msgspec.Struct, frozen=True):
    url: str
    file: str = ""
    tier: str = ""


class Listing(msgspec.Struct, frozen=True):
    """`history` are period folders or packets, and `processor` is the vendor's name in them, if it is another."""

    vendor: str
    cohort: str = ""
    domains: tuple[str, ...] = ()
    banned: tuple[str, ...] = ()
    history: tuple[str, ...] = ()
    processor: str = ""
    source: tuple[Listed, ...] = ()

    def tier_of(self, source: Listed) -> Tag:
        if source.tier:
            return Tag(as_tag(source.tier))
        return Tag.VENDOR_CLAIMED if is_within(source.url, self.domains) else Tag.THIRD_PARTY


_LISTS = ("domains", "banned", "history", "source")
_OTHER_SPELLINGS = {"sources": "source", "domain": "domains"}


def read_listing(path: Path) -> tuple[Listing, list[str]]:
    """The listing, and the keys in it that mean nothing here."""
    keys = {_OTHER_SPELLINGS.get(key.lower(), key.lower()): value for key, value in read_toml(path).items()}
    keys |= {key: [keys[key]] for key in _LISTS if isinstance(keys.get(key), str | dict)}
    listing = shaped(keys, Listing, path)
    if not listing.vendor.strip():
        raise InputError(str(path), "vendor is empty", "Give the vendor's name.")
    _check_sources(listing, path)
    inner = {key for source in keys.get("source", ()) for key in source} - {*Listed.__struct_fields__}
    for key in sorted(inner & {*Listing.__struct_fields__}):
        raise InputError(str(path), f"{key} stands under a [[source]]", "Move it above the first [[source]].")
    return listing, sorted(inner | (keys.keys() - {*Listing.__struct_fields__, "format_version"}))


def _check_sources(listing: Listing, path: Path) -> None:
    seen: dict[str, Listed] = {}
    for number, source in enumerate(listing.source, 1):
        if not canonical(source.url):
            raise InputError(str(path), f"source {number} has no address", 'Write it like url = "https://a.example/b".')
        if source.tier and as_tag(source.tier) not in SOURCED:
            raise InputError(
                str(path), f'source {number} has the tier "{source.tier}"', f"Give {' or '.join(SOURCED)}."
            )
        first = seen.setdefault(canonical(source.url), source)
        if (first.file, listing.tier_of(first)) != (source.file, listing.tier_of(source)):
            cause = f"source {number} is {first.url} again, with another file or tier"
            raise InputError(str(path), cause, "Keep one of the two.")
