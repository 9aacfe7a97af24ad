"""A period's files as they stood at one time, and which stored period they belong to."""

from collections.abc import Sequence
from dataclasses import dataclass

UPLOAD = "upload"


@dataclass(frozen=True, slots=True, kw_only=True)
class Heading:
    """What tells one period from another. `origin` is the path that its files came from, or `UPLOAD`.

    A version that is made on the board names its `reviewer`, and one that leaves a file out says `why`.
    """

    statement_id: str
    account: str
    processor: str
    statement_sha256: str
    origin: str
    reviewer: str = ""
    why: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Version(Heading):
    id: int
    period_id: int
    number: int
    entry: str
    at: str


def continued(new: Heading, periods: Sequence[Version]) -> Version | None:
    """The processor's period with this id; or else the very same statement, moved or under a corrected name."""
    same_id = [each for each in periods if each.statement_id == new.statement_id]
    renamed = (
        each
        for each in same_id
        if each.statement_sha256 == new.statement_sha256
        and (each.origin == new.origin != UPLOAD or not (each.processor and new.processor))
    )
    return next((each for each in same_id if each.account == new.account), next(renamed, None))
