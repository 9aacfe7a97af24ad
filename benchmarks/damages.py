"""Damage sound packets at random, and see that none brings a traceback, a hang or a false "within terms".

python benchmarks/damages.py [--count 100000] [--first 0] [--show SEED]

The packets are synthetic. Each seed fixes a packet and its damages. The exit code is 1 if any fault is found.
"""

import argparse
import json
import re
import signal
import string
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from difflib import unified_diff
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from damage_judge import Quantities, within_terms

from tollcheck import Reconciliation, pipeline, render
from tollcheck.core.readings import Reason
from tollcheck.evaluation.corpus import write_corpus
from tollcheck.months import Review

HANG_SECONDS = 10
WITHIN_TERMS = "WITHIN-TERMS"
_SEEDS_A_TASK = 250
_LOOK_ALIKES = "OoIlSBZGgq"


class Sound(NamedTuple):
    """`key` has each batch's right answer, by its id."""

    text: str
    contract: dict[str, Any]
    key: dict[str, dict[str, Any]]


class Hang(BaseException):
    """Nothing in the product catches this by mistake."""


@cache
def sound_packets() -> list[Sound]:
    with TemporaryDirectory() as name:
        write_corpus(folder := Path(name), seed=9, times=2)
        contracts = json.loads((folder / "contract.json").read_text())
        packets = []
        for key in map(json.loads, (folder / "gold.jsonl").read_text().splitlines()):
            text = (folder / f"{key['statement_id']}.txt").read_text()
            batches = {batch["batch_id"]: batch for batch in key["batches"]}
            for plain in dict.fromkeys((text, _hinged(text, key, _as_corrected), _hinged(text, key, _as_continued))):
                packets += [Sound(each, contracts[key["statement_id"]], batches) for each in (plain, _restyled(plain))]
    return packets


def _hinged(text: str, key: dict[str, Any], rewrite: Callable[[str, int, int], str]) -> str:
    """Each note that differs from its booking opens with the booked figure, so the finding hangs on one more line."""
    for cite in (cite for batch in key["batches"] for cite in batch["cites"]):
        booked = re.findall(rf"{cite['ref']} +[a-z]+ +(\d+)", text)[0]
        moved = re.findall(r"(\d+) kg", cite["line"])[0]
        text = text.replace(cite["line"], rewrite(cite["line"], int(booked), int(moved)))
    return text


def _as_corrected(line: str, booked: int, moved: int) -> str:
    return line.replace(f"{moved} kg", f"{booked} kg") + f"\n    Reweighed at the gate. Corrected to {moved} kg net."


def _as_continued(line: str, booked: int, moved: int) -> str:
    if moved < booked:
        return line
    first, second = (line.replace(f"{moved} kg", f"{each} kg") for each in (booked, moved - booked))
    return f"{first}\n    Continued on next sheet\n  {'-' * 74}\n  CONTINUATION SHEET\n    {second}"


def _restyled(text: str) -> str:
    """A terser house style: no prose over the detail, no plant or second signature, and packaging with its unit."""
    text = re.sub(r"(?m)^(MOVEMENT DETAIL.*\n)  The .*\n", r"\1", text)
    text = re.sub(r" +(?:Plant \d+|Countersigned.*|of what was.*)", "", text)
    return re.sub(r"\(not chargeable.*\) +(\d+)", r"(not chargeable)   \1 kg", text)


def cut_short(lines: list[str], at: int, dice: Random) -> None:
    lines[at:] = [lines[at][: dice.randrange(len(lines[at]) + 1)]]


def drop(lines: list[str], at: int, dice: Random) -> None:
    del lines[at : at + dice.choice((1, 1, 1, 2, 3, 8))]


def double(lines: list[str], at: int, dice: Random) -> None:
    lines[at:at] = lines[at : at + dice.choice((1, 1, 1, 2, 3, 8))]


def garble(lines: list[str], at: int, dice: Random) -> None:
    """A letter takes a digit's place, or comes between two."""
    if digits := [found.start() for found in re.finditer(r"\d", lines[at])]:
        place, letter = dice.choice(digits), dice.choice(dice.choice((_LOOK_ALIKES, string.ascii_letters)))
        lines[at] = lines[at][:place] + letter + lines[at][place + (dice.random() < 0.8) :]


_DAMAGES: dict[Callable[[list[str], int, Random], None], int] = {cut_short: 1, drop: 3, double: 3, garble: 4}


