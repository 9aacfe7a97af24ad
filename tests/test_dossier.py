import json
import subprocess
import sys
from threading import Event

import pytest
from boards import Board, words
from conftest import write_period
from dossiers import ABOUT, NEWS, claim, copying, model, serving, write_dossier, write_sources
from paper import text_pdf

from tollcheck.dossier.detector import Detector
from tollcheck.dossier.shelf import place_of

DENIED = claim("Handles PVC.", "We don't handle PVC - ever")


@pytest.fixture
def bundle(tmp_path, run):
    assert run("dossier", "freeze", write_sources(tmp_path), "--out", tmp_path / "bundle").exit_code == 0
    return tmp_path / "bundle"


@pytest.fixture
def results(run, bundle):
    def results(dossier):
        checked = run("dossier", "check", dossier, "--bundle", bundle, "--format", "json")
        printed = json.loads(checked.stdout)
        assert checked.exit_code == printed["gate_blocks_publish"]
        return [each["result"] for each in printed["claims"]]

    return results


@pytest.fixture
def publish(run, bundle, tmp_path):
    def publish(dossier, name="page.html"):
        code = run("dossier", "publish", dossier, "--bundle", bundle, "--out", tmp_path / name).exit_code
        assert (tmp_path / name).exists() == (code == 0)
        return (tmp_path / name).read_text("utf-8") if code == 0 else code

    return publish


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text("utf-8"))


def test_a_claim_gets_the_first_result_that_applies(tmp_path, results):
    wrong = "Runs 9 presses and integrates with Oracle."
    expected = [
        ("H4", claim(wrong, citations=[])),
        ("banned", claim(wrong, url="https://uk.listings.example/fernlea")),
        ("H2", claim(wrong, url="https://press.example/story?id=8")),
        ("H1", claim(wrong, "we run 3 presses")),
        ("H1", claim(wrong, url=NEWS, tag="ESTIMATED")),
        ("H6", claim(wrong)),
        ("H6", claim(integrations=["SAP", "Oracle"])),
        ("H5", claim("Makes 1200 tonnes on 9 presses.", "1,200 tonnes", tag="MEASURED")),
        ("H5", claim("Runs 9 presses.", None)),
        ("H7", claim("Makes 1200 tonnes.", "1,200 tonnes", tag="MEASURED")),
        ("H3", DENIED | {"tag": "THIRD-PARTY"}),
        ("unresolved", DENIED),
        ("unresolved", claim(citations=[ABOUT])),
        ("unresolved", claim(tag="RUMOUR")),
        ("ok", claim(url="http://WWW.Fernlea.example/about/?utm_medium=x#top", tag="[vendor claimed]")),
        ("ok", claim("Has 14 silos.", "Silos 14", integrations="SAP ERP")),
        ("ok", claim("Passed an audit in 2024.", "March 2024 and found it", NEWS, tag="THIRD-PARTY")),
        ("ok", {"tag": "ESTIMATED", "text": "Probably 60 staff."}),
        ("ok", {"tag": "UNKNOWN", "text": "No source says whether it integrates with Oracle.", "citations": None}),
    ]
    assert results(write_dossier(tmp_path, *(each for _, each in expected))) == [each for each, _ in expected]


def test_the_page_shows_tags_and_receipts_in_context_and_text_stays_text(tmp_path, publish):
    dossier = write_dossier(tmp_path, claim(), claim("Says to use <b>.", "Use <b> & *stars*", section="<script>"))
    html, markdown = publish(dossier), publish(dossier, "page.md")
    assert "VENDOR-CLAIMED</span> Runs three presses." in html
    assert "<mark>We run 3 presses</mark> that take orders from SAP." in html
    assert "**We run 3 presses** that take orders from SAP." in markdown
    assert r"Use &lt;b&gt; &amp; \*stars\*" in markdown
    assert not any(tag in page for tag in ("<b>", "<script>") for page in (html, markdown))
    assert publish(dossier) == html


def test_no_input_is_written_over(tmp_path, run, bundle):
    dossier = write_dossier(tmp_path, claim())
    for out in (dossier, bundle / "page.html"):
        assert run("dossier", "publish", dossier, "--bundle", bundle, "--out", out).exit_code == 3
    assert run("dossier", "freeze", tmp_path / "SOURCES.toml", "--out", bundle).exit_code == 3
    assert run("dossier", "check", dossier, "--bundle", bundle).exit_code == 0


