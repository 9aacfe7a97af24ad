"""What a path offers, and the line of it to show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tollcheck.core.places import Line
from tollcheck.finder.passages import Passage

PATHS = ("route", "embedding", "reranked")
_STEM = 5


@dataclass(frozen=True, slots=True)
class Offer:
    """Its lines name their file from the folder that was searched."""

    passage: Passage
    line: Line
    reasons: tuple[str, ...]

    @property
    def document(self) -> str:
        """The passage's name, which is the same whichever path offers it."""
        first = self.passage.lines[0]
        return f"{first.source}:{first.number}"


def telling_line(passage: Passage, words: Sequence[str]) -> Line:
    """The line with the most of the words, or else with the most to say."""
    stems = {word[:_STEM] for word in words}

    def worth(line: Line) -> tuple[int, int]:
        own = re.findall(r"[^\W\d_]{2,}", line.text.casefold())
        return len(stems & {word[:_STEM] for word in own}), len(own)

    return max(passage.lines, key=worth)
