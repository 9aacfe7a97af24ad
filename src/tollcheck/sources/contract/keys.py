"""A table of TOML or JSON, whose values are checked as they are taken."""

import json
import re
from collections import Counter
from collections.abc import Collection
from decimal import Decimal
from itertools import chain, filterfalse
from pathlib import Path
from typing import Any

from tollcheck.core.errors import InputError
from tollcheck.core.limits import MAX_DIGITS, MAX_KEY_DEPTH
from tollcheck.sources.formats.blobs import read_blob
from tollcheck.sources.formats.text import decode

FORMAT_VERSION = 1
_NAME_AND_DOT = r"""[ \t]*+(?:[\w-]++|"[^"\n]{0,999}+"|'[^'\n]{0,999}+')[ \t]*+\."""
_DEEP_KEY = rf"(?:^|[\[{{,])(?:{_NAME_AND_DOT}){{{MAX_KEY_DEPTH}}}"
_SEE = "`tollcheck init DIR` writes a contract that explains every key."


class Keys:
    def __init__(self, file: str, values: Any, within: str = "") -> None:
        self.file, self.within = file, within
        if not isinstance(values, dict):
            raise InputError(file, f"{within.rstrip('.') or 'the file'} is not a table of keys", _SEE)
        self.values: dict[str, Any] = values
        if None in values.values():
            self.values = {key: value for key, value in values.items() if value is not None}

    def error(self, key: str, fault: str, remedy: str = "") -> InputError:
        return InputError(self.file, f"{self.within}{key} {fault}", remedy or _SEE)

    def table(self, key: str) -> "Keys":
        return Keys(self.file, self.values.get(key, {}), f"{self.within}{key}.")

    def text(self, key: str, default: str = "") -> str:
        value = self.values.get(key, default)
        if not isinstance(value, str):
            raise self.error(key, "is not text", "Put it in quotation marks.")
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        """One text, or a list of them."""
        value = self.values.get(key, [])
        listed = [value] if isinstance(value, str) else value
        if not isinstance(listed, list) or not all(isinstance(each, str) for each in listed):
            raise self.error(key, "is not a list of texts", f'Write it as {key} = ["one", "another"].')
        return tuple(listed)

    def choice(self, key: str, choices: Collection[str], default: str = "") -> str:
        if (value := self.text(key, default).casefold()) not in (*choices, default):
            raise self.error(key, f'is "{value}"', "Give " + " or ".join(f'"{each}"' for each in choices) + ".")
        return value

    def number(self, key: str, default: Decimal | int | None = None) -> Decimal:
        value = self.values.get(key, default)
        if value is None:
            raise self.error(key, "is missing")
        if isinstance(value, bool) or not isinstance(value, (int, Decimal)):
            raise self.error(key, "is not a number", "Write it in digits, with no quotation marks.")
        number = Decimal(value)
        if len(str(number)) > MAX_DIGITS:
            raise self.error(key, f"is {MAX_DIGITS.cause}", "Correct the figure.")
        if not number.is_finite() or number < 0 or abs(number.adjusted()) > 15:
            raise self.error(key, "is out of range", "Give a number of 0 or more, with at most 15 digits.")
        return number

    def check_known(self, known: Collection[str]) -> None:
        for key in filterfalse(known.__contains__, self.values):
            from difflib import get_close_matches

            near = get_close_matches(key.casefold(), known, 1)
            remedy = f"Did you mean {near[0]}?" if near else f"Remove it. The keys here are {', '.join(known)}."
            raise self.error(key, "is not a key that tollcheck knows", remedy)

    def check_version(self) -> None:
        if "format_version" in self.values and self.number("format_version") != FORMAT_VERSION:
            raise self.error("format_version", f"is not {FORMAT_VERSION}", "Upgrade tollcheck to read this file.")


def parse(file: str, text: str, language: str) -> Keys:
    try:
        values = _toml(text) if language == "TOML" else _json(text)
        _check_depth(values)
    except (ValueError, ArithmeticError) as error:
        raise InputError(file, f"this is not valid {language}: {error}", "Correct it at that place.") from error
    except RecursionError as error:
        raise InputError(file, MAX_KEY_DEPTH.cause, _SEE) from error
    return Keys(file, values)


def _toml(text: str) -> object:
    import tomllib

    # The library takes time and memory by the square of a dotted key's length.
    if re.search(_DEEP_KEY, text, re.M):
        raise RecursionError
    return tomllib.loads(text, parse_float=Decimal)


def _json(text: str) -> object:
    values = json.loads(text, parse_float=Decimal, object_pairs_hook=_each_key_once)
    if "\\u" in text and (half := re.search("[\ud800-\udfff]", json.dumps(values, ensure_ascii=False, default=str))):
        raise ValueError(f"\\u{ord(half[0]):x} is only half of a character")
    return values


def _check_depth(values: object) -> None:
    level: list[Any] = [values] if isinstance(values, dict) else []
    for _ in range(MAX_KEY_DEPTH):
        inner = chain.from_iterable(each.values() if isinstance(each, dict) else each for each in level)
        if not (level := [each for each in inner if type(each) in (dict, list)]):
            return
    raise RecursionError


def read_site_file(path: Path) -> Keys:
    """A TOML file that a site may put beside its contract, less its version. One that is absent has no keys."""
    keys = parse(str(path), decode(read_blob(path)), "TOML") if path.exists() else Keys(str(path), {})
    keys.check_version()
    keys.values.pop("format_version", None)
    return keys


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        twice = next(key for key, count in Counter(key for key, _ in pairs).items() if count > 1)
        raise ValueError(f'the key "{twice}" is given twice')
    return values
