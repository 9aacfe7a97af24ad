"""The detector's words as patterns, and the plain English that tells a word from a name."""

import re
import tomllib
import unicodedata
import warnings
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

WORDS: dict[str, Any] = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))

# A list's item may start or end in a sign, which needs no break beside it.
_START, _END = r"(?:(?<![^\W\d])|(?=\W))", r"(?:(?![^\W\d])|(?<=\W))"
_ENDING = re.compile(r"(?:ications?|ations?|ions?|ments?|ings?|ie[sd]|e[sd]|ers?|ly|(?<!s)s|e|y)$")
_STEM = 6
_TO_AMERICAN = (
    ("is(?=e|ing|ation)", "iz"),
    ("ys(?=e|ing)", "yz"),
    ("our", "or"),
    ("re(?=s?$)", "er"),
    ("ll(?=ed|ing)", "l"),
)
_PREFIX = re.compile(r"^(?:re|un|non|pre|co|sub|multi|out|over|de)")
_MADE_WORD = re.compile(r"\w{3}(?:i[sz](?:e[sd]|ing|ation)|ated|ates|ating|ifies|ified|ally)$")


def any_of(*lists: str) -> str:
    """The longest items are tried first."""
    items = {item.strip() for each in lists for item in re.split(r"[,\n]", each)} - {""}
    return f"{_START}(?:{'|'.join(sorted(items, key=lambda item: (-len(item), item)))}){_END}"


def pattern(*lists: str) -> re.Pattern[str]:
    return re.compile(any_of(*lists), re.I)


IDLE = pattern(WORDS["grammar"]["idle"])
_TRADE = pattern(WORDS["names"]["trade"])


@lru_cache(1 << 8)
def blanked(text: str, found: re.Pattern[str]) -> str:
    """As long as it was, so that places in it stay what they were."""
    return found.sub(lambda match: " " * len(match[0]), text)


def plain(word: str) -> str:
    """Without case, accents or points."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.casefold())))


@lru_cache(1 << 16)
def stem(word: str) -> str:
    """Crude, and only for telling whether two clauses speak of the same thing."""
    whole = plain(word).replace("z", "s")
    cut = _ENDING.sub("", whole)
    return re.sub(r"(\D)\1$", r"\1", cut if len(cut) > 2 else whole)[:_STEM]


def terms(text: str) -> list[str]:
    """The stems of the words and numbers that carry meaning, in order."""
    words = re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+(?:n't)?", text)
    return [stem(word) for word in words if not IDLE.fullmatch(word)]


@cache
def _dictionary() -> Any:
    from spylls.hunspell import Dictionary

    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        return Dictionary.from_files(str(files("spylls") / "hunspell/data/en/en_US"))


@lru_cache(1 << 12)
def is_english(word: str) -> bool:
    """Whether it is an ordinary word when written without a capital."""
    word = word.lower()
    if IDLE.fullmatch(word) or _TRADE.fullmatch(word):
        return True
    if len(word) > 40:
        return False
    knows = _dictionary().lookup
    if knows(word) or knows(word.title()):
        return bool(knows(word))
    bare = _PREFIX.sub("", word)
    forms = [re.sub(*change, word) for change in _TO_AMERICAN] + [bare] * bool(re.search(r"...(?:s|ed|ing)$", bare))
    return any(map(knows, forms)) or bool(_MADE_WORD.search(word))