def test_the_gate_fails_closed(tmp_path, publish, monkeypatch, run, bundle):
    assert publish(write_dossier(tmp_path)) == 4
    assert publish(write_dossier(tmp_path, claim(), claim("Runs 9 presses."))) == 4
    assert publish(write_dossier(tmp_path, claim(), vendor="Another Firm")) == 4
    monkeypatch.setattr(Detector, "judge", lambda *_: 1 / 0)
    assert publish(dossier := write_dossier(tmp_path, claim())) == 4
    assert run("dossier", "clear", dossier, "c1", "--bundle", bundle, "--by", "A", "--why", "B").exit_code == 4


def test_any_change_to_the_bundle_is_refused(tmp_path, publish, run, bundle):
    dossier = write_dossier(tmp_path, claim())
    for path in [each for each in bundle.rglob("*") if each.is_file()]:
        data = path.read_bytes()
        path.write_bytes(data + b" ")
        assert publish(dossier) == run("dossier", "check", dossier, "--bundle", bundle).exit_code == 4
        path.unlink()
        assert publish(dossier) == 4
        path.write_bytes(data)
    (bundle / "sources/003.txt").write_text("More.")
    assert publish(dossier) == 4


def test_fix_mends_only_mistags(tmp_path, run, bundle, results):
    dossier = write_dossier(tmp_path, claim(tag="MEASURED", note=[1]), claim("Runs 9 presses.", tag="MEASURED"), by="x")
    expected = json.loads(dossier.read_text())
    expected["claims"][0]["tag"] = "VENDOR-CLAIMED"
    run("dossier", "fix", dossier, "--bundle", bundle, "--out", tmp_path / "fixed.json")
    assert json.loads((tmp_path / "fixed.json").read_text()) == expected
    assert (results(dossier), results(tmp_path / "fixed.json")) == (["H3", "H5"], ["ok", "H5"])


def test_a_person_clears_an_unresolved_claim_until_it_changes(tmp_path, run, bundle, results, publish):
    def clear(claim_id):
        said = ("--by", "Ines", "--why", "rang them")
        return run("dossier", "clear", dossier, claim_id, "--bundle", bundle, *said, "--out", dossier).exit_code

    dossier = write_dossier(tmp_path, DENIED, claim("Runs 9 presses."))
    assert (clear("c2"), clear("c3"), clear("c1"), results(dossier)) == (4, 3, 0, ["ok", "H5"])
    cleared = json.loads(dossier.read_text())["clearances"]
    assert "Ines cleared it" in publish(write_dossier(tmp_path, DENIED, clearances=cleared))
    assert results(write_dossier(tmp_path, DENIED | {"text": "Handles all PVC."}, clearances=cleared)) == ["unresolved"]


@pytest.mark.parametrize("text", ["", "{", "[]", '{"claims": [3]}', '{"claims": [], "claims": [{}]}', "[" * 5000])
def test_a_file_that_is_no_dossier_is_named(tmp_path, run, bundle, text):
    (tmp_path / "bad.json").write_text(text)
    refused = run("dossier", "check", tmp_path / "bad.json", "--bundle", bundle)
    assert (refused.exit_code, "bad.json" in refused.stderr) == (3, True)


