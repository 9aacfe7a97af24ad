"""Files as users save them read like clean ones; damaged ones are refused with their place and cause."""

import os
import sys

import pytest
from conftest import MOVEMENTS, NOTES, STATEMENT, packet_text, write_packets

import tollcheck

HEADER = STATEMENT.splitlines()[0]


def figures(folder):
    result = tollcheck.reconcile(folder)
    assert not result.refused
    batch = result.statements[0].batches[0]
    return batch.provided, batch.stated.consumed, batch.returned, batch.stated.loss, batch.output, batch.verdict


@pytest.mark.parametrize(
    "parts",
    [
        {"statement": STATEMENT.replace(",", "\t").encode("utf-16")},
        {"statement": ("Relevé – März\r\n\r\n" + STATEMENT.replace("\n", "\r\n")).encode("cp1252")},
        {"statement": STATEMENT.replace(",", "|").upper().encode("utf-8-sig")},
        {
            "statement": HEADER.replace(",", ";")
            + "\nA-1;5.000,00;4.800,00;170,00;30,00;4.400,00\n;;;;;\nTotal;5.000,00;;;;"
        },
        {"statement": HEADER + '\nA-1,"5,000","4,800 kg",170,30,4\'400\nPrepared by accounts, page 1'},
        {"statement": "Output (kg),Lot no.,Loss %,Waste,Unused,Used,Received\n4400,A-1,0.6,30,170,4800,5000"},
        {
            "statement": "Batch   Provided  Consumed  Returned  Loss  Output\n"
            "A-1        5 000     4 800       170    30   4 400\nEnd of statement"
        },
        {"statement": STATEMENT + "\nMovement detail\n" + MOVEMENTS, "movements": None},
        {"statement": STATEMENT.replace("5000", "5.000E+03")},
        {"statement": "Batch\tProvided\tUsed\tReturned\tLoss\tLoss %\tOutput\nA-1\t5.000\t4.800\t170\t30\t0,6\t4.400"},
        {"statement": MOVEMENTS + STATEMENT, "movements": None},
        {"movements": MOVEMENTS.replace("\nA-1,RT", "\n,RT").replace("issue", "Supplied")},
        {"movements": "Batch,Docket,Issued,Returned,Produced\nA-1,DN-11,5000,,\nA-1,rt-21,-,170,\nA-1,GR-31,0,0,4400"},
        {"movements": MOVEMENTS.replace("issue,5000", "issue,5 t"), "conversions": {"t": 1000}},
        {
            "movements": "Lotto;Bolla;Tipo;Peso\nA-1;DN-11;Invio;5000\nA-1;RT-21;Reso;170\nA-1;GR-31;Prodotto;4400",
            "files": {
                "movements.csv": {
                    "columns": {"batch": "Lotto", "reference": "Bolla", "kind": "Tipo", "quantity": "Peso"},
                    "kinds": {"issue": "Invio", "return": "Reso", "output": "Prodotto"},
                }
            },
        },
        {"notes": dict.fromkeys(NOTES) | {"all.txt": "\n".join(NOTES.values())}},
        {"notes": dict.fromkeys(NOTES) | {"all.txt": "\f".join(NOTES.values())}},
        {"notes": dict.fromkeys(NOTES) | {"all.txt": ("=" * 30 + "\n").join(NOTES.values())}},
        {"notes": {"a.txt": NOTES["a.txt"].replace("DN-11", "dn 11").encode("utf-16")}},
    ],
)
def test_an_ordinary_file_reads_like_a_clean_one(period, parts):
    assert figures(period(**parts)) == (5000, 4800, 170, 30, 4400, "WITHIN-TERMS")


@pytest.mark.parametrize(
    "text",
    [
        'yield_min_bp = 9000\nyield_max_bp = 9500\nloss_allowance_bp = 100\n[authorised_provided_kg]\n"A-1" = 5000',
        "Batch;Authorised kg;Yield min %;Yield max %;Loss allowance %\nA-1;5.000;90,00 %;95;1,00",
    ],
)
def test_a_contract_may_be_toml_or_a_table(period, text):
    folder = period()
    (folder / "contract.json").unlink()
    (folder / "contract.txt").write_text(text)
    terms = tollcheck.reconcile(folder).statements[0].batches[0].terms
    assert (terms.authorised, terms.yield_min_bp, terms.yield_max_bp, terms.loss_allowance_bp) == (
        5000,
        9000,
        9500,
        100,
    )


def test_leading_zeros_do_not_part_an_identifier(period):
    folder = period(movements=MOVEMENTS.replace("DN-11", "0004711"), notes={"a.txt": "Despatch note 4711\nNet 5000 kg"})
    movement = tollcheck.reconcile(folder).statements[0].batches[0].movements[0]
    assert (movement.ref, movement.noted) == ("0004711", 5000)


