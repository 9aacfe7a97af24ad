"""TOML and JSON as people save them."""

import json
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.sources.contract.keys import parse
from tollcheck.sources.formats.blobs import read_blob
from tollcheck.sources.formats.text import decode

FORMAT_VERSION = 1
Shape = TypeVar("Shape")

_FENCED = re.compile(r"\s*```[a-z]*(.*)```\s*", re.S)


def read_text(path: Path) -> str:
    """A code fence round it, as a chat window gives, is taken off."""
    text = re.sub(r"\r\n?", "\n", decode(read_blob(path)))
    return fenced[1] if (fenced := _FENCED.fullmatch(text)) else text


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        value = json.loads(text, object_pairs_hook=_each_key_once, strict=False)
        # Half of a surrogate pair is valid JSON, and cannot be printed.
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise InputError(str(path), f"this is not valid JSON: {error}", "Correct it at that place.") from None


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value:
            raise ValueError(f'the key "{key}" is given twice in one object')
    return found


def read_toml(path: Path) -> dict[str, Any]:
    return parse(str(path), read_text(path).replace("\xa0", " "), "TOML").values


def shaped(value: Any, shape: type[Shape], path: Path, page: str = "dossiers") -> Shape:
    records = value if isinstance(value, list) else [value]
    if any(each.get("format_version", FORMAT_VERSION) != FORMAT_VERSION for each in records if isinstance(each, dict)):
        raise InputError(str(path), f"format_version is not {FORMAT_VERSION}", "Upgrade tollcheck to read this file.")
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        cause = str(error).replace("`$.", "`")
        raise InputError(str(path), cause, f"Correct it there; docs/{page}.md shows the form.") from None
