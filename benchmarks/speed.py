"""Time the whole `reconcile --format answer` command against a baseline script, on synthetic packets.

    python benchmarks/speed.py BASELINE [--times 1 10 100] [--repeat 3]

The baseline is run as `python BASELINE notes reconcile FOLDER --format answer`. The two take turns, and each one's
best time counts. Every answer is checked against the key. It exits with 1 if one is wrong or a target is missed.
It needs Linux or macOS.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import tollcheck

COMMAND = [sys.executable, "-m", "tollcheck"]
MOST_FOR_ONE, MOST_FOR_ALL, MOST_GROWTH, MOST_MB = 10, 5, 11, 300
ALL_PACKETS = 5800
NOTES = (1000, 10_000)
_BATCH_KEYS = ("batch_id", "provided_kg", "returned_kg", "output_kg", "balance_kg", "verdict")


@dataclass(frozen=True)
class Timing:
    """`megabytes` is the peak of the largest process, workers included."""

    seconds: float
    cpu_seconds: float
    megabytes: float


@dataclass(frozen=True)
class Case:
    name: str
    count: int
    right: int
    own: Timing
    baseline: Timing | None

    @property
    def ratio(self) -> float:
        return self.own.seconds / self.baseline.seconds if self.baseline else 0

    def __str__(self) -> str:
        against = f"{self.baseline.seconds:.3f} | {self.ratio:.1f}" if self.baseline else "- | -"
        own = f"{self.own.seconds:.3f} | {against} | {self.own.cpu_seconds:.2f} | {self.own.megabytes:.0f}"
        return f"| {self.name} | {self.right} of {self.count} | {own} |"


def timed(command: Sequence[object], output: Path) -> Timing:
    """A child starts with its parent's peak memory, so this script stays small and leaves the corpus to others."""
    with output.open("wb") as file, tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=file, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if process.returncode:
            messages.seek(0)
            sys.exit(f"{process.args} exited with {process.returncode}:\n{messages.read().decode()}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Timing(seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def best(timings: Sequence[Timing]) -> Timing:
    fastest = min(timings, key=lambda each: each.seconds)
    return Timing(fastest.seconds, fastest.cpu_seconds, max(each.megabytes for each in timings))


def measure(name: str, folder: Path, baseline: Path | None, repeat: int) -> Case:
    output, own, theirs = folder.with_suffix(".out"), [], []
    arguments = ["reconcile", folder, "--format", "answer"]
    for _ in range(repeat):
        theirs += [timed([sys.executable, baseline, "notes", *arguments], output)] if baseline else []
        own.append(timed([*COMMAND, *arguments], output))
    with (folder / "gold.jsonl").open() as key, output.open() as answers:
        marks = [essence(expected) == essence(answers.readline() or "{}") for expected in key]
    return Case(name, len(marks), sum(marks), best(own), best(theirs) if theirs else None)


def essence(line: str) -> list[object]:
    """What a key fixes of an answer. An absent list is empty."""
    answer = json.loads(line)
    lists = [answer.get(key, []) for key in ("movements_without_note", "movements_held", "notes_not_booked")]
    batches = [
        ([batch[key] for key in _BATCH_KEYS], [(cite["ref"], cite["line"].strip()) for cite in batch.get("cites", [])])
        for batch in answer.get("batches", [])
    ]
    return [answer.get("statement_id"), lists, batches]


def write_packets(folder: Path, times: int) -> Path:
    subprocess.run([*COMMAND, "eval", "corpus", folder, "--times", str(times)], check=True, capture_output=True)
    return folder


def write_first_packet(folder: Path, corpus: Path) -> Path:
    folder.mkdir()
    key = (corpus / "gold.jsonl").read_text().partition("\n")[0]
    name = json.loads(key)["statement_id"]
    shutil.copy(corpus / f"{name}.txt", folder)
    (folder / "contract.json").write_text(json.dumps({name: json.loads((corpus / "contract.json").read_text())[name]}))
    (folder / "gold.jsonl").write_text(f"{key}\n")
    return folder


def write_period(folder: Path, notes: int) -> Path:
    """One period with a file for each note, in batches of nine issues and an output that are within terms."""
    (folder / "notes").mkdir(parents=True)
    rows, detail, batches = ["batch,provided,consumed,returned,loss,output"], ["batch,reference,kind,quantity"], []
    for first in range(0, notes, 10):
        batch, issues = f"B-{7000 + first // 10}", [2000 + (first + each) * 37 % 900 for each in range(9)]
        provided, output = sum(issues), sum(issues) * 92 // 100
        rows.append(f"{batch},{provided},{provided - 20},0,20,{output}")
        batches.append(dict(zip(_BATCH_KEYS, (batch, provided, 0, output, 0, "WITHIN-TERMS"), strict=True)))
        moves = [
            *(("issue", "Despatch note", "DN", kg) for kg in issues),
            ("output", "Goods received note", "GR", output),
        ]
        for number, (kind, title, series, kg) in enumerate(moves, 100_000 + first):
            detail.append(f"{batch},{series}-{number},{kind},{kg}")
            text = f"{title} {series}-{number}\nBatch {batch}\nNet weight: {kg} kg\n"
            (folder / "notes" / f"{number}.txt").write_text(text)
    terms = {"yield_min_bp": 9000, "yield_max_bp": 9500, "loss_allowance_bp": 100}
    authorised = {each["batch_id"]: each["provided_kg"] for each in batches}
    (folder / "contract.json").write_text(json.dumps({**terms, "authorised_provided_kg": authorised}))
    (folder / "statement.csv").write_text("\n".join(rows))
    (folder / "movements.csv").write_text("\n".join(detail))
    (folder / "gold.jsonl").write_text(json.dumps({"statement_id": folder.name, "batches": batches}) + "\n")
    return folder


def cases(scratch: Path, baseline: Path, times: Sequence[int], repeat: int) -> Iterator[Case]:
    corpora = {each: write_packets(scratch / f"packets-{each}", each) for each in sorted({1, *times})}
    yield measure("1 packet", write_first_packet(scratch / "packet", corpora[1]), baseline, 5 * repeat)
    for each, folder in corpora.items():
        yield measure(f"{58 * each:,} packets", folder, baseline, repeat)
    for notes in NOTES:
        yield measure(f"{notes:,} notes in one period", write_period(scratch / f"notes-{notes}", notes), None, repeat)


def targets(measured: Sequence[Case]) -> Iterator[tuple[str, float, float]]:
    """What each is about, its figure, and the most that is allowed."""
    *packets, fewer, more = measured
    yield "wrong answers", sum(each.count - each.right for each in measured), 0
    yield "one packet, against the baseline", packets[0].ratio, MOST_FOR_ONE
    by_count = {each.count: each for each in packets}
    if largest := by_count.get(ALL_PACKETS):
        yield f"{largest.name}, against the baseline", largest.ratio, MOST_FOR_ALL
        yield f"{largest.name}, MB in the largest process", largest.own.megabytes, MOST_MB
    pairs = [(each, by_count[each.count * 10]) for each in packets if each.count * 10 in by_count]
    for small, large in [*pairs, (fewer, more)]:
        yield f"{large.name}, against a tenth", large.own.seconds / small.own.seconds, MOST_GROWTH


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("baseline", type=Path)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10, 100], help="sizes, in multiples of 58 packets")
    parser.add_argument("--repeat", type=int, default=3)
    options, measured = parser.parse_args(), []
    # An ordinary install has its bytecode made; an editable one under PYTHONDONTWRITEBYTECODE would never get any.
    compileall.compile_dir(Path(tollcheck.__file__).parent, quiet=1)
    print("| job | right | seconds | baseline's | ratio | CPU seconds | peak MB a process |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory(prefix="tollcheck-speed-") as scratch:
        for case in cases(Path(scratch), options.baseline, options.times, options.repeat):
            print(case, flush=True)
            measured.append(case)
    print()
    for what, figure, most in (judged := list(targets(measured))):
        print(f"{'met   ' if figure <= most else 'MISSED'}  {what}: {figure:.1f}, at most {most}")
    return int(any(figure > most for _, figure, most in judged))


if __name__ == "__main__":
    sys.exit(main())
