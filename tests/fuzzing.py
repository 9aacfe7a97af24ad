"""Seeded mutations of sound files, for each parser of ours. For a long run: python tests/fuzzing.py FIRST COUNT"""

import json
import re
import sys
import tomllib
import traceback
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from conftest import MOVEMENTS, NOTES, STATEMENT, packet_text, write_packets, write_period
from workbooks import FORMATS

from tollcheck import reconcile, render
from tollcheck.core.readings import Reason

PIECES = [
    *"\n\r\t\f\0\x1c\x85\u2028\ufeff\xa0 ,;|.:-+()[]{}<>\"'=%*/\\#&~0179²½٣①İßſ−’〃",
    *(
        "  ",
        "\n\n",
        "\n-----\n",
        '""',
        "~~",
        "> ",
        "0",
        "00",
        "1,234",
        "1.234,5",
        "0.0000001",
        "1E+09",
        "9" * 24,
        "9" * 99,
    ),
    *(
        "31/02/26",
        "29 Feb",
        "2026-13-01",
        "0/0",
        "99:99",
        "1/2",
        "3 x 0",
        "100%",
        "kg",
        " t ",
        " lb",
        "nil",
        "page 0 of 0",
    ),
    *("Total", "Batch", "A-1", "DN-11", "gross", "tare", "net", "cancelled", "less", "corrected to", "continued"),
]
VALUES = [
    "0",
    "-1",
    "1e400",
    "1e-400",
    "0e99",
    "0.5",
    "1e15",
    "nan",
    "NaN",
    "true",
    "null",
    '""',
    '"*"',
    '"**a"',
    '"["',
]
VALUES += [
    "[]",
    "[1]",
    '[""]',
    "{}",
    '"\\ud800"',
    '"\\u0000"',
    '"0001-01-01"',
    '"9999-12-31"',
    "0001-01-01",
    "12:00:00",
]
TOML = """yield_min_bp = 9000
yield_max_bp = 9500
loss_allowance_bp = 100
processor = "Wendmere"
unit = "kg"
decimals = 1
carry_stock = true
weigh_tolerance_kg = 2
weigh_tolerance_bp = 10
period_start = 2026-03-01
period_end = 2026-03-31
transit_days = 3
yield_materials = ["CB-10"]
[authorised_provided_kg]
"A-1" = 5000
[batches."A-1"]
contract_status = "in force"
[conversions]
t = 1000
[files."movements.csv"]
decimal = "."
columns = { batch = "Batch" }
kinds = { issue = "out" }
"""
EXPORTS = [
    "Ticket,Date,Reference,Gross,Tare,Net,Status\n71,02/03/2026,DN-11,9000,4000,5000,\n72,03/03/2026,RT-21,470,300,170,\n"
    "73,04/03/2026,GR-31,5400,1000,4400,void\nTotal,,,,,9570,\n",
    "Material;Movement type;Material Document;Posting Date;Quantity;Unit;Reference;Batch\n"
    "CB-10;541;4901;02.03.2026;5.000-;KG;DN-11;A-1\nCB-10;542;4902;03.03.2026;170;KG;RT-21;A-1\n"
    "FG-2;101;4903;04.03.2026;4.400,0;KG;GR-31;A-1\nFG-2;102;4904;05.03.2026;40-;KG;GR-31;A-1\n",
    "Date,Reference,Product,From,To,Quantity,Unit,Status\n2026-03-02,DN-11,CB-10,WH/Stock,Subcontracting,5000,kg,Done\n"
    "2026-03-03,RT-21,CB-10,Subcontracting,WH/Stock,0.17,t,Done\n2026-03-04,GR-31,FG,Vendors,WH/Stock,4400,kg,Done\n",
    "Date,Item,Stock UOM,In Qty,Out Qty,Warehouse,Voucher Type,Voucher #\n"
    "2026-03-02,CB-10,Kg,0,-5000,Stores,Stock Entry,DN-11\n2026-03-02,CB-10,Kg,5000,0,Wendmere,Stock Entry,DN-11\n"
    "2026-03-04,FG,Kg,4400,0,Stores,Subcontracting Receipt,GR-31\n",
]
MAIL = (
    "From: Stores <stores@larkfield.example>\nTo: a@larkfield.example\nDate: Mon, 9 Mar 2026 10:00:00 +0100\n"
    'Subject: =?utf-8?q?DN-11?=\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="b"\n\n'
    "--b\nContent-Type: text/html; charset=utf-8\n\n<html><!-- x --><![if a]><p>DN-11 should read <s>5000</s> 4990 kg"
    '<blockquote><table><tr><td colspan="2">Net<td>5000&nbsp;kg</table></blockquote>\n'
    '--b\nContent-Type: text/plain\nContent-Disposition: attachment; filename="n.txt"\n\nRT-21 net 170 kg\n--b--\n'
)


