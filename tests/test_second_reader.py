import json
import subprocess
import sys
from decimal import Decimal

import pytest
from conftest import packet_text, write_packets
from hypothesis import given
from hypothesis import strategies as st
from scripted import FIRST, HANG, HELD_NOTE, KEY, MODEL, RIGHT, SECOND, completion, reading, refusal

from tollcheck.core.places import Line
from tollcheck.core.records import Measure
from tollcheck.evaluation import packet_prompt
from tollcheck.grounding import figures_on
from tollcheck.rules.procedure import COUNTING, TESTS
from tollcheck.second_reader.checks import Refused, checked
from tollcheck.second_reader.prompt import INSTRUCTIONS, Claim, Reply

DEAD = object()


def answer(run, folder, *more):
    result = run("reconcile", folder, "--format", "answer", "--model", MODEL, *more)
    assert result.exit_code == 0
    return json.loads(result.stdout)


def test_a_proposal_stands_beside_its_hold_and_is_not_counted(server, run, period):
    folder = period(notes=HELD_NOTE)
    said = answer(run, folder)
    assert Decimal(said["movements_held"][0]["proposal"]["quantity"]) == 4940
    assert (said["batches"][0]["provided_kg"], said["batches"][0]["verdict"]) == (None, None)
    assert f"{MODEL} proposes 4,940 kg, which is not counted" in run("reconcile", folder, "--model", MODEL).stdout
    assert len(server.requests) == 1


def test_a_trusted_proposal_counts_and_the_result_says_who_read_it(server, run, period):
    server.script = [reading((SECOND, -60), (FIRST, 5000))]
    folder = period(notes=HELD_NOTE)
    (batch,) = answer(run, folder, "--trust-model")["batches"]
    assert (batch["provided_kg"], batch["verdict"], batch["cites"][0]["line"]) == (4940, "UNRECONCILED", SECOND)
    for format_ in ("table", "answer", "json", "csv"):
        assert MODEL in run("reconcile", folder, "--model", MODEL, "--trust-model", "--format", format_).stdout


def test_trust_does_not_make_up_for_a_missing_sheet(server, run, period):
    server.script = [reading((FIRST, 5000))]
    folder = period(notes={"a.txt": f"Despatch note DN-11\nBatch A-1\n{FIRST}\nContinued on next sheet\n"})
    (held,) = answer(run, folder, "--trust-model")["movements_held"]
    assert "only a person may accept it" in held["proposal"]["why"]


def test_only_the_held_note_is_sent_after_instructions_that_never_vary(server, run, tmp_path):
    texts = {
        name: packet_text(name, booked=4321, remark=f"{SECOND}, {day}", prose="Our scales are never wrong.")
        for name, day in (("P-1", "Monday"), ("P-2", "Friday"))
    }
    run("reconcile", write_packets(tmp_path / "p", **texts, **{"P-3": packet_text("P-3")}), "--model", MODEL)
    assert [each["messages"][0]["content"] for each in server.requests] == [INSTRUCTIONS] * 2
    for question in server.questions:
        assert SECOND in question and not any(each in question for each in ("4321", "never wrong", "RT-21", "4800"))


