"""Quick seeded runs of the fuzzers and of the damages, and what longer runs have found."""

import damages
import fuzzing
import pytest
from conftest import MOVEMENTS, packet_text, write_packets
from damage_judge import within_terms
from hypothesis import given
from hypothesis import strategies as st

from tollcheck import Verdict
from tollcheck.core.dates import period_in
from tollcheck.core.quantities import values_of

MAIL = "MIME-Version: 1.0\nSubject: weights\n"


@pytest.mark.parametrize("parser", fuzzing.PARSERS, ids=lambda parser: parser.__name__)
def test_a_mutated_file_gives_a_result_or_a_refusal(parser):
    results = [fuzzing.fuzz(parser, seed) for seed in range(40)]
    assert all(len(each.statements) + len(each.refused) == 1 for each in results)
    assert any(each.statements for each in results)


@given(st.text("0123456789,.' ²٣\xa0", max_size=12))
def test_a_figure_keeps_its_digits(written):
    for value in values_of(written).values():
        assert f"{value:f}".replace(".", "").lstrip("0") == "".join(filter(str.isdigit, written)).lstrip("0")


@given(st.lists(st.sampled_from(["0", "29", "31", "12", "2026", "-", "/", ".", " ", " to ", "Feb", "dec", "٣"])))
def test_a_period_runs_forward(parts):
    period = period_in("".join(parts))
    assert period is None or period.first < period.last


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{MAIL}Date: Mon, 9 Mar 2026 10:00:{'9' * 24} +0100\n\nHello", "the mail is damaged"),
        ("<html><![x y]><![ ]>", "the HTML is damaged"),
        (f"<html>&#{'9' * 5000};", "the HTML is damaged"),
        ("<html>" + "<a " * 50_000, "the HTML is damaged"),
    ],
    ids=["date", "declaration", "character", "open tags"],
)
def test_a_file_that_trips_a_library_is_not_read(period, text, cause):
    (statement,) = fuzzing.check(period(notes={"more": text})).statements
    assert cause in statement.files_unread[0].cause


def test_half_a_character_in_a_mail_is_shown_as_unknown(period):
    mail = f"{MAIL}Content-Type: text/plain; charset=utf-7\n\nDN-11 should +2AA- read 4000 kg\n"
    (statement,) = fuzzing.check(period(notes={"more": mail})).statements
    assert any(
        "should \N{REPLACEMENT CHARACTER} read" in each.text for each in statement.batches[0].movements[0].note.lines
    )


def test_half_a_character_in_a_contract_is_refused(period):
    (error,) = fuzzing.check(period(processor="\ud800")).refused
    assert "half of a character" in error.cause


def test_a_pin_for_inward_rows_of_exports_leaves_the_detail_alone(period):
    (statement,) = fuzzing.check(period(files={"*": {"kinds": {"inward": "return"}}})).statements
    assert statement.batches[0].verdict is Verdict.WITHIN_TERMS


def test_an_export_below_nought_is_held_beside_a_remark_on_paper(period):
    export = (
        "Material;Movement type;Material Document;Posting Date;Quantity;Unit;Reference;Batch\n"
        "CB-10;541;4901;02.03.2026;5.000-;KG;DN-11;A-1\nFG-2;101;4903;04.03.gross20264.400,0;KG;GR-31;A-1\n"
        "FG-2;102;4904;05.03.2026;40-;KG;GR-31;A-1\n"
    )
    (statement,) = fuzzing.check(period(notes={"c.txt": None, "list.csv": export})).statements
    assert statement.batches[0].movements[2].held


def test_a_row_of_noughts_is_empty_even_after_a_row_that_looks_like_it(period):
    statement = "Batch,Provided,Consumed,Returned,Loss,Output\n7,1,1,1,1,1\n0,0,0,0,0,0\n"
    (result,) = fuzzing.check(period(statement=statement, movements=MOVEMENTS.replace("A-1", "7"))).statements
    assert [batch.batch_id for batch in result.batches] == ["7"]


def test_a_packet_that_is_over_a_limit_in_an_inner_folder_is_not_passed_over(tmp_path):
    write_packets(tmp_path / "inner", **{"P-1": packet_text(prose="x" * 30_000)})
    (error,) = fuzzing.check(tmp_path).refused
    assert "over the limit" in error.cause


def test_seeded_damages_bring_no_fault():
    found = damages.run(range(200))
    assert not [each for each in found if each[1].startswith("FAULT")]
    assert {"packet refused", "batch with a finding: not within terms"} <= {outcome for _, outcome in found}


def test_the_judge_agrees_with_the_key_on_sound_packets():
    for sound in damages.sound_packets():
        for batch_id, key in sound.key.items():
            right = key["provided_kg"], key["returned_kg"], key["output_kg"]
            expected = right if key["verdict"] == damages.WITHIN_TERMS else None
            assert within_terms(sound.text, batch_id, sound.contract) == expected


def test_a_false_within_terms_would_be_a_fault(tmp_path, monkeypatch):
    sound = next(
        each for each in damages.sound_packets() if any(key["verdict"] == "UNRECONCILED" for key in each.key.values())
    )
    render = damages.render
    monkeypatch.setattr(damages, "render", lambda *given: render(*given).replace("UNRECONCILED", "WITHIN-TERMS"))
    assert "FAULT: batch with a finding: within terms" in damages.outcomes(sound, sound.text, tmp_path)


@pytest.mark.parametrize(
    "command",
    [
        "inspect BAD",
        "find sacks --path route --in BAD",
        "eval inject BAD",
        "grade batches BAD --log log --out BAD",
        "ledger verify BAD",
        "reconcile . --db BAD",
    ],
)
@pytest.mark.parametrize("name", ["loop", "n" * 300], ids=["a loop of links", "too long"])
def test_a_path_that_cannot_be_looked_at_is_refused(run, no_settings, tmp_path, command, name):
    (tmp_path / "loop").symlink_to("loop")
    done = run(*command.replace("BAD", name).split())
    assert done.exit_code == 3 and name in done.stderr


TOO_DEEP = '{"format_version": 1, "more": ' + "[" * 100_000


@pytest.mark.parametrize(
    ("command", "name", "text", "cause"),
    [
        ("eval compare .", "run.json", TOO_DEEP, "no usable run.json"),
        ("grade draw record --log log --seed 1", "log", TOO_DEEP, "log"),
        ("ledger verify .", "release.json", '{"control": [], "redo_cost_usd": NaN, "sha256": {}}', "redo_cost_usd"),
    ],
    ids=["run", "log", "release"],
)
def test_a_damaged_record_is_refused(run, no_settings, tmp_path, command, name, text, cause):
    (tmp_path / name).write_text(text)
    done = run(*command.split())
    assert done.exit_code == 3 and cause in done.stderr
