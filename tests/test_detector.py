from collections import Counter

import pytest
from claims import CORPUS, bundle_of, judged_file, judged_plants
from hypothesis import given
from hypothesis import strategies as st

from tollcheck.dossier.claims import Citation, Claim
from tollcheck.dossier.detector import Detector
from tollcheck.dossier.urls import canonical, is_within

URL = "https://press.example/a"


def result(source, text, receipt=None):
    detector = Detector(bundle_of("Leeds Polymer Works", {URL: ("THIRD-PARTY", source)}))
    return detector.judge(Claim("c", "", "THIRD-PARTY", text, (), (Citation(URL, receipt or source),))).result


def test_planted_defects_are_found_and_sound_claims_are_not_flagged():
    found = Counter((label, judgement.result) for label, _, judgement in judged_plants(50, seed=7))
    assert found == {("ok", "ok"): 600, **{(f"H{n}", f"H{n}"): 50 for n in range(1, 8)}}


def test_the_labelled_claims():
    judged = [(label, each.result) for path in CORPUS.glob("*.toml") for label, _, each in judged_file(path)]
    sound = [found for label, found in judged if label == "ok"]
    assert len(sound) > 250
    assert [label for label, found in judged if label.startswith("H") and found == "ok"] == []
    assert sum(found != "ok" for found in sound) / len(sound) < 0.025
    assert sum(each == ("unresolved", "ok") for each in judged) <= 1


@pytest.mark.parametrize(
    ("source", "text", "receipt", "expected"),
    [
        ("We make 1,200 tonnes.", "Makes 1200 tonnes.", None, "ok"),
        ("We make 1,200 tonnes.", "Makes 200 tonnes.", "200 tonnes", "H5"),
        ("We make 1,200 tonnes.", "Makes 1.2 tonnes.", None, "H5"),
        ("We make 2 tonnes.", "Makes 2½ tonnes.", None, "H5"),
        ("We employ two hundred and fifty people.", "Employs 250.", None, "ok"),
        ("We run 3 lines.", "Runs one line.", None, "H5"),
        ("Our plant is in York.", "Has one plant, in York.", None, "ok"),
        ("Our plant is in York.", "Leeds Polymer's plant is in York.", None, "ok"),
        ("Our plant is in York.", "The plant is in Leeds.", None, "H5"),
        ("Anna Berg and Tom Reed own it.", "It is owned by Anna Reed.", None, "H5"),
        ("We make about\n500 tonnes.", "Makes 500 tonnes.", "500 tonnes", "H7"),
        ("Demand is expected to rise. We run 3 lines.", "Runs 3 lines.", None, "ok"),
        ("Our 3 lines are expected to make 500 tonnes.", "Has 3 lines.", None, "ok"),
        ("The 500 tonnes come from 3 lines.", "Has 3 lines.", None, "ok"),
        ("Output was 500 tonnes, analysts estimate.", "Output was 500 tonnes.", None, "H7"),
        ("Output of 500 tonnes is expected.", "Output is 500 tonnes.", None, "H7"),
        ("Output is expected to be 500 tonnes.", "Output is around 500 tonnes.", None, "ok"),
        ("We have about 40 staff and 3 lines.", "Has 3 lines.", None, "ok"),
        ("It is not true that we hold ISO 9001.", "Holds ISO 9001.", "we hold ISO 9001", "unresolved"),
        ("The site is uncertified.", "The site is certified.", None, "unresolved"),
        ("We offer seamless SAP integration.", "Offers no SAP integration.", None, "unresolved"),
        ("We handle PE but not PVC.", "Handles PVC but not PE.", None, "unresolved"),
        ("We never subcontract.", "Outsources its work.", None, "unresolved"),
        ("We dry sage and thyme.", "Integrates with Sage.", None, "H6"),
        ("The plant is large.", "The plant is well run.", "The", "unresolved"),
    ],
)
def test_a_construction(source, text, receipt, expected):
    assert result(source, text, receipt) == expected


WORDS = (
    "We It not no about up to and but which Leeds SAP Acme May 3 1,200 2019 £4m % one half expected is , . - ( | non-"
)


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3), max_size=15).map(" ".join), st.text(max_size=30))
def test_no_text_crashes_the_detector_or_gets_a_new_number_past_it(source, noise):
    source = f"We run lines {source}"
    assert result(source, f"{noise} It has 987654321 lines.", "We run lines") in ("H5", "H6")
    assert result(source, source) not in ("H1", "H2", "H3", "H4")


def test_when_two_addresses_are_one_page():
    same = ["HTTP://WWW.A.example/x/", "a.example/x#top", "https://a.example:443/x/?utm_source=n&fbclid=1"]
    others = ["a.example/X", "a.example/x?id=2", "b.a.example/x", "a.example:8080/x", "a.example/x"]
    assert {canonical(each) for each in same} == {"a.example/x"}
    assert len({canonical(each) for each in others}) == len(others)
    assert is_within("https://news.a.example/x", ["www.a.example"])
    assert not any(is_within(url, ["a.example"]) for url in ("nota.example", "a.example.b.test", "//a.example@b.test"))
