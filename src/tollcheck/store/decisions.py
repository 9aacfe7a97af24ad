"""What a reviewer decides, and about what."""

import json
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum

from tollcheck.core.errors import TollcheckError
from tollcheck.core.identifiers import identity
from tollcheck.core.results import Movement


class About(StrEnum):
    FIGURE = "figure"
    LINK = "link"
    FINDING = "finding"
    PERIOD = "period"


class Action(StrEnum):
    SETTLE = "settle"
    OVERRIDE = "override"
    LINK = "link"
    QUERIED = "queried"
    EXPLAINED = "explained"
    WITHDRAW = "withdraw"
    UNDO = "undo"


class Standing(StrEnum):
    """Where a decision stands today. It is reopened once its evidence has changed."""

    IN_FORCE = "in force"
    REOPENED = "reopened"
    REPLACED = "replaced"
    UNDONE = "undone"
    UNDOES = "recorded"


@dataclass(frozen=True, slots=True)
class Subject:
    """One question within a period. A batch's verdict has no `ref`; a link and an unbooked note have no `batch_id`."""

    about: About
    batch_id: str = ""
    ref: str = ""
    kind: str = ""

    @classmethod
    def of(cls, about: About, batch_id: str, movement: Movement) -> "Subject":
        if about is About.LINK:
            return cls(about, ref=movement.ref)
        return cls(about, batch_id, movement.ref, movement.kind)

    @property
    def key(self) -> str:
        return json.dumps([self.about, identity(self.batch_id), identity(self.ref), self.kind])


@dataclass(frozen=True, slots=True)
class Decision:
    """`follows` is the id of the last decision on the subject that the reviewer knew of, or 0.

    `evidence` is the hash of what they saw, in that `version` of the period. A figure rests on the line `quote`, which
    stood at `place`; `proposed_by` names the model whose proposal it was, if it was one. `rules_read` is what that
    release of `tollcheck` made of the subject, in words. Two decisions are equal when they say the same, whenever
    they were sent.
    """

    subject: Subject
    follows: int
    action: Action
    evidence: str
    reviewer: str
    why: str
    quantity: Decimal | None = None
    note_ref: str = ""
    quote: str = ""
    place: str = ""
    proposed_by: str = ""
    rules_read: str = field(default="", compare=False)
    version: int = field(default=1, compare=False)
    tollcheck: str = field(default="", compare=False)
    at: str = field(default="", compare=False)
    id: int = field(default=0, compare=False)


class Conflict(TollcheckError):
    """What the reviewer saw is out of date, so their decision was not recorded."""
