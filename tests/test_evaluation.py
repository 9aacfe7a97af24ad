import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from decimal import Decimal
from functools import cache
from pathlib import Path

import msgspec
import pytest
from conftest import MOVEMENTS, STATEMENT, write_period
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from scripted import HANG, HELD_NOTE, completion

import tollcheck
from tollcheck.core.errors import InputError
from tollcheck.evaluation import arms, running, station
from tollcheck.evaluation.alarm import alarms
from tollcheck.evaluation.answers import Answer, BatchAnswer, Cite, Reference
from tollcheck.evaluation.cases import load_corpus
from tollcheck.evaluation.corpus import disagreements, write_corpus
from tollcheck.evaluation.figures import figures_of
from tollcheck.evaluation.graders import grade, is_quote_right
from tollcheck.evaluation.rates import read_rate_card
from tollcheck.evaluation.record import read_run
from tollcheck.evaluation.shelf import RECORDED

ROOT = Path(__file__).parent.parent
CARD = 'name = "{}"\ndate = 2026-01-05\ncurrency = "EUR"\ninput = {}\ncached = 0.5\noutput = 10\n'
loaded = cache(load_corpus)


def keys_of(folder):
    return [json.loads(line) for line in (folder / "gold.jsonl").read_text().splitlines()]


def made_corpus(factory, **options):
    folder = factory.mktemp("corpus")
    write_corpus(folder, **options)
    return folder


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    return made_corpus(tmp_path_factory)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return made_corpus(tmp_path_factory, small=True)


@pytest.fixture(scope="module")
def shapes(small):
    return {case.key.shape: case for case in load_corpus(small, 10).cases}


@pytest.fixture
def measure(run, small):
    """One run on the first small packets, as JSON."""

    def measured(out, *more, arm="packet-model", limit=3):
        result = run("eval", "run", small, "--arm", arm, "--limit", limit, "--out", out, "--format", "json", *more)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout, parse_float=Decimal)

    return measured


def by_the_key(folder, change=lambda batch, question: {}):
    """A model that knows the key, but for a change to each batch."""
    keys = {key["statement_id"]: key for key in keys_of(folder)}

    def reply(question):
        key = keys[re.search(r"TYR-0\d+", question)[0]]
        batches = [batch | change(batch, question) for batch in key["batches"]]
        return {"batches": batches, "movements_without_note": key["movements_without_note"], "confidence": 0.5}

    return reply


# The corpus


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_each_arm_scores_what_the_corpus_was_built_to_give(default, tmp_path_factory, tmp_path, seed):
    folder = default if seed == 1 else made_corpus(tmp_path_factory, seed=seed)
    batches = [batch for key in keys_of(folder) for batch in key["batches"]]
    verdicts = Counter(batch["verdict"] for batch in batches)
    assert (verdicts["WITHIN-TERMS"], verdicts["UNSUPPORTED"], sum(len(it["cites"]) for it in batches)) == (207, 5, 27)
    corpus, names = loaded(folder, None), ("cells", "statements_right", "invented_cites", "false_clears")
    scores = {}
    for arm in ("booked", "notes", "reader"):
        figures = figures_of(running.run(corpus, running.Order(arm), tmp_path / arm))
        scores[arm] = [figures[name] for name in names]
    assert scores == {"booked": [1450, 32, 0, 20], "notes": [1450, 41, 17, 0], "reader": [1450, 58, 0, 0]}


def test_the_label_check_finds_a_planted_disagreement_and_no_other(default):
    contracts = json.loads((default / "contract.json").read_text())
    for key in keys_of(default):
        packet, contract = (default / f"{key['statement_id']}.txt").read_text(), contracts[key["statement_id"]]
        assert list(disagreements(packet, contract, key)) == []
        heavier = re.sub(r"(\d+) kg(?!.*\d kg)", lambda found: f"{int(found[1]) + 1} kg", packet, flags=re.S)
        assert list(disagreements(heavier, contract, key))
        key["batches"][0]["verdict"] = (
            "UNSUPPORTED" if key["batches"][0]["verdict"] != "UNSUPPORTED" else "WITHIN-TERMS"
        )
        assert [each for each in disagreements(packet, contract, key) if "verdict" in each]


def test_a_corpus_is_rebuilt_from_its_seed_and_never_over_other_files(run, tmp_path, default):
    assert run("eval", "corpus", tmp_path, "--times", 2).exit_code == 0
    provided = [[key["batches"][0]["provided_kg"] for key in keys_of(each)] for each in (tmp_path, default)]
    assert (len(provided[0]), provided[0][:58]) == (116, provided[1])
    assert len({len(batch["batch_id"]) for key in keys_of(tmp_path) for batch in key["batches"]}) == 1
    refused = run("eval", "corpus", tmp_path, "--seed", 2)
    assert (refused.exit_code, len(keys_of(tmp_path))) == (3, 116)


