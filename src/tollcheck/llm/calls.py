"""The record of one call, and the strict reading of its reply."""

import re
from decimal import Decimal
from enum import StrEnum
from typing import Protocol, TypeVar

import msgspec

Shape = TypeVar("Shape")
Number = Decimal
"""A JSON number in a reply, read exactly."""

_FENCED = re.compile(r"```(?:json)?(.*)```", re.S)


class Failure(StrEnum):
    CUT_OFF = "cut-off"
    EMPTY = "empty"
    MALFORMED = "malformed"
    RATE_LIMITED = "rate-limited"
    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"
    SERVER_ERROR = "server-error"
    KEY_REFUSED = "key-refused"
    REFUSED = "refused"
    DAILY_CAP = "daily-cap"


_WORDING = {
    Failure.CUT_OFF: "the reply was cut off",
    Failure.EMPTY: "the reply was empty",
    Failure.MALFORMED: "the reply was not in the shape asked for",
    Failure.RATE_LIMITED: "the server kept asking for fewer calls",
    Failure.TIMEOUT: "the server did not answer in time",
    Failure.UNREACHABLE: "the server could not be reached",
    Failure.SERVER_ERROR: "the server failed",
    Failure.KEY_REFUSED: "the server did not accept API_KEY",
    Failure.REFUSED: "the server refused the request",
    Failure.DAILY_CAP: "MAX_CALLS_PER_DAY is used up",
}


class Tokens(msgspec.Struct, frozen=True):
    """`cached` is the part of `input` that the server's prompt cache served."""

    input: int
    cached: int
    output: int


class Call(msgspec.Struct, frozen=True):
    """What one question came to. `reply` is None when none came, and `tokens` when the server did not count them.

    A call `from_cache` cost nothing this time; its tokens and latency are those of when it was made.
    No field has the key, the server's address or the model's name.
    """

    reply: str | None = None
    failure: Failure | None = None
    detail: str = ""
    tokens: Tokens | None = None
    latency_ms: int | None = None
    attempts: int = 0
    from_cache: bool = False

    @property
    def why(self) -> str:
        """The failure, in words."""
        wording = _WORDING[self.failure] if self.failure else ""
        return f"{wording} ({self.detail})" if self.detail else wording


class Asker(Protocol):
    """A client, or something that stands before one."""

    def ask(
        self, instructions: str, question: str, shape: type[Shape], max_tokens: int = ...
    ) -> tuple[Call, Shape | None]: ...


def parse(reply: str, shape: type[Shape]) -> Shape | None:
    """The reply as that shape, or None. A code fence round it is taken off; nothing else is mended."""
    fenced = _FENCED.fullmatch(reply.strip())
    try:
        return msgspec.json.decode(fenced[1] if fenced else reply, type=shape)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return None