def test_a_source_that_fails_is_listed_and_not_frozen(tmp_path, run):
    release = Event()

    def site(request):
        release.wait(30 * (request.path == "/slow"))
        return {
            "/pdf": (200, {}, text_pdf(["We run 4 mills."])),
            "/moved": (302, {"Location": "/pdf"}, b""),
            "/big": (200, {}, b"word " * 5000),
            "/cut": (200, {"Content-Length": "99"}, b"We run"),
        }.get(request.path, (404, {}, b""))

    def frozen(*paths, timeout=30):
        listing = write_sources(tmp_path, "".join(f'[[source]]\nurl = "{each}"\n' for each in paths))
        out = tmp_path / str(timeout)
        assert run("dossier", "freeze", listing, "--out", out, "--timeout", timeout, "--max-bytes", 9999).exit_code == 0
        return manifest(out)

    with serving(site) as url:
        local = (tmp_path / "story.txt").as_uri()
        found = frozen(*(f"{url}/{path}" for path in ("moved", "big", "cut", "gone")), local)
        slow = frozen(f"{url}/slow", timeout=0.1)
        release.set()
    assert [each["tier"] for each in found["sources"]] == ["VENDOR-CLAIMED", "THIRD-PARTY", "THIRD-PARTY"]
    assert (tmp_path / "30" / found["sources"][2]["text_file"]).read_text().strip() == "We run 4 mills."
    reasons = ["over 9,999 bytes", "cut short", "answered 404", "only http", "within 0.1 s"]
    assert all(why in each["why"] for why, each in zip(reasons, found["failed"] + slow["failed"], strict=True))


def test_history_is_frozen_as_measured_and_quoted_with_no_model(tmp_path, run):
    period = write_period(tmp_path / "2026-03", notes={"b.txt": None}, processor="Fernlea Pressing Works")
    run("dossier", "freeze", write_sources(tmp_path), "--history", period, "--out", tmp_path / "b")
    run("dossier", "build", tmp_path / "b", "--out", tmp_path / "d.json")
    said = {
        each["section"]: (each["tag"], each["text"]) for each in json.loads((tmp_path / "d.json").read_text())["claims"]
    }
    band = "In period 2026-03, the yield was 91.66 % against an agreed band of 90.00 % to 95.00 %."
    assert said["Measured yield"] == ("MEASURED", band)
    assert "0 of 2 bookings" in said["Measured bookings"][1]
    assert "1 missing note" in said["Missing notes"][1]
    assert said["Capacity"] == ("VENDOR-CLAIMED", "Capacity is about 1,200 tonnes a year.")
    assert said["Finances"][0] == "UNKNOWN"
    assert run("dossier", "check", tmp_path / "d.json", "--bundle", tmp_path / "b").exit_code == 0


def test_a_field_scores_by_its_best_grounded_claim_that_affirms_what_is_wanted(tmp_path, run, bundle):
    fields = {"Capacity": (6, []), "Materials": (2, ["PVC"]), "Audit": (2, ["compliant"])}
    form = '[[field]]\nsection = "{}"\nquestion = "?"\nwords = ["x"]\nweight = {}\nwants = {}\n'
    (tmp_path / "rubric.toml").write_text("".join(form.format(name, *rest) for name, rest in fields.items()))
    audit = claim("Was found compliant.", "found it compliant", NEWS, tag="THIRD-PARTY", section="Audit")
    refusal = DENIED | {"text": "Does not handle PVC.", "section": "Materials"}
    dossier = write_dossier(tmp_path, claim(), claim(tag="MEASURED"), refusal, audit)
    checked = run(
        "dossier", "check", dossier, "--bundle", bundle, "--rubric", tmp_path / "rubric.toml", "--format", "json"
    )
    assert json.loads(checked.stdout)["score"] == {
        "headline": 50,
        "sections": {"Capacity": 30, "Materials": 0, "Audit": 20},
    }


@pytest.fixture
def build(tmp_path, run, bundle):
    def build(reply, config):
        (tmp_path / "rates.toml").write_text('name = "t"\ndate = 2026-01-01\ncurrency = "USD"\ninput = 1\noutput = 4')
        (tmp_path / "rubric.toml").write_text('[[field]]\nsection = "Plant"\nquestion = "?"\nwords = ["presses"]')
        with model(reply) as url:
            form = '[models.{0}]\nmodel = "{0}-{1}"\nbase_url = "{2}"\nrates = "rates.toml"\n'
            models = "".join(form.format(name, tmp_path.name, url) for name in ("weak", "strong"))
            configs = f'[configs.strong]\nstep_02 = "strong"\n[configs.it]\n{config}'
            (tmp_path / "plan.toml").write_text(f'{models}{configs}\n[rubrics]\npressing = "rubric.toml"')
            out = tmp_path / "built.json"
            code = run(
                "dossier", "build", bundle, "--plan", tmp_path / "plan.toml", "--config", "it", "--out", out
            ).exit_code
        return json.loads(out.read_text()) if out.exists() else code

    return build


