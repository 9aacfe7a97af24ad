"""Vendors by cohort and gold score, and the private key to who they are."""

import re
from collections import Counter
from collections.abc import Sequence
from string import ascii_lowercase

import msgspec

from tollcheck.dossier.files import FORMAT_VERSION

KEY_FILE = "private/vendors.json"
_ALIAS = r"-g(?:-?[\d.]+|none)(?:-[a-z]+)?"


class Known(msgspec.Struct, frozen=True):
    alias: str
    name: str
    domains: tuple[str, ...]


class Key(msgspec.Struct, frozen=True):
    """`sections` are the rubrics', and `receipts` all that any run quoted."""

    vendors: tuple[Known, ...] = ()
    sections: tuple[str, ...] = ()
    receipts: tuple[str, ...] = ()
    format_version: int = FORMAT_VERSION


def aliases(vendors: Sequence[tuple[str, float | None]]) -> list[str]:
    """One for each cohort and gold score, in the order given."""
    stems = [f"{cohort}-g{'none' if gold is None else format(gold, 'g')}" for cohort, gold in vendors]
    counts, seen, named = Counter(stems), Counter[str](), []
    for stem in stems:
        named.append(f"{stem}-{_letters(seen[stem])}" if counts[stem] > 1 else stem)
        seen[stem] += 1
    return named


def _letters(number: int) -> str:
    rest, last = divmod(number, len(ascii_lowercase))
    return (_letters(rest - 1) if rest else "") + ascii_lowercase[last]


def is_alias(name: str, cohort: str) -> bool:
    return bool(re.fullmatch(re.escape(cohort) + _ALIAS, name))