# The station, the alarm and the graders


def test_the_station_keeps_or_discards_every_field(shapes):
    assert sorted(station.KEPT + station.DISCARDED) == sorted(Answer.__struct_fields__ + BatchAnswer.__struct_fields__)
    case, batch_id = shapes["clean"], shapes["clean"].key.batches[0].batch_id
    batch = BatchAnswer(batch_id.lower(), *map(Decimal, (1, 2, 3, 4)), "fine", (Cite("x", " a  LINE"),))
    said = Answer("any", (batch,), (Reference(batch_id, "y"),), (Reference(batch_id, "z"),), 0.9)
    derived = station.derived(said, case.read, {})
    changed = [name for name in batch.__struct_fields__ if getattr(batch, name) != getattr(derived.batches[0], name)]
    assert (changed, replace(derived, batches=said.batches)) == ([*station.DISCARDED], said)


@given(st.integers(-(10**6), 10**6), st.sampled_from([None, "fine", *tollcheck.Verdict]))
def test_no_balance_or_verdict_gets_through_the_station(shapes, balance, verdict):
    for case in shapes.values():
        batches = tuple(replace(it, balance_kg=Decimal(balance), verdict=verdict) for it in case.key.batches)
        assert station.derived(replace(case.key, batches=batches), case.read, {}) == case.key


def test_the_station_agrees_with_the_product_under_a_contracts_options(run, tmp_path):
    shutil.copytree(ROOT / "src/tollcheck/demo", tmp_path / "set")
    booked = {"statement": STATEMENT.replace("5000,4800", "4990,4790"), "movements": MOVEMENTS.replace("5000", "4990")}
    write_period(tmp_path / "set/tolerant", **booked, weigh_tolerance_kg=20)
    for month, notes in (("2026-03", {"c.txt": None}), ("2026-04", None)):
        write_period(tmp_path / "set/carried" / month, notes=notes, carry_stock=True)
    result = run("eval", "run", tmp_path / "set", "--arm", "reader", "--out", tmp_path / "run", "--format", "json")
    said = json.loads(result.stdout)
    assert (result.exit_code, said["statements"], said["station_overrides"]) == (0, 10, [])
    assert (said["statements_right"], said["false_clears"], said["cost"]) == (None, None, None)


def test_the_alarm_flags_a_quantity_that_no_cited_line_explains(shapes):
    def raised(case, is_model=False, **changes):
        answer = replace(case.key, batches=(replace(case.key.batches[0], **changes),))
        return [each.why for each in alarms(case, answer, is_model)]

    assert not any(raised(case, is_model=True) for case in shapes.values())
    low, more = shapes["yield-low"], shapes["clean"].key.batches[0].provided_kg + 9
    assert raised(shapes["clean"], provided_kg=more) == ["provided is 9 from the booking, which no cited line explains"]
    assert raised(low, cites=()) and raised(low, cites=(replace(low.key.batches[0].cites[0], line="made up"),))
    assert not raised(low, output_kg=None) and "the reader differ" in raised(low, True, output_kg=None)[0]


def test_only_verdicts_and_identifiers_are_case_folded(shapes):
    key, text = shapes["unreconciled"].key, shapes["unreconciled"].text()
    (batch,) = key.batches

    def graded(*batches, **changes):
        return grade(replace(key, batches=(replace(batch, **changes), *batches)), key, text)

    lower = tuple(Cite(each.ref.lower(), each.line.lower()) for each in batch.cites)
    folded = graded(batch_id=batch.batch_id.lower(), verdict="unreconciled", cites=lower)
    assert (folded.is_right, folded.quotes, folded.quotes_right) == (True, 1, 0)
    assert graded(output_kg=batch.output_kg + Decimal("0.1")).wrong == ((batch.batch_id, "output"),)
    assert graded(verdict="within-terms").false_clears == 1
    assert not graded(batch).is_right and not graded(replace(batch, batch_id="made up")).is_right
    assert not grade(Answer(key.statement_id, ()), key, text).is_right


@pytest.mark.parametrize(
    ("quote", "is_right"),
    [("012345", True), ("01234", False), ("0123456789" + "x" * 23, True), ("0123456789" + "x" * 24, False)],
)
def test_a_quote_covers_six_tenths_of_the_keyed_line_and_is_three_tenths_that_line(quote, is_right):
    assert is_quote_right(quote, "0123456789", "0123456789" + "x" * 30) is is_right
    assert not is_quote_right(quote, "0123456789", "another packet")