@pytest.mark.parametrize(
    ("parts", "file", "line", "cause"),
    [
        ({"statement": STATEMENT.replace("4800", "48O0")}, "statement.csv", 2, "not a figure"),
        ({"statement": STATEMENT.replace("4800", "480O")}, "statement.csv", 2, "not a figure"),
        ({"statement": STATEMENT.replace("5000", "5.0E+03")}, "statement.csv", 2, "not a figure"),
        ({"statement": STATEMENT + "A-1,1,1,0,0,1\n"}, "statement.csv", 3, "twice"),
        ({"statement": STATEMENT[:-9]}, "statement.csv", 2, "cut short"),
        ({"statement": STATEMENT.replace("4800", "")}, "statement.csv", 2, "no figure for consumed"),
        ({"statement": STATEMENT.replace("5000", "5,000")}, "statement.csv", 2, "7 cells"),
        ({"statement": STATEMENT.replace("5000", '"5000')}, "statement.csv", 2, "never closed"),
        ({"statement": STATEMENT.replace("Consumed", "Other")}, "statement.csv", 1, "no column for consumed"),
        (
            {"statement": STATEMENT.replace("Output", "Output,Produced").replace("4400", "4400,4500")},
            "statement.csv",
            1,
            "could each be",
        ),
        ({"statement": STATEMENT.replace("4800,170", '4800.5,"170,5"')}, "statement.csv", 2, "mixed"),
        ({"statement": STATEMENT.replace("4800", "4800.5")}, "statement.csv", 2, "decimals"),
        (
            {"statement": STATEMENT.replace(",", ";").replace("4800", "4.800"), "decimals": 3},
            "statement.csv",
            2,
            "two ways",
        ),
        ({"statement": ""}, "statement.csv", None, "empty"),
        ({"statement": b"PK\x03\x04rest"}, "statement.csv", None, "damaged workbook"),
        ({"movements": MOVEMENTS + "A-2,DN-12,issue,1\n"}, "movements.csv", 5, "cut short"),
        ({"movements": MOVEMENTS + "A-1"}, "movements.csv", 5, "cut short"),
        ({"movements": MOVEMENTS.replace("issue", "swap")}, "movements.csv", 2, "not a kind"),
        ({"movements": MOVEMENTS.replace("5000", "5 t")}, "movements.csv", 2, "is in t"),
        ({"movements": None}, "statement.csv", None, "no movement detail"),
        ({"yield_min_bp": 90.5}, "contract.json", None, "whole number"),
        ({"yield_min_bp": "9000"}, "contract.json", None, "not a number"),
        ({"yield_min_bp": 9600}, "contract.json", None, "above yield_max_bp"),
        ({"yield_min_bp": 1e300}, "contract.json", None, "out of range"),
        ({"format_version": 2}, "contract.json", None, "format_version"),
    ],
)
def test_a_damaged_file_is_refused_with_its_place_and_cause(period, parts, file, line, cause):
    result = tollcheck.reconcile(period(**parts))
    (error,) = result.refused
    assert not result.statements
    assert (error.file.endswith(file), error.line) == (True, line)
    assert cause in error.cause
    assert error.remedy


@pytest.mark.parametrize("text", ["{", "[" * 100_000, '{"a": 1, "a": 2}', "[]"])
def test_a_broken_contract_is_refused(period, text):
    folder = period()
    (folder / "contract.json").write_text(text)
    assert tollcheck.reconcile(folder).refused[0].file.endswith("contract.json")


def test_a_packet_cut_anywhere_before_its_prose_is_refused(tmp_path):
    whole = packet_text()
    for length in range(0, whole.index("PROCESSOR NOTES"), 7):
        result = tollcheck.reconcile(write_packets(tmp_path, **{"P-1": whole[:length]}))
        assert (len(result.statements), len(result.refused)) == (0, 1), length


@pytest.mark.parametrize(
    "figure", ["5O00 kg net", "50?0 kg net", "5\ufffd00 kg net", "kg net", "", "5000\0 kg net", "5 " * 2000]
)
def test_a_damaged_note_is_held(tmp_path, figure):
    text = packet_text().replace("5000 kg net", figure)
    batch = tollcheck.reconcile(write_packets(tmp_path, **{"P-1": text})).statements[0].batches[0]
    assert (batch.movements[0].status, batch.verdict) == ("held", None)


def test_the_statement_is_no_note_even_when_it_lies_among_them(period):
    folder = period(notes={"a.txt": None})
    paths = {"statement": "statement.csv", "movements": "movements.csv", "contract": "contract.json", "notes": "."}
    result = tollcheck.reconcile_files(**{name: folder / path for name, path in paths.items()})
    assert result.statements[0].batches[0].verdict == "UNSUPPORTED"


def test_a_site_can_add_words(period):
    folder = period(notes={"a.txt": "Despatch note DN-11\nNettovikt 5000 kg\nFodral 900 kg\nBara halva dagen öppet"})
    assert figures(folder)[0] is None
    (folder / "vocabulary.toml").write_text('net = ["nettovikt"]\npackaging = ["fodral"]\nharmless = ["halva dagen"]')
    assert figures(folder)[0] == 5000


def test_inputs_are_only_read(period):
    folder = period()

    def state():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}

    before = state()
    tollcheck.render(tollcheck.reconcile(folder))
    assert state() == before


@pytest.mark.skipif(sys.platform != "linux", reason="only here can a name be any bytes")
@pytest.mark.parametrize("format_", ["table", "answer", "json", "csv"])
def test_a_file_name_in_another_encoding_is_reported(period, run, format_):
    folder = period()
    (folder / "notes" / os.fsdecode(b"caf\xe9.txt")).write_bytes(b"")
    done = run("reconcile", folder, "--format", format_)
    assert done.exit_code == 0
    assert "udce9.txt" in done.stdout
