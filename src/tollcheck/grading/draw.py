"""Step 1: cut the log, put each query in its stratum, and draw the sample by a seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, zip_longest
from pathlib import Path

from tollcheck.core.errors import InputError
from tollcheck.disk.writing import write_into
from tollcheck.finder.log import Entry, entries
from tollcheck.grading.files import as_table
from tollcheck.grading.record import FORMAT_VERSION, SAMPLE_COLUMNS, STRATA, Prompt, as_cell, digest

_RULE = (
    "a query is excluded if its line is damaged, a path did not run, neither path offered anything, "
    "only the first did, or it repeats an earlier query and its offers"
)


@dataclass(frozen=True, slots=True)
class Plan:
    """A path is useful if a document scores `useful` or more on at least the share `decide_at` of queries."""

    until: datetime
    seed: int
    paths: tuple[str, str] = ("route", "embedding")
    model: str | None = None
    cap: int | None = None
    spot_check: int = 30
    useful: int | None = None
    decide_at: float | None = None


def draw(folder: Path, log: Path, plan: Plan) -> str:
    """Start a record, and give the text of its draw.txt."""
    if (folder / "sample.tsv").exists():
        raise InputError(str(folder), "a sample has already been drawn here", "Name a new folder.")
    logged = [(line, entry) for line, entry in entries(log) if not entry or entry.at <= plan.until]
    model = _one_model(log, [entry for _, entry in logged if entry], plan)
    cut = [(line, entry) for line, entry in logged if not entry or _model_of(entry, plan) in (model, None)]
    kept, excluded = _sorted_out(cut, plan)
    strata = {name: [each for each in kept if each.stratum == name] for name in STRATA}
    drawn = {name: sorted(own, key=lambda each: digest(plan.seed, each.id))[: plan.cap] for name, own in strata.items()}
    sample = list(chain(*drawn.values()))
    if not sample:
        raise InputError(str(log), "no query up to that time has anything to rate", "Give a later --until.")
    in_turn = [each for each in chain(*zip_longest(*drawn.values())) if each][: plan.spot_check]
    facts = {
        "format version": FORMAT_VERSION,
        "seed": plan.seed,
        "until": plan.until.isoformat(),
        "model digest": model,
        "paths": ", ".join(plan.paths),
        "logged by then": len(logged),
        "under the digest": len(cut),
        "rule": _RULE,
        "excluded": len(excluded),
        **{f"stratum {name}": f"kept {len(strata[name])}, drawn {len(drawn[name])}" for name in STRATA},
        "owner sample": len(in_turn),
        "useful": plan.useful or "not fixed",
        "decide at": "not fixed" if plan.decide_at is None else plan.decide_at,
    }
    name = as_cell(log.name.encode(errors="replace").decode())
    rows = [
        (p.id, p.stratum, kept[p].isoformat(), name, p.line, p.task_digest, *map("|".join, p.offers)) for p in sample
    ]
    texts = {
        "draw.txt": "".join(f"{name}: {value}\n" for name, value in facts.items()),
        "excluded.tsv": as_table(("prompt_id", "stratum", "reason", "line"), excluded),
        "owner-sample.tsv": as_table(("prompt_id", "stratum"), [(each.id, each.stratum) for each in in_turn]),
        "sample.tsv": as_table(SAMPLE_COLUMNS, rows),
    }
    write_into(folder, texts)
    return texts["draw.txt"]


def _model_of(entry: Entry, plan: Plan) -> str | None:
    """The digest of the embedding model, and after it that of the reranker if its path is compared."""
    needed = ("embedding", "reranked") if "reranked" in plan.paths else ("embedding",)
    return "+".join(f"sha256:{entry.models[each]}" for each in needed) if entry.models.keys() >= {*needed} else None


def _one_model(log: Path, logged: Sequence[Entry], plan: Plan) -> str:
    seen = sorted(set(filter(None, (_model_of(entry, plan) for entry in logged))))
    if not seen:
        raise InputError(str(log), "both paths ran on no query up to that time", "Log some, or give a later --until.")
    chosen = [each for each in seen if (plan.model or "") in each]
    if len(chosen) != 1:
        cause = "the log has queries under several models" if chosen else "the log has no such model"
        raise InputError(str(log), cause, "\n".join(["Give --model-digest with the start of one of these:", *seen]))
    return chosen[0]


def prompt_of(line: int, entry: Entry, paths: Sequence[str]) -> Prompt:
    first, second = (tuple(map(as_cell, entry.offers.get(path, ()))) for path in paths)
    stratum = "silent" if not first else "overlap" if {*first} & {*second} else "disjoint" if second else "none"
    id_ = f"q{digest(line, entry.at.isoformat(), entry.query)[:12]}"
    return Prompt(id_, stratum, str(line), f"sha256:{digest(entry.query)}", (first, second))


def _sorted_out(
    cut: Sequence[tuple[int, Entry | None]], plan: Plan
) -> tuple[dict[Prompt, datetime], list[tuple[object, ...]]]:
    kept: dict[Prompt, datetime] = {}
    excluded: list[tuple[object, ...]] = []
    asked: set[object] = set()
    for line, entry in cut:
        if not entry:
            excluded.append((f"line-{line}", "none", "damaged-line", line))
            continue
        prompt = prompt_of(line, entry, plan.paths)
        reasons = {
            "path-not-run": not entry.offers.keys() >= {*plan.paths},
            "empty-list": not prompt.documents,
            "outside-strata": prompt.stratum not in STRATA,
            "repeat": (prompt.task_digest, prompt.offers) in asked,
        }
        if reason := next((name for name, applies in reasons.items() if applies), None):
            excluded.append((prompt.id, prompt.stratum, reason, line))
        else:
            kept[prompt] = entry.at
            asked.add((prompt.task_digest, prompt.offers))
    return kept, excluded