def test_the_fix_loop_gives_a_stronger_model_the_reasons_and_records_its_cost(build, tmp_path, results):
    def reply(name, question):
        is_told = name.startswith("strong") and "“9”" in question["rejected"]["fault"]
        return copying(question, text=f"Runs {3 if is_told else 9} presses.")

    built = build(reply, 'step_02 = "weak"\nredo = "strong"\nredos = 3')
    assert [(each["cost_usd"], len(each["blocked_by"])) for each in built["attempts"]] == [(0.002, 1), (0.002, 0)]
    assert results(tmp_path / "built.json") == ["ok"]


def test_the_fix_loop_is_bounded(build):
    built = build(
        lambda _, asked: copying(asked, text="Runs 9 presses."), 'step_02 = "weak"\nredo = "strong"\nredos = 2'
    )
    assert [bool(each["blocked_by"]) for each in built["attempts"]] == [True] * 3


@pytest.mark.parametrize(
    ("presses", "action", "expected"),
    [(9, "keep", ["H5"]), (9, "retag", ["H5"]), (9, "drop", []), (3, "doubt", ["unresolved"]), (3, "retag", ["ok"])],
)
def test_review_cannot_overrule_the_detector(build, tmp_path, results, presses, action, expected):
    def reply(_, asked):
        return (
            {"action": action, "tag": "ESTIMATED"} if "claim" in asked else copying(asked, text=f"{presses} presses.")
        )

    build(reply, 'step_02 = "weak"\nstep_03 = "strong"')
    assert results(tmp_path / "built.json") == expected


def test_a_failed_call_writes_nothing_and_the_screen_stops_the_build(build):
    assert build(lambda *_: "nonsense", 'step_02 = "weak"') == 3
    built = build(lambda *_: {"fits": False}, 'step_01 = "weak"\nstep_02 = "weak"\nredo = "strong"')
    assert (built["claims"], [each["cost_usd"] for each in built["attempts"]]) == ([], [0.002])


def test_the_board_shows_a_dossier_beside_its_trend_while_the_gate_allows(tmp_path, run, bundle):
    board = Board(tmp_path / "b.sqlite", write_period(tmp_path / "2026-03", processor="Fernlea Pressing Works"))
    where = ("--bundle", bundle, "--db", board.db)
    assert run("dossier", "attach", write_dossier(tmp_path, claim("Runs 9 presses.")), *where).exit_code == 4
    assert "Dossier" not in words(board.client.get("/trends"))
    assert run("dossier", "attach", write_dossier(tmp_path, claim()), *where).exit_code == 0
    assert "VENDOR-CLAIMED Runs three presses. We run 3 presses that take" in words(board.client.get("/trends"))
    write_dossier(place_of(board.db, "Fernlea Pressing Works"), claim("Runs 9 presses."))
    page = words(board.client.get("/trends"))
    assert ("Its dossier is withheld" in page, "Runs 9 presses" in page) == (True, False)


def test_publishing_imports_no_extra(tmp_path, bundle):
    arguments = ["dossier", "publish", write_dossier(tmp_path, claim()), "--bundle", bundle, "--out", tmp_path / "p.md"]
    without = "import sys; sys.modules.update(dict.fromkeys(['numpy', 'scipy', 'flask', 'jinja2', 'openai']))"
    subprocess.run([sys.executable, "-c", f"{without}; from tollcheck.cli import main; main()", *arguments], check=True)
    assert (tmp_path / "p.md").exists()


@pytest.mark.parametrize(
    ("vendor", "is_same"),
    [("Fernlea", True), ("Fern Lea Pressing Works Ltd", True), ("Fern", False), ("F", False), ("?", False)],
)
def test_a_dossier_about_another_vendor_is_blocked(run, bundle, tmp_path, vendor, is_same):
    file = tmp_path / "built.json"
    run("dossier", "build", bundle, "--out", file)
    file.write_text(json.dumps(json.loads(file.read_text()) | {"vendor": vendor}))
    done = run("dossier", "check", file, "--bundle", bundle)
    assert (done.exit_code, "the dossier is about" in done.stdout) == ((0, False) if is_same else (1, True))
