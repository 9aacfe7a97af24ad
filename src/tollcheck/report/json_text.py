"""A document as the indented JSON that commands print and keep."""

import msgspec


def as_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=1).decode() + "\n"
