"""The second witness: three small linear classifiers that may pass a remark as harmless, or veto a reading.

None ever supplies a figure. `tools/train_witness.py` makes their weights from `corpus/`.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from tollcheck.reading.paper import Figure, Sentence
from tollcheck.reading.shapes import Remembered
from tollcheck.reading.tokens import Sort, Token

FORMAT = "tollcheck witness 1"
SCALE = 1000
REMARK_CLASSES = ("harmless", "bearing")
WEIGHT_CLASSES = ("new", "old", "up", "down", "doubt", "other")
ACT_CLASSES = ("cancel", "reinstate", "withdraw", "accept", "refuse", "confirm", "open", "explain", "other")

Word = tuple[str, tuple[str, ...]]


def bearing(tokens: Sequence[Token]) -> float:
    """How likely it is that a remark with no weight in it bears on the note's quantity."""
    return _bearing(tuple(words_of(tokens)))


def acts(tokens: Sequence[Token]) -> dict[str, float]:
    """How likely each act is for a remark with no weight in it."""
    return _judge("acts", ACT_CLASSES, remark_features(list(words_of(tokens))))


def weight_roles(figure: Figure) -> dict[str, float]:
    """How likely each role is for a weight in a remark."""
    return _judge("weights", WEIGHT_CLASSES, weight_features(figure))


def is_familiar(tokens: Sequence[Token]) -> bool:
    """Whether the witness knows enough of a remark's words to judge it. Names do not count."""
    words = [token for token in tokens if token.is_word and token.text.islower()]
    known = sum(bool(token.tags or _weights("remarks")[f"w {token.word}"]) for token in words)
    return len(words) < 3 or known * 3 > len(words)


def words_of(tokens: Sequence[Token]) -> Iterator[Word]:
    for token in tokens:
        if token.has("named_party"):
            yield "proc", ("party",)
        elif token.sort in (Sort.WORD, Sort.MARK):
            first, *rest = token.word.split()
            yield first, tuple(sorted(token.tags - {"small", "abbreviation"}))
            yield from ((word, ()) for word in rest)
        else:
            yield f"<{token.sort.value}>", ()


def remark_features(words: Sequence[Word]) -> set[str]:
    plain = [word for word, _ in words if word[0].isalpha() or word[0] in "<?:"]
    tags = sorted({tag for _, each in words for tag in each})
    features = {f"w {word}" for word in plain} | {f"t {tag}" for tag in tags}
    features |= {f"b {a} {b}" for a, b in pairwise(["^", *plain, "$"])}
    features |= {f"u {a} {b}" for position, a in enumerate(tags) for b in tags[position + 1 :]}
    features |= {f"c {f'_{word}_'[at : at + 4]}" for word in plain if word.isalpha() for at in range(len(word) - 1)}
    return features


def weight_features(figure: Figure) -> set[str]:
    sentence = figure.sentence
    left = _with_weights(sentence, 0, figure.first)
    right = _with_weights(sentence, figure.last + 1, len(sentence.tokens))
    features = {f"role {figure.role.name}", f"doubt {bool(figure.doubt)}"}
    is_in_kg = figure.unit in ("", "kg")
    features.add(f"digits {1 + sum(figure.value >= each for each in (10, 100, 1000))}" if is_in_kg else "other unit")
    for side, words in (("l", left[::-1]), ("r", right)):
        plain = [*(word for word, _ in words), "|", "|", "|"]
        features |= {f"{side}{length} {' '.join(plain[:length])}" for length in (1, 2, 3)}
        reach = next((at for at, word in enumerate(plain) if word in ("<weight>", "|")), 0)
        for at, (word, tags) in enumerate(words):
            zone = "far" if at >= reach else "near" if at < 4 else "mid"
            features |= {f"{side}{zone} {word[:6]}", *(f"{side}{zone}t {tag}" for tag in tags)}
            if at < reach:
                features |= {f"{side} {word}", f"{side}b {word} {plain[at + 1]}", *(f"{side}t {tag}" for tag in tags)}
            if at == 0:
                features |= {f"{side}1t {tag}" for tag in tags}
    directions = {"more", "less", "add", "deduct", "by"}
    near = [word for word, tags in [*left[-4:], *right[:3]] if directions.intersection(tags)]
    subjects = {tag for _, tags in left for tag in tags} & {"printed", "scale", "note", "actual", "moved", "party"}
    features |= {f"x {word} {tag}" for word in near for tag in subjects}
    for other in sentence.passage.sentences:
        if other is not sentence:
            side = (
                "p"
                if other.tokens[0] in sentence.passage.tokens[: sentence.passage.tokens.index(figure.token)]
                else "n"
            )
            for word, tags in words_of(other.tokens):
                features |= {f"{side} {word[:6]}", *(f"{side}t {tag}" for tag in tags)}
    return features


def _with_weights(sentence: Sentence, start: int, end: int) -> list[Word]:
    words: list[Word] = []
    for figure in sentence.figures:
        if start <= figure.first and figure.last < end and not figure.is_count:
            words += [*words_of(sentence.tokens[start : figure.first]), ("<weight>", ())]
            start = figure.last + 1
    return [*words, *words_of(sentence.tokens[start:end])]


@lru_cache(maxsize=4096)
def _bearing(words: tuple[Word, ...]) -> float:
    return _judge("remarks", REMARK_CLASSES, remark_features(words))["bearing"]


def _judge(model: str, classes: Sequence[str], features: set[str]) -> dict[str, float]:
    rows = filter(None, map(_weights(model).__getitem__, (*features, "")))
    scores = list(map(sum, zip(*rows, strict=True)))
    odds = [math.exp((score - max(scores)) / SCALE) for score in scores]
    return {name: each / sum(odds) for name, each in zip(classes, odds, strict=True)}


@cache
def _weights(model: str) -> Remembered[str, tuple[int, ...]]:
    """One line a feature: its name, a tab, and a whole number for each class. The nameless one is the bias."""
    heading, *lines = Path(__file__).with_name(f"{model}.tsv").read_text("utf-8").splitlines()
    if heading != FORMAT:
        raise ValueError(f"{model}.tsv is not in the format {FORMAT!r}")
    lines.sort()

    def row(feature: str) -> tuple[int, ...]:
        name, _, numbers = lines[bisect_left(lines, f"{feature}\t", hi=len(lines) - 1)].partition("\t")
        return tuple(map(int, numbers.split())) if name == feature else ()

    return Remembered(row)