def mutated(text, dice):
    for _ in range(dice.choice((1, 1, 2, 3, 6))):
        parts = re.split(dice.choice((r"(?<=\n)", r"\b", r"\b", "")), text)
        at, other = dice.randrange(len(parts)), dice.choice(parts)
        piece = dice.choice(PIECES)
        parts[at] = dice.choice(("", piece, piece, parts[at] + piece, parts[at] + piece, other, parts[at] + other))
        text = "".join(parts[: at + 1] if dice.random() < 0.03 else parts)
    return text


def figure(dice):
    return "".join(dice.choices([*"0011223456789" * 2, *",.' -+()%E²٣", "000", " kg", " t"], k=dice.randint(1, 9)))


@cache
def corpus_notes():
    files = [Path(__file__).parents[1] / "corpus" / "notes" / f"set-{letter}.toml" for letter in "adk"]
    return [case for file in files for case in tomllib.loads(file.read_text("utf-8"))["case"]]


def packet(folder, dice):
    return write_packets(folder, **{"P-1": mutated(packet_text(remark="Corrected to 4990 kg net."), dice)})


def number(folder, dice):
    files = [STATEMENT.replace(",", ";"), MOVEMENTS.replace(",", "\t"), NOTES["a.txt"]]
    for at in dice.choices(range(3), k=2):
        files[at] = re.sub(r"\b\d{3,}", lambda old: figure(dice) if dice.random() < 0.3 else old[0], files[at])
    return write_period(
        folder, *files[:2], {"a.txt": files[2]}, decimals=dice.choice((0, 3, 6)), conversions={"t": 1000}
    )


def note(folder, dice):
    case, other = dice.sample(corpus_notes(), 2)
    text = mutated("\n".join(case["documents"] + other["documents"] * (dice.random() < 0.2)), dice)
    return write_period(folder, movements=MOVEMENTS.replace("DN-11", case["ref"]), notes={"a.txt": text.encode()})


def table(folder, dice):
    text = (
        f"Statement for March 2026\nAll weights in kg\n{STATEMENT}Total,5000,4800,170,30,4400\n\n{MOVEMENTS},,,9570\n"
    )
    text = mutated(text.replace(",", dice.choice((",", ";", "\t", " | ", "     "))), dice)
    return write_period(folder, text.encode(dice.choice(("utf-8", "utf-16", "cp1252")), "replace"), None)


def workbook(folder, dice):
    text = re.sub(r"[\0-\t\v-\x1f]", " ", mutated(f"{STATEMENT}\n{MOVEMENTS}", dice))
    rows = [
        [float(cell) if re.fullmatch("[0-9]+", cell) else cell for cell in row.split(",")] for row in text.split("\n")
    ]
    return write_period(folder, dice.choice(FORMATS)(one=rows), None)


def contract(folder, dice):
    (write_period(folder) / "contract.json").unlink()
    name, text = dice.choice(
        [
            ("contract.toml", TOML),
            ("contract.json", json.dumps(tomllib.loads(TOML), default=str)),
            ("contract.csv", "Batch,Authorised kg,Yield min %,Yield max %,Loss allowance %\nA-1,5000,90,95,1\n"),
        ]
    )
    value = dice.choice(list(re.finditer(r'"[^"]*"|\d[\d-]*|true', text)))
    changed = text[: value.start()] + dice.choice(VALUES) + text[value.end() :]
    (folder / name).write_text(changed if dice.random() < 0.7 else mutated(text, dice), "utf-8")
    return folder


def export(folder, dice):
    return write_period(folder, notes=dict.fromkeys(NOTES) | {"list.csv": mutated(dice.choice(EXPORTS), dice).encode()})


def mail(folder, dice):
    return write_period(folder, notes={"mail.eml": mutated(MAIL, dice).encode()})


PARSERS = [packet, number, note, table, workbook, contract, export, mail]


def check(path):
    """Whatever a file holds, the run ends in a result that can be published, or in a refusal that can be printed."""
    result = reconcile(path)
    for error in result.refused:
        assert error.cause and error.remedy and str(error).encode(errors="backslashreplace")
    for name in ("table", "answer", "json", "csv"):
        render(result, name).encode()
    for statement in result.statements:
        holds = [each.held for batch in statement.batches for each in batch.movements if each.held]
        assert not [held.detail for held in holds if held.reason is Reason.READER_FAULT]
    return result


def fuzz(parser, seed):
    with TemporaryDirectory() as folder:
        return check(parser(Path(folder) / "2026-03", Random(seed)))


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    for seed in range(first, first + count):
        for parser in PARSERS:
            try:
                fuzz(parser, seed)
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                print(parser.__name__, seed, f"{place.filename}:{place.lineno}", ascii(error)[:200], flush=True)