def test_the_instructions_are_made_of_the_rulebook():
    assert all(each in INSTRUCTIONS and each in packet_prompt.INSTRUCTIONS for each in COUNTING.values())
    assert all(each.wording in packet_prompt.INSTRUCTIONS for each in TESTS)


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        pytest.param(reading((FIRST, 5900)), "figure-not-on-line", id="a changed digit"),
        pytest.param(reading(("Net weight: 5900 kg", 5900)), "line-not-in-note", id="a changed digit in the line too"),
        pytest.param(reading(("Net weight: 4400 kg", 4400)), "line-not-in-note", id="a line from another note"),
        pytest.param(reading(("Corrected to 4940 kg", 4940)), "line-not-in-note", id="a made-up line"),
        pytest.param({"can_tell": False, "figures": []}, "cannot-tell", id="it cannot tell"),
        pytest.param(completion(json.dumps(RIGHT)[:60], "length"), "cut-off", id="a cut-off reply"),
        pytest.param(completion(f"My key is {KEY}"), "malformed", id="the key in a reply"),
        pytest.param(refusal(401, f"Wrong key: {KEY}"), "key-refused", id="the key in an error"),
        pytest.param(refusal(429), "rate-limited", id="a 429"),
        pytest.param(HANG, "timeout", id="a timeout"),
        pytest.param(DEAD, "unreachable", id="a dead server"),
    ],
)
def test_a_failure_leaves_the_note_held_and_is_recorded(server, dead_url, run, period, monkeypatch, reply, result):
    server.script, folder = [reply], period(notes=HELD_NOTE)
    if reply is DEAD:
        monkeypatch.setenv("BASE_URL", dead_url)
    if reply is HANG:
        monkeypatch.setenv("TIMEOUT", "1")
        monkeypatch.setattr("tollcheck.llm.client.ATTEMPTS", 1)
    reconciled = run("reconcile", folder, "--format", "answer", "--model", MODEL, "--trust-model")
    measured = run("eval", "run", folder, "--arm", "note-model", "--out", "run", "--format", "json")

    said = json.loads(reconciled.stdout)
    assert (said["movements_held"][0]["proposal"]["result"], said["batches"][0]["verdict"]) == (result, None)
    assert "no proposal for 1 held note" in reconciled.stderr
    outcome, entry = (json.loads((folder.parent / "run" / f"{it}.jsonl").read_text()) for it in ("outcomes", "calls"))
    assert [(each["result"], each["question"]) for each in outcome["asked"]] == [(result, entry["question"])]
    assert json.loads(measured.stdout)["statements_held"] == 1
    files = [path.read_bytes() for path in folder.parent.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in each for each in (*files, reconciled.output.encode(), measured.output.encode()))


@pytest.mark.parametrize(
    ("text", "claims", "refusal"),
    [
        ("Net 4,544 kg", [("544 kg", 544)], "figure-not-on-line"),
        ("Net 4544 lb", [("Net 4544 lb", 4544)], "figure-not-on-line"),
        ("4544 kg, ticket 80002", [("4544 kg, ticket 80002", 80002)], "figure-not-on-line"),
        ("Net 45?4 kg", [("4 kg", 4)], "figure-not-on-line"),
        ("Net 40 kg", [("Net 40 kg", "NaN")], "figure-not-on-line"),
        ("Net 40 kg", [("Net 40 kg", 40)] * 2, "figure-used-twice"),
        ("Net 40 kg", [("net 40 KG", 40)], "line-not-in-note"),
        ("Net 40 kg", [("", 40)], "line-not-in-note"),
        ("Net 40.5 kg", [("Net 40.5 kg", "40.5")], "fraction"),
        ("Net 40 kg", [], "no-figures"),
    ],
)
def test_a_figure_must_be_whole_on_its_line_in_the_contract_unit(text, claims, refusal):
    reply = Reply(True, tuple(Claim(line, Decimal(figure), "add") for line, figure in claims))
    with pytest.raises(Refused, match=refusal):
        checked(reply, [Line("a.txt", 1, text)], Measure())


@given(st.integers(0, 10**7), st.sampled_from(["Net {} kg", "Net (kg): {}", "{:,}kg, ticket 80002", "9 bags, {} KG."]))
def test_a_line_carries_its_weight_and_no_other_number(weight, wording):
    assert list(figures_on(wording.format(weight), Measure())) == [weight]


def test_the_model_flags_go_together(no_settings, run, period):
    folder = period()
    assert run("reconcile", folder, "--trust-model").exit_code == 2
    assert "no default one" in run("reconcile", folder, "--model", MODEL).stderr


WATCHED = """
import os, sys

def watch(event, _):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        os._exit(77)

sys.addaudithook(watch)
from tollcheck.cli import main
main()
"""


def test_the_default_run_opens_no_connection_even_with_a_model_in_the_settings(server, period):
    folder = period(notes=HELD_NOTE | {"b.txt": None})

    def exit_code(*more):
        command = [sys.executable, "-c", WATCHED, "reconcile", folder, *more]
        return subprocess.run(command, capture_output=True).returncode

    assert (exit_code(), exit_code("--model", MODEL), server.requests) == (0, 77, [])
