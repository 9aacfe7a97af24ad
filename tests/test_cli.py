import csv
import io
import json
import re
from pathlib import Path

import pytest
from conftest import MOVEMENTS, NOTES, STATEMENT, packet_text, write_packets
from msgspec.structs import replace

import tollcheck
from tollcheck.cli import main
from tollcheck.cli.progress import Progress

ROOT = Path(__file__).parent.parent
CORRECTED = {"a.txt": NOTES["a.txt"] + "Corrected to 4950 kg.\n"}


def test_the_answer_has_the_agreed_shape(run, period):
    answer = json.loads(run("reconcile", period(notes=CORRECTED | {"b.txt": None}), "--format", "answer").stdout)
    assert answer["statement_id"] == "2026-03"
    assert answer["movements_without_note"] == [{"batch_id": "A-1", "ref": "RT-21"}]
    assert answer["batches"] == [
        {
            "batch_id": "A-1",
            "provided_kg": 4950,
            "returned_kg": 0,
            "output_kg": 4400,
            "balance_kg": 120,
            "verdict": "UNSUPPORTED",
            "cites": [{"ref": "DN-11", "line": "Corrected to 4950 kg."}],
        }
    ]


def test_the_table_puts_findings_first_with_figures_and_place(run, period):
    text = run("reconcile", period(notes=CORRECTED)).stdout
    assert "booked at 5,000 kg, noted 4,950 kg, difference -50 kg" in text
    assert text.index("a.txt:4  > Corrected to 4950 kg.") < text.index("Provided")
    assert text.splitlines()[-1].startswith("1 statement, 1 batch: 0 within terms, 1 not")


def test_the_full_result_keeps_every_line_that_was_used(run, period):
    result = json.loads(run("reconcile", period(notes=CORRECTED), "--format", "json").stdout)
    movement = result["statements"][0]["batches"][0]["movements"][0]
    assert result["format_version"] == 1
    assert [(step["line"], step["rule"]) for step in movement["working"]] == [(3, "C-1"), (4, "C-2")]


def test_users_text_stays_text(run, period):
    name = "=SUM(1)\x1b[2J"
    folder = period(statement=STATEMENT.replace("A-1", name), movements=MOVEMENTS.replace("A-1", name), notes=CORRECTED)
    (row,) = csv.DictReader(io.StringIO(run("reconcile", folder, "--format", "csv").stdout))
    assert (row["batch_id"], row["balance"]) == (f"'{name}", "-50")
    assert "\x1b" not in run("reconcile", folder).stdout


@pytest.mark.parametrize(
    ("notes", "code"),
    [
        ({}, 0),
        (CORRECTED, 1),
        ({"a.txt": "DN-11"}, 1),
        ({"d.txt": "Despatch note DN-12\nNet 9 kg"}, 1),
        ({"d": b"%PDF-1.4"}, 1),
    ],
)
def test_only_strict_fails_on_a_finding(run, period, notes, code):
    folder = period(notes=notes)
    assert (run("reconcile", folder).exit_code, run("reconcile", folder, "--strict").exit_code) == (0, code)


@pytest.mark.parametrize("arguments", [[], ["x", "--notes", "y"], ["--statement", "x"], ["x", "--format", "pdf"]])
def test_wrong_usage_exits_2(run, arguments):
    assert run("reconcile", *arguments).exit_code == 2


def test_a_refused_statement_exits_3_and_the_others_are_reported(run, tmp_path):
    write_packets(tmp_path, A=packet_text("A").replace("4800", "48x0"), B=packet_text("B"))
    done = run("reconcile", tmp_path, "--format", "answer", "--strict")
    assert (done.exit_code, json.loads(done.stdout)["statement_id"]) == (3, "B")
    assert 'A.txt, line 11: consumed is "48x0"' in done.stderr


