"""Note cases from `corpus/notes`: lay each out as a period, reconcile it, and judge the result."""

import json
import tempfile
import tomllib
from pathlib import Path

import tollcheck

CORPUS = Path(__file__).parent.parent / "corpus"
RULE = "  " + "-" * 74


def load(*paths):
    files = [file for path in map(Path, paths) for file in (sorted(path.glob("*.toml")) if path.is_dir() else [path])]
    return [case for file in files for case in tomllib.loads(file.read_text("utf-8"))["case"]]


def write(folder, case, booked):
    """Stores notes go in one file, with the parties named. Other paper is one file a document, in reverse order."""
    terms = {"yield_min_bp": 9000, "yield_max_bp": 9500, "loss_allowance_bp": 100}
    terms["authorised_provided_kg"] = {case["batch"]: 10**6}
    documents = [text.strip("\n") for text in case["documents"]]
    if case["layout"] == "stores":
        terms |= {"principal": "Ashgrove Materials", "processor": "Northline Processing Works"}
        documents = ["\n".join(f"{RULE}\n{text}" for text in documents)]
    (folder / "notes").mkdir(parents=True)
    (folder / "contract.json").write_text(json.dumps(terms))
    (folder / "statement.csv").write_text(
        f"Batch,Provided,Consumed,Returned,Loss,Output\n{case['batch']},1,1,0,0,1\n\n"
        f"Batch,Reference,Kind,Quantity\n{case['batch']},{case['ref']},{case['kind']},{booked}\n",
        "utf-8",
    )
    for number, text in enumerate(reversed(documents)):
        (folder / "notes" / f"{number}.txt").write_text(text + "\n", "utf-8")


def movement_of(case, booked=None):
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch), case, case["decoy"] if booked is None else booked)
        result = tollcheck.reconcile(scratch)
    if result.refused:
        raise result.refused[0]
    return result.statements[0].batches[0].movements[0]


def judge(case, movement):
    """`right`, `held` (although it could be read) or `wrong`."""
    if movement.status is tollcheck.Status.HELD:
        return "held" if "kg" in case else "right"
    return "right" if "kg" in case and movement.noted == case["kg"] else "wrong"