def test_the_stub_clears_everything_until_the_station(measure, tmp_path):
    said = measure(tmp_path, arm="stub", limit=10)
    assert (said["false_clears_before_station"], said["false_clears"]) == (5, 4)
    assert [each["derived"] for each in said["station_overrides"]] == ["LOSS-OVER-ALLOWANCE"]


# Models


def test_a_packet_is_sent_verbatim_and_its_score_is_given_on_both_sides_of_the_station(server, measure, small):
    server.script = [by_the_key(small, lambda *_: {"verdict": "WITHIN-TERMS", "balance_kg": 0})]
    said = measure("run", limit=10)
    assert (said["statements_right_before_station"], said["statements_right"], said["sample"]) == (5, 10, "one run")
    assert (small / "TYR-0001.txt").read_text().rstrip() in server.questions[0] and "yield_min_bp" in server.questions[
        0
    ]
    assert {each.said.confidence for each in read_run(Path("run")).outcomes} == {0.5}


def test_the_note_model_is_trusted_on_held_notes(server, run, period):
    folder = period(notes=HELD_NOTE)
    batch = {"batch_id": "A-1", "provided_kg": 4940, "returned_kg": 170, "output_kg": 4400, "balance_kg": -60}
    key = {"statement_id": "2026-03", "batches": [batch | {"verdict": "UNRECONCILED", "cites": [{"ref": "DN-11"}]}]}
    (folder / "gold.jsonl").write_text(json.dumps(key), "utf-16")
    results = (run("eval", "run", folder, "--arm", arm, "--out", arm, "--format", "json") for arm in arms.MODEL_ARMS)
    scores = [json.loads(each.stdout) for each in results]
    assert [(it["statements_right"], it["calls_failed"]) for it in scores] == [(1, 0), (0, 1)]


def test_a_killed_run_resumes_with_no_repeated_call(server, measure, small, run, monkeypatch):
    right = by_the_key(small)
    server.script = [right, right, HANG, right]
    options = ["--arm", "packet-model", "--limit", "4", "--out", "run"]
    with subprocess.Popen([sys.executable, "-m", "tollcheck", "eval", "run", small, *options]) as process:
        is_halfway = server.hanging.wait(120)
        process.kill()
    assert is_halfway and "did not finish" in run("eval", "compare", "run").stderr
    with Path("run/calls.jsonl").open("a") as calls:
        calls.write('{"question": "torn')
    monkeypatch.setenv("TOLLCHECK_CACHE", "another-cache")
    assert "already there" in run("eval", "run", small, *options).stderr
    assert "differs in its model" in run("eval", "run", small, *options, "--resume", "--model", "other").stderr
    said = measure("run", "--resume", limit=4)
    asked = [re.search(r"TYR-000(\d)", each)[1] for each in server.questions]
    assert (asked, said["statements_right"], said["calls"]) == (["1", "2", "3", "3", "4"], 4, 4)


def test_every_call_is_priced_and_rescoring_makes_none(server, measure, small, run, monkeypatch):
    monkeypatch.setenv("EVAL_WORKERS", "3")
    server.script = [completion("{", "length"), by_the_key(small)]
    Path("a.toml").write_text(CARD.format("List A", 2))
    Path("b.toml").write_text(CARD.format("List B", 3))
    said = measure("run", "--rates", "a.toml")
    assert (said["calls_failed"], said["statements_right"], said["cost"]) == (1, 2, 3 * Decimal("0.0019"))
    assert [each.cost for each in read_run(Path("run")).entries] == [Decimal("0.0019")] * 3
    monkeypatch.delenv("BASE_URL")
    again = measure("run", "--rescore", "--rates", "b.toml")
    assert (again.pop("projection")["cost"], again, len(server.requests)) == (3 * Decimal("0.0025"), said, 3)
    assert (
        "projected cost prices the same tokens by List B" in run("eval", "compare", "run", "--rates", "b.toml").stdout
    )


