"""The three paths over one archive."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from tollcheck.core.errors import InputError
from tollcheck.finder.archive import Archive, Progress
from tollcheck.finder.marks import take_marks
from tollcheck.finder.offers import PATHS, Offer, telling_line
from tollcheck.finder.route import Hit, parse, route
from tollcheck.finder.slips import MOST
from tollcheck.finder.words import KINDS

if TYPE_CHECKING:
    from tollcheck.finder.bert import Floats
    from tollcheck.finder.models import Embedder, Reranker

LONGEST_QUERY = 1000
_EMBEDDED = 10
_VECTORS_A_COMMIT = 256
_BY_MEANING = ("it is near in meaning",)
# What neither model sees anything in is not offered. The figures suit the default models.
_LEAST_SCORE, _LEAST_COSINE = -10.0, 0.24
_NO_OPINION = -11.0  # Under this the cross-encoder's order is noise, and the embedding's stands.


class Models:
    """Each is loaded when it is first needed. One that cannot be raises InputError."""

    @cached_property
    def embedder(self) -> Embedder:
        try:
            from tollcheck.finder.models import Embedder
        except ImportError as error:
            remedy = 'Run `pip install ".[find]"` in the tollcheck folder.'
            raise InputError("search by meaning", "its libraries are not installed", remedy) from error
        return Embedder()

    @cached_property
    def reranker(self) -> Reranker:
        _ = self.embedder
        from tollcheck.finder.models import Reranker

        return Reranker()


@dataclass
class Answer:
    """`offers` has each path that ran. `lacking` says why the others could not."""

    query: str
    shown: str
    offers: dict[str, list[Offer]] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)
    lacking: InputError | None = None


class Finder:
    def __init__(self, archive: Archive, models: Models, progress: Progress | None = None) -> None:
        self._index, self._models, self._progress = archive.index, models, progress

    def answer(self, query: str, path: str | None = None, every_path: bool = False) -> Answer:
        """With no path named it shows `reranked`, or `route` if the models are lacking."""
        query = " ".join(query.encode(errors="replace").decode().replace("\0", " ").split())
        answer = Answer(query, path or "reranked")
        for each in PATHS if every_path else (answer.shown,):
            try:
                answer.offers[each] = self.offers(query, each)
                if every_path and each != "route":
                    model = self._models.embedder if each == "embedding" else self._models.reranker
                    answer.digests[each] = model.digest
            except InputError as error:
                answer.lacking = error
                break
        if answer.lacking and answer.shown not in answer.offers:
            if path:
                raise answer.lacking
            answer.shown, answer.offers["route"] = "route", self.offers(query, "route")
        return answer

    def offers(self, query: str, path: str) -> list[Offer]:
        search = {"route": self._route, "embedding": self._embedding, "reranked": self._reranked}[path]
        return [self._offer(hit, query) for hit in search(query)]

    def _route(self, query: str) -> list[Hit]:
        return route(self._index, query)

    def _embedding(self, query: str) -> list[Hit]:
        passages, matrix = self._vectors
        nearest = {} if matrix is None else self._models.embedder.nearest(query, matrix, _EMBEDDED)
        return [Hit(passages[row], cosine=cosine) for row, cosine in nearest.items()]

    def _reranked(self, query: str) -> list[Hit]:
        """The models cannot tell numbers apart, so what was found by number keeps its place, exact hits first."""
        routed = self._route(query)
        kept = sorted((hit for hit in routed if hit.is_by_number), key=lambda hit: not hit.is_exact)
        marks, words = parse(query)
        if not words or (marks and KINDS.issuperset(words)):
            return kept or routed
        reranker = self._models.reranker
        pool = {hit.passage: hit for hit in (*self._embedding(query), *routed)}
        rest = [hit for hit in pool.values() if not hit.is_by_number]
        scores = reranker.scores(_said(query), [self._index.passage(hit.passage).gist for hit in rest])
        ranked = sorted(zip(scores, rest, strict=True), key=lambda pair: -max(pair[0], _NO_OPINION))
        likely = [hit for score, hit in ranked if hit.words or score >= _LEAST_SCORE or hit.cosine >= _LEAST_COSINE]
        return [*kept, *likely][:MOST]

    @cached_property
    def _vectors(self) -> tuple[list[int], Floats | None]:
        index, embedder = self._index, self._models.embedder
        waiting = index.without_vector(embedder.digest)
        for start in range(0, len(waiting), _VECTORS_A_COMMIT):
            some = dict(waiting[start : start + _VECTORS_A_COMMIT])
            stored = embedder.stored([index.passage(passage).gist for passage in some.values()])
            index.put_vectors(embedder.digest, zip(some, stored, strict=True))
            index.commit()
            if self._progress:
                self._progress(start + len(some), len(waiting))
        vectors = dict(index.vectors(embedder.digest))
        return list(vectors), embedder.matrix(list(vectors.values())) if vectors else None

    def _offer(self, hit: Hit, query: str) -> Offer:
        passage = self._index.passage(hit.passage)
        line = passage.lines[hit.matches[0].seen.line] if hit.matches else telling_line(passage, parse(query)[1])
        return Offer(passage, line, hit.reasons or _BY_MEANING)


def _said(query: str) -> str:
    return take_marks(query)[1].replace(" ; ", " ")
