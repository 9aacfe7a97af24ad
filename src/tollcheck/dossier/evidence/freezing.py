"""A listing to a bundle. A source that fails is listed, and not frozen."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from tollcheck.core.errors import InputError
from tollcheck.dossier.claims import Tag
from tollcheck.dossier.evidence.bundle import Bundle, Failed, Manifest, Source, digest
from tollcheck.dossier.evidence.fetching import MAX_BYTES, TIMEOUT_S, fetch
from tollcheck.dossier.evidence.listing import Listed, Listing
from tollcheck.dossier.evidence.texts import text_of
from tollcheck.dossier.files import FORMAT_VERSION
from tollcheck.dossier.urls import canonical
from tollcheck.sources.formats.blobs import Blob, read_blob

_FETCHES_AT_ONCE = 4


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def freeze(
    listing: Listing, path: Path, history: Sequence[Path] = (), timeout_s: float = TIMEOUT_S, max_bytes: int = MAX_BYTES
) -> Bundle:
    """`path` is the listing's file, which its other paths are relative to."""
    sources: list[Source] = []
    failed: list[Failed] = []
    files: dict[str, bytes] = {}

    def keep(url: str, tier: Tag, data: bytes, text: str, fetched_from: str = "") -> None:
        raw, plain = (f"sources/{len(sources) + 1:03}.{ending}" for ending in ("bin", "txt"))
        files.update({raw: data, plain: text.encode(errors="replace")})
        sources.append(Source(url, tier, now(), raw, digest(data), plain, digest(files[plain]), fetched_from))

    def get(listed: Listed) -> tuple[bytes, str]:
        if listed.file:
            return read_blob(_beside(path, listed.file)).data, listed.url
        return fetch(listed.url.strip(), timeout_s, max_bytes)

    with ThreadPoolExecutor(_FETCHES_AT_ONCE) as pool:
        distinct = {canonical(each.url): each for each in listing.source}.values()
        for listed, coming in [(each, pool.submit(get, each)) for each in distinct]:
            try:
                data, origin = coming.result()
                text = text_of(Blob(listed.file or listed.url, data))
            except InputError as error:
                failed.append(Failed(listed.url, f"{listed.file}: {error.cause}".removeprefix(": ")))
                continue
            # A page that the vendor's site only points to is not the vendor's word.
            tier = listing.tier_of(Listed(origin, tier=listed.tier))
            keep(listed.url.strip(), tier, data, text, origin if canonical(origin) != canonical(listed.url) else "")
    if periods := [*(_beside(path, each) for each in listing.history), *history]:
        from tollcheck.dossier.evidence.history import URL, history_text

        text = history_text(periods, listing.processor or listing.vendor)
        keep(URL, Tag.MEASURED, text.encode(), text)
    if not sources:
        reasons = [f"{each.url}: {each.why}" for each in failed] or ["List one under [[source]]."]
        raise InputError(str(path), "no source could be frozen", "\n".join(reasons))
    vendor = (listing.vendor.strip(), listing.cohort, listing.domains, listing.banned)
    return Bundle(Manifest(FORMAT_VERSION, *vendor, (*sources,), (*failed,)), files)


def _beside(listing: Path, name: str) -> Path:
    """A listing that was typed on Windows may have its separators."""
    return listing.parent / name.replace("\\", "/").replace("\0", "")