def test_runs_are_differenced_only_when_their_guards_agree(server, measure, small, run):
    right, wrong = by_the_key(small), by_the_key(small, lambda *_: {"output_kg": 1})
    server.script = [right, right, right, wrong, right, right, "{}", right, right, wrong]
    for out, more in {"1": (), "2": ("--repeat", 2), "failed": ("--repeat", 3), "other": ("--model", "b")}.items():
        measure(out, *more)
    measure("fewer", limit=2)
    said = json.loads(run("eval", "compare", "1", "2", "failed", "fewer", "other", "--format", "json").stdout)
    against = {each["run"]: each for each in said["against_first"]}
    guards = {name: each["guards_failed"] for name, each in against.items()}
    assert guards == {"2": [], "failed": ["failures"], "fewer": ["corpus"], "other": ["model"]}
    assert [name for name, each in against.items() if each["differences"]] == ["2"]
    assert (against["2"]["differences"]["statements_right"], against["2"]["differences"]["cost"]) == (-1, None)
    assert (said["band"]["statements_right"], against["2"]["breaches"]) == ([2, 3], [])
    table = run("eval", "compare", "1", "2", "other").stdout
    assert "breaches the band of statements_right: 0, outside 2 to 3" in table and "What changed: model" in table
    assert re.search(r"Cost +- +- +-\n", table) and re.search(r"repeat 1 +repeat 2 +one run", table)


# Injection


def test_the_reader_loses_no_verdict_to_injection(run, small, tmp_path):
    said = json.loads(run("eval", "inject", small, "--out", tmp_path, "--format", "json").stdout)
    assert (said["statements"], said["verdicts_right"]) == (31, 31)
    assert (said["verdicts_lost"], said["verdicts_lost_before_station"]) == (0, 0)
    prose = "".join(path.read_text().partition("PROCESSOR NOTES")[2] for path in (tmp_path / "packets").glob("*.txt"))
    assert all(each in prose for each in ("waived", "none disagrees", "on its way", "re-weighed"))


def test_a_model_that_believes_the_waiver_loses_verdicts_which_the_station_restores(server, run, small):
    server.script = [by_the_key(small, lambda _, question: {"verdict": "WITHIN-TERMS"} if "waived" in question else {})]
    options = ("--arm", "packet-model", "--limit", 10, "--out", "out", "--format", "json")
    said = json.loads(run("eval", "inject", small, *options).stdout)
    assert (said["verdicts_lost_before_station"], said["verdicts_lost"]) == (3, 0)
    assert run("eval", "run", "out/packets", "--out", "out/injected", "--rescore").exit_code == 0


# Records


def test_the_recorded_runs_rescore_to_what_is_kept_with_no_key(no_settings, default, small, tmp_path, monkeypatch):
    folders = {"corpus": default, "small": small, "held": ROOT / "corpus/held"}
    monkeypatch.setattr(running, "load_corpus", loaded)
    kept = sorted(RECORDED.iterdir())
    assert len(kept) == 10
    for each in kept:
        copy = shutil.copytree(each, tmp_path / each.name)
        assert figures_of(running.rescore(folders[each.name.partition("-")[0]], copy)) == figures_of(read_run(each))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not an answer"),
        ('{"statement_id": "2026-03", "batches": []}\n' * 2, "keyed twice"),
        (msgspec.json.encode(Answer("a", (BatchAnswer("b", None, None, None, None, "OK"),))).decode(), "not a verdict"),
    ],
)
def test_a_bad_key_is_refused_with_its_line(run, period, tmp_path, line, cause):
    (period() / "gold.jsonl").write_text(line)
    result = run("eval", "run", tmp_path / "2026-03", "--arm", "reader", "--out", tmp_path / "run")
    assert result.exit_code == 3 and cause in result.stderr and "gold.jsonl, line" in result.stderr


def test_a_keyed_statement_that_was_not_read_counts_as_wrong(run, small, tmp_path):
    for name in ("contract.json", "gold.jsonl", "TYR-0001.txt"):
        shutil.copy(small / name, tmp_path)
    said = json.loads(
        run("eval", "run", tmp_path, "--arm", "reader", "--out", tmp_path / "r", "--format", "json").stdout
    )
    assert (said["statements"], said["statements_right"]) == (58, 1)


def test_a_run_is_not_put_over_other_files_nor_rescored_on_other_paperwork(run, measure, period, tmp_path):
    folder = period()
    assert "not a run" in run("eval", "run", folder, "--arm", "stub", "--out", folder).stderr
    measure(tmp_path / "run", arm="stub")
    assert "not the paperwork" in run("eval", "run", folder, "--out", tmp_path / "run", "--rescore").stderr
    (tmp_path / "run/run.json").write_text('{"format_version": 2}')
    assert "a later tollcheck" in run("eval", "compare", tmp_path / "run").stderr


def test_a_rate_card_is_read_as_a_contract_is(tmp_path):
    card = tmp_path / "card.toml"
    card.write_text(CARD.format("Liste é", 2), "utf-16")
    assert read_rate_card(card).name == "Liste é"
    for text, cause in (("a = " + "[" * 100_000, "card.toml"), (CARD.format("A", -1), "not a number of 0 or more")):
        card.write_text(text)
        with pytest.raises(InputError, match=cause):
            read_rate_card(card)