@pytest.mark.parametrize("fault", ["total", "balance", "line"])
def test_a_result_that_fails_the_gate_exits_4_and_writes_nothing(run, period, monkeypatch, fault):
    folder = period()
    (statement,) = tollcheck.reconcile(folder).statements
    batch = statement.batches[0]
    first, *rest = batch.movements
    changes = {
        "total": {"output": 1},
        "balance": {"balance": 1},
        "line": {"movements": (replace(first, line=replace(first.line, text="5000 kg")), *rest)},
    }
    tampered = replace(statement, batches=(replace(batch, **changes[fault]),))
    monkeypatch.setattr("tollcheck.months.account.Account.close", lambda _: [tampered])
    done = run("reconcile", folder)
    assert (done.exit_code, done.stdout) == (4, "")


def test_separate_files_give_the_same_as_their_folder(run, period):
    folder = period(notes=CORRECTED)
    names = {"statement": "statement.csv", "movements": "movements.csv", "notes": "notes", "contract": "contract.json"}
    options = [part for option, name in names.items() for part in (f"--{option}", folder / name)]
    assert run("reconcile", *options).stdout == run("reconcile", folder).stdout != ""


def test_explain_says_what_was_done_with_each_line(run, period):
    folder = period(notes={"a.txt": CORRECTED["a.txt"] + "Pallets 80 kg\n"})
    text = run("explain", folder, "dn-11").stdout
    assert re.search(r"Corrected to 4950 kg\.\n +\^ used: corrects the quantity \(C-2\)", text)
    assert re.search(r"Pallets 80 kg\n +\^ set aside: 80 is packaging \(C-4\)", text)
    assert run("explain", folder, "DN-99").exit_code == 2


def test_the_demo_shows_each_kind_of_finding(run, tmp_path):
    answer = json.loads(run("demo", "--format", "answer", "--copy-to", tmp_path / "2026-03").stdout)
    assert {batch["verdict"] for batch in answer["batches"]} == {*tollcheck.Verdict, None}
    assert all(answer[key] for key in ("movements_without_note", "movements_held", "notes_not_booked"))
    assert json.loads(run("reconcile", tmp_path / "2026-03", "--format", "answer").stdout) == answer


def test_init_lays_out_a_folder_that_works_once_filled_and_overwrites_nothing(run, tmp_path):
    folder = tmp_path / "new"
    assert run("init", folder).exit_code == 0
    contract = folder / "contract.toml"
    contract.write_text(contract.read_text().replace('# "B-100"', '"A-1"'))
    for name, text in {
        "statement.csv": STATEMENT,
        "movements.csv": MOVEMENTS,
        "notes/all": "\n".join(NOTES.values()),
    }.items():
        (folder / name).write_text(text)
    assert run("init", folder).exit_code == 3
    assert run("reconcile", folder, "--strict").exit_code == 0


def test_progress_shows_only_on_a_long_run(capsys):
    now = [0]
    progress = Progress("statements", lambda: now[0])
    for now[0], done in [(1, 1), (3, 2), (4, 3), (4, 4)]:
        progress(done, 4)
    assert capsys.readouterr().err == "2 of 4 statements\n4 of 4 statements\n"


def test_the_manual_names_every_command_option_and_public_name():
    manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    options = [
        name for command in main.commands.values() for each in command.params for name in each.opts if "--" in name
    ]
    names = [*(f"tollcheck {name}" for name in main.commands), *options, *(f"`{name}" for name in tollcheck.__all__)]
    assert [name for name in names if name not in manual] == []
    assert all(getattr(tollcheck, name) for name in tollcheck.__all__)


@pytest.mark.parametrize(
    ("extra", "arguments"), [("board", ["demo", "--serve"]), ("cluster", ["reconcile", "x", "--cluster", "unused"])]
)
def test_a_missing_extra_is_named_and_exits_with_3(run, monkeypatch, extra, arguments):
    monkeypatch.setattr("tollcheck.cli.board.find_spec", lambda _: None)
    monkeypatch.setattr("importlib.util.find_spec", lambda _: None)
    done = run(*arguments)
    assert (done.exit_code, f'pip install ".[{extra}]"' in done.stderr) == (3, True)
