"""Phrases and their tags, from the packaged file and from a site's own."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from pathlib import Path

from msgspec import Struct

from tollcheck.core.errors import InputError

HARMLESS = "harmless"
# A site's file must open in every later release, so it may use only these. The other tags are free to change.
SITE_TAGS = (
    *("net", "gross", "tare", "quantity", "total", "material", "packaging", "container", "sample", "uncharged"),
    *("ordered", "correct", "cancel", "negation", "hedge", "topic", "outward", "inward", "unused", "finished"),
    HARMLESS,
)
_KEPT_IN_PHRASES = ("net", "gross", "tare", "total", "weight", "quantity")
_WORDS = re.compile(r"\+/-|n[°º]|°c|[^\W_]+(?:'[^\W_]+)*|[^\s-]")


class Vocabulary(Struct, frozen=True, eq=False):
    """`starts` holds every beginning of a phrase, so that a search knows when to stop.

    `numbered` are those that go on with digits, and `site` is what a site has added.
    """

    tags: Mapping[str, frozenset[str]]
    starts: frozenset[str]
    numbered: frozenset[str]
    site: tuple[tuple[str, tuple[str, ...]], ...]


def vocabulary(site: Mapping[str, tuple[str, ...]] | None = None) -> Vocabulary:
    return _build(tuple(sorted((site or {}).items())))


@cache
def _build(site: tuple[tuple[str, tuple[str, ...]], ...]) -> Vocabulary:
    packaged = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
    phrases = {tag: [form for entry in text.split(",") for form in _forms(entry)] for tag, text in packaged.items()}
    phrases[HARMLESS] = []
    for tag, added in site:
        if tag not in SITE_TAGS:
            raise InputError("vocabulary.toml", f'"{tag}" is not a tag', f"Use one of: {', '.join(SITE_TAGS)}.")
        phrases[tag].extend(added)
    tags: dict[str, set[str]] = defaultdict(set)
    for tag, listed in phrases.items():
        for phrase in listed:
            tags[phrase.casefold() if phrase.isalpha() else " ".join(_WORDS.findall(phrase.casefold()))].add(tag)
    for phrase, found in tags.items():
        if " " in phrase and found <= {"correct", "actual", "confirm", "accept"}:
            # "correct tare" must still say tare.
            found.update([tag for word in phrase.split()[1:] for tag in tags.get(word, ()) if tag in _KEPT_IN_PHRASES])
    beginnings = [(" ".join(each[:at]), each[at]) for each in map(str.split, tags) for at in range(1, len(each))]
    numbered = {start for start, following in beginnings if not following.isalpha() and re.search(r"\d", following)}
    tagged = {phrase: frozenset(found) for phrase, found in tags.items()}
    return Vocabulary(tagged, frozenset(start for start, _ in beginnings), frozenset(numbered), site)


def _forms(entry: str) -> Iterator[str]:
    parts = entry.strip().replace(")", "(").split("(")
    for phrase in map("".join, product(*(each.split("|") for each in parts))) if len(parts) > 1 else parts:
        stem, ending = phrase[:-1], phrase[-1:]
        if not stem or ending not in "+~":
            yield phrase
            continue
        yield from (stem, stem + ("es" if stem.endswith(("x", "s", "ch", "sh")) else "s"))
        if ending == "+":
            yield from (stem.removesuffix("e") + "ed", stem.removesuffix("e") + "ing")
