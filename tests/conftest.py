import json
from textwrap import dedent

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from tollcheck.cli import main

pytest_plugins = ["scripted"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

TERMS = {"yield_min_bp": 9000, "yield_max_bp": 9500, "loss_allowance_bp": 100}
STATEMENT = "Batch,Provided,Consumed,Returned,Accounted loss,Output\nA-1,5000,4800,170,30,4400\n"
MOVEMENTS = "Batch,Reference,Kind,Quantity\nA-1,DN-11,issue,5000\nA-1,RT-21,return,170\nA-1,GR-31,output,4400\n"
NOTES = {
    "a.txt": "Despatch note DN-11\nBatch A-1\nNet weight: 5000 kg\n",
    "b.txt": "Return note RT-21\nBatch A-1\nNet weight: 170 kg\n",
    "c.txt": "Goods received note GR-31\nBatch A-1\nNet weight: 4400 kg\n",
}


def write_period(folder, statement=STATEMENT, movements=MOVEMENTS, notes=None, **contract):
    """A period that is within terms, with any part replaced. A note that is None is left out."""
    files = {f"notes/{name}": text for name, text in (NOTES | (notes or {})).items()}
    files["contract.json"] = json.dumps({**TERMS, "authorised_provided_kg": {"A-1": 5000}, **contract})
    (folder / "notes").mkdir(parents=True)
    for name, text in (files | {"statement.csv": statement, "movements.csv": movements}).items():
        if text is not None:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
    return folder


def packet_text(name="P-1", booked=5000, remark="", prose="Nothing to report.", period="2026-03"):
    rule = "  " + "-" * 74
    moves = [("DN-11", "issue", 5000, booked), ("RT-21", "return", 170, 170), ("GR-31", "output", 4400, 4400)]
    lines = [
        "=" * 78,
        f"CONTRACT PROCESSING STATEMENT RECONCILIATION PACKET          {name}",
        "Principal: Larkfield Cocoa",
        "Processor: Wendmere Milling",
        f"Statement period: {period}     Material: CB-10     Contract unit: kg",
        "=" * 78,
        "CONTRACT TERMS AS PRINTED ON THE STATEMENT",
        "  Yield band             90.00 to 95.00 pct of the quantity consumed",
        "STATEMENT AS SUBMITTED BY THE PROCESSOR",
        "  BATCH       PROVIDED  CONSUMED  RETURNED  ACCOUNTED LOSS    OUTPUT",
        f"  A-1       {booked:>10}      4800       170              30      4400",
        "MOVEMENT DETAIL AS BOOKED BY THE PROCESSOR",
        "  BATCH      REFERENCE     KIND        QUANTITY",
        *(f"  A-1        {ref:<13} {kind:<10}{kg:>10}" for ref, kind, _, kg in moves),
        "GOODS MOVEMENT NOTES FROM THE PRINCIPAL'S OWN STORES",
    ]
    for number, (ref, kind, kg, _) in enumerate(moves):
        lines += [rule, f"  NOTE {ref}     BATCH A-1     {period}-05"]
        lines += [f"    {kind.upper():<9} CB-10   {kg} kg net        ticket 700{number}"]
        lines += [f"    {remark}"] if remark and not number else []
    return "\n".join([*lines, rule, "", "PROCESSOR NOTES", prose, "=" * 78, ""])


def write_packets(folder, **texts):
    folder.mkdir(exist_ok=True)
    terms = {**TERMS, "authorised_provided_kg": {"A-1": 5000}}
    (folder / "contract.json").write_text(json.dumps(dict.fromkeys(texts, terms)))
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    return folder


@pytest.fixture
def period(tmp_path):
    return lambda **parts: write_period(tmp_path / "2026-03", **parts)


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOLLCHECK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