def damaged(seed: int) -> tuple[Sound, str]:
    """One to three damages. Most packets have a finding, and most damages fall on its batch or its cited note."""
    dice = Random(seed)
    sound = max(dice.sample(sound_packets(), 3), key=lambda each: bool(_with_findings(each)))
    batch_id = dice.choice(_with_findings(sound) or list(sound.key))
    aims = [batch_id, *(cite["ref"] for cite in sound.key[batch_id]["cites"])]
    lines = sound.text.splitlines(keepends=True)
    for damage in dice.choices(list(_DAMAGES), list(_DAMAGES.values()), k=dice.choice((1, 1, 2, 3))):
        aimed = _lines_of(dice.choice(aims), lines) if dice.random() < 0.7 else []
        if lines:
            damage(lines, dice.choice(aimed or range(len(lines))), dice)
    return sound, "".join(lines)


def _with_findings(sound: Sound) -> list[str]:
    return [batch_id for batch_id, batch in sound.key.items() if batch["verdict"] != WITHIN_TERMS]


def _lines_of(name: str, lines: list[str]) -> list[int]:
    """Those that have a batch id or reference, and those that go on from them."""
    found: list[int] = []
    for at, line in enumerate(lines):
        goes_on = line.startswith(("    ", "  ---", "  CONTINUATION")) and found[-1:] == [at - 1]
        if name in line or goes_on:
            found.append(at)
    return found


@contextmanager
def _time_limit() -> Iterator[None]:
    """In CPU time, so that a busy machine makes no hang."""

    def hang(*_: object) -> None:
        raise Hang

    before = signal.signal(signal.SIGPROF, hang)
    signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def outcomes(sound: Sound, text: str, folder: Path) -> list[str]:
    """What came of one packet. A fault starts with "FAULT"."""
    (folder / "packet.txt").write_text(text, "utf-8")
    (folder / "contract.json").write_text(json.dumps(sound.contract))
    try:
        with _time_limit():
            # As `--format answer` does it: candidates for missing notes are never counted, and not shown there.
            result = pipeline.run(pipeline.loaders([folder / "packet.txt"], None, None), Review(), candidates=False)
            answer = render(result, "answer")
    except Hang:
        return ["FAULT: hang"]
    except Exception as error:
        return [f"FAULT: traceback, {type(error).__name__}"]
    if result.refused:
        return ["packet refused"]
    return ["packet reconciled", *_caught_faults(result), *_of_batches(json.loads(answer)["batches"], sound, text)]


def _caught_faults(result: Reconciliation) -> list[str]:
    holds = (each.held for batch in result.statements[0].batches for each in batch.movements if each.held)
    return ["FAULT: the reader tripped, and held a note" for held in holds if held.reason is Reason.READER_FAULT]


def _of_batches(batches: list[dict[str, Any]], sound: Sound, text: str) -> Iterator[str]:
    for batch in batches:
        key = sound.key.get(batch["batch_id"])
        had_finding = key is not None and key["verdict"] != WITHIN_TERMS
        if batch["verdict"] != WITHIN_TERMS:
            yield from ["batch with a finding: not within terms"] * had_finding
        elif had_finding or key is None or _quantities(batch) != _quantities(key):
            what = "batch with a finding: within terms" if had_finding else "sound batch: within terms on other figures"
            is_so = key is not None and within_terms(text, batch["batch_id"], sound.contract) == _quantities(batch)
            yield f"{what}, as the damaged packet validly says" if is_so else f"FAULT: {what}"


def _quantities(batch: dict[str, Any]) -> Quantities:
    return Quantities(batch["provided_kg"], batch["returned_kg"], batch["output_kg"])


def run(seeds: range) -> list[tuple[int, str]]:
    with TemporaryDirectory() as folder:
        return [(seed, outcome) for seed in seeds for outcome in outcomes(*damaged(seed), Path(folder))]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one seed's damages, and run it alone")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    if options.show is not None:
        (sound, text), seeds = damaged(options.show), range(options.show, options.show + 1)
        sys.stdout.writelines(unified_diff(sound.text.splitlines(True), text.splitlines(True)))
    with ProcessPoolExecutor() as pool:
        tasks = (seeds[at : at + _SEEDS_A_TASK] for at in range(0, len(seeds), _SEEDS_A_TASK))
        found = [each for done in pool.map(run, tasks) for each in done]
    faults = [(seed, outcome) for seed, outcome in found if outcome.startswith("FAULT")]
    for outcome, count in sorted(Counter(outcome for _, outcome in found).items()):
        examples = [seed for seed, fault in faults if fault == outcome][:20]
        print(f"{count:>9,}  {outcome}", *(["seeds", *examples] if examples else []))
    print(f"{len(faults):>9,}  faults in {len(seeds):,} damaged packets")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
