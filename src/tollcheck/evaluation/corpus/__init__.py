"""A synthetic corpus of packets, with its key. It shares no code with the reader or the rules."""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random

from tollcheck.core.errors import GateError, InputError
from tollcheck.disk.writing import write_into, writing
from tollcheck.evaluation.corpus.labels import disagreements
from tollcheck.evaluation.corpus.plan import SHAPES, Plan, key_of, plan
from tollcheck.evaluation.corpus.text import contract_of, packet_of, weight_line

__all__ = ["SHAPES", "disagreements", "write_corpus"]


def write_corpus(folder: Path, seed: int = 1, times: int = 1, small: bool = False) -> int:
    """Write the packets, `contract.json` and `gold.jsonl`, and say how many statements there are."""
    files, contracts, keys = {}, {}, []
    for each in _plans(seed, times, small):
        key = key_of(each, weight_line)
        packet, contract = packet_of(each, Random(f"{seed} {each.name} text")), contract_of(each)
        for fault in disagreements(packet, contract, key):
            raise GateError(f"The label check failed: {fault}. Nothing was written. Please report this, with the seed.")
        files[f"{each.name}.txt"], contracts[each.name] = packet, contract
        keys.append(json.dumps(key) + "\n")
    _write(folder, files | {"contract.json": json.dumps(contracts, indent=1) + "\n", "gold.jsonl": "".join(keys)})
    return len(keys)


def _plans(seed: int, times: int, small: bool) -> Iterator[Plan]:
    """The shapes are dealt in turn, so that the first ten statements have one of each."""
    rounds = range(max(SHAPES.values()))
    shapes = [shape for turn in rounds for shape, count in SHAPES.items() if turn < count] * times
    for number, shape in enumerate(shapes, 1):
        yield plan(number, shape, small, Random(f"{seed} {number}"), len(f"{len(shapes)}00"))


def _write(folder: Path, files: dict[str, str]) -> None:
    """A folder that holds anything but this same corpus is left alone."""
    with writing(folder, "folder"):
        for path in sorted(folder.iterdir()) if folder.exists() else ():
            if path.is_file() and path.name[0] != "." and path.read_bytes() != files.get(path.name, "").encode():
                raise InputError(str(path), "the folder holds other files", "Name a new folder; nothing was written.")
    write_into(folder, files)
