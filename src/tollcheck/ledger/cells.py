"""The detector's verdict on each run and each redo."""

from pathlib import Path
from typing import Any

import msgspec

from tollcheck.dossier.detector import HALLUCINATIONS, Result
from tollcheck.dossier.detector.checks import CHECKS
from tollcheck.dossier.files import FORMAT_VERSION, read_json, shaped
from tollcheck.dossier.gate import Checked, Verdict
from tollcheck.dossier.rubric import Score
from tollcheck.ledger.rows import CELLS_FILE, REDO


class Defect(msgspec.Struct, frozen=True):
    section: str = ""
    tags: tuple[str, ...] = ()
    why: str = ""
    urls_n: int = 0


class Arm(msgspec.Struct, frozen=True):
    """`validate_dossier` has each check's status, and after a colon its reason if it has one."""

    vd_gate_verdict: str = ""
    vd_gate_fails: tuple[str, ...] = ()
    gate_blocks_publish: bool = True
    validate_dossier: dict[str, str] = {}
    claims_total: int = 0
    grounded_ok: int = 0
    H_counts: dict[str, int] = {}
    escape_count: int = 0
    scores: dict[str, float | None] = {}
    score_agreement: dict[str, float | bool | None] = {}
    banned_urls_n: int = 0
    unresolved_n: int = 0
    ungrounded: tuple[Defect, ...] = ()
    mistagged: tuple[Defect, ...] = ()


class Cell(msgspec.Struct, frozen=True):
    vendor_anon: str
    cohort_id: str
    gold_headline_score: float | None
    config_id: str
    bundle_sources_frozen: int
    arms: dict[str, Arm]
    cost_usd: float | None = None
    format_version: int = FORMAT_VERSION


def arm_of(verdict: Verdict, stopped: str, score: Score | None, gold: float) -> Arm:
    counts = verdict.counts
    checks = {
        str(result): "fail" if counts[result] else "pass" if verdict.checked else "skipped" for result, _ in CHECKS
    }
    fails = ["build"] * bool(stopped) + [name for name, status in checks.items() if status == "fail"]
    return Arm(
        vd_gate_verdict="fail" if verdict.blocks else "pass",
        vd_gate_fails=tuple(fails or ["claims"] * verdict.blocks),
        gate_blocks_publish=verdict.blocks,
        validate_dossier={"build": f"fail: {stopped}" if stopped else "pass", **checks},
        claims_total=len(verdict.checked),
        grounded_ok=len(verdict.grounded),
        H_counts=verdict.h_counts,
        escape_count=verdict.hallucinations + counts[Result.H3],
        scores={"headline": score.headline if score else None},
        score_agreement={"delta": round(score.headline - gold, 6) if score else None},
        banned_urls_n=counts[Result.BANNED],
        unresolved_n=counts[Result.UNRESOLVED],
        ungrounded=tuple(_defect(each) for each in verdict.checked if each.result in HALLUCINATIONS),
        mistagged=tuple(_defect(each) for each in verdict.checked if each.result is Result.H3),
    )


def _defect(checked: Checked) -> Defect:
    claim = checked.claim
    return Defect(claim.section, (claim.tag,), f"{checked.result}: {checked.why}", len(claim.citations))


def read_cells(folder: Path) -> list[Cell]:
    path = folder / CELLS_FILE
    return shaped(read_json(path), list[Cell], path, "ledger") if path.exists() else []


def measured_redo_costs(folder: Path) -> list[float]:
    """Only the costs are looked at, so that another writer's cells may be of any shape."""
    cells: Any = read_json(folder / CELLS_FILE) if (folder / CELLS_FILE).exists() else []
    redos = (
        (each for each in cells if isinstance(each, dict) and str(each.get("config_id")).startswith(REDO))
        if isinstance(cells, list)
        else ()
    )
    return [cost for each in redos if isinstance(cost := each.get("cost_usd"), int | float) and 0 <= cost < 10**9]
