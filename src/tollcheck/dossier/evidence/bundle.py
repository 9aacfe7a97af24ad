"""Frozen evidence: a folder with each source's bytes and text, a manifest of their hashes, and the manifest's own."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from tollcheck.core.errors import GateError, InputError
from tollcheck.dossier.claims import Tag
from tollcheck.dossier.evidence.prose import Prose
from tollcheck.dossier.files import FORMAT_VERSION
from tollcheck.dossier.urls import canonical, is_within
from tollcheck.report.json_text import as_json
from tollcheck.sources.notes import is_system_file, walk

MANIFEST, SEAL = "manifest.json", "manifest.sha256"


class Source(msgspec.Struct, frozen=True, omit_defaults=True):
    """`file` and `text_file` are names in the bundle. `fetched_from` is where a redirect led."""

    url: str
    tier: Tag
    frozen_at: str
    file: str
    sha256: str
    text_file: str
    text_sha256: str
    fetched_from: str = ""


class Failed(msgspec.Struct, frozen=True):
    url: str
    why: str


class Manifest(msgspec.Struct, frozen=True):
    format_version: int
    vendor: str
    cohort: str
    domains: tuple[str, ...]
    banned: tuple[str, ...]
    sources: tuple[Source, ...]
    failed: tuple[Failed, ...]


@dataclass(frozen=True)
class Bundle:
    """`files` are the sources' bytes and texts, by their names in the manifest."""

    manifest: Manifest
    files: Mapping[str, bytes]

    @cached_property
    def _by_address(self) -> dict[str, Source]:
        return {canonical(each.url): each for each in self.manifest.sources}

    @cached_property
    def prose(self) -> dict[Source, Prose]:
        return {each: Prose(self.files[each.text_file].decode()) for each in self.manifest.sources}

    def source(self, url: str) -> Source | None:
        return self._by_address.get(canonical(url))

    def is_banned(self, url: str) -> bool:
        source = self.source(url)
        return any(is_within(each, self.manifest.banned) for each in (url, source.fetched_from if source else ""))

    @property
    def citable(self) -> list[Source]:
        return [each for each in self.manifest.sources if not self.is_banned(each.url)]

    def sealed(self) -> dict[str, bytes]:
        """Every file of the folder."""
        manifest = as_json(self.manifest).encode()
        return {**self.files, MANIFEST: manifest, SEAL: _seal_of(manifest)}


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _seal_of(manifest: bytes) -> bytes:
    return f"{digest(manifest)}  {MANIFEST}\n".encode()


def open_bundle(folder: Path) -> Bundle:
    """Raises GateError if a file was changed, taken out or put in since freezing."""
    if not any((folder / name).exists() for name in (MANIFEST, SEAL, "sources")):
        raise InputError(str(folder), "there is no bundle here", "Name a folder that `tollcheck dossier freeze` made.")
    present = {path.relative_to(folder).as_posix() for path in walk(folder) if not is_system_file(path)}

    def changed(name: str, how: str) -> GateError:
        return GateError(f"{folder}: the bundle was changed after freezing: {name} {how}. Freeze the sources again.")

    def read(name: str) -> bytes:
        if name not in present:
            raise changed(name, "is missing")
        try:
            return (folder / name).read_bytes()
        except OSError as error:
            raise changed(name, f"cannot be read ({error.strerror})") from None

    if _seal_of(written := read(MANIFEST)) != read(SEAL):
        raise changed(MANIFEST, "does not match its hash")
    manifest = _manifest_of(written, folder)
    hashes = {name: sha for s in manifest.sources for name, sha in ((s.file, s.sha256), (s.text_file, s.text_sha256))}
    files = {name: read(name) for name in hashes}
    for name in (name for name in files if digest(files[name]) != hashes[name]):
        raise changed(name, "does not match its hash")
    for name in sorted(present - {*files, MANIFEST, SEAL}):
        raise changed(name, "was added")
    return Bundle(manifest, files)


def _manifest_of(written: bytes, folder: Path) -> Manifest:
    try:
        if (manifest := msgspec.json.decode(written, type=Manifest)).format_version == FORMAT_VERSION:
            return manifest
    except (msgspec.DecodeError, RecursionError):
        pass
    raise GateError(f"{folder}: this is not a bundle of format {FORMAT_VERSION}. Upgrade tollcheck, or freeze again.")
