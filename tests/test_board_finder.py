import re

import pytest
from boards import Board, Forms, served, words
from grades import OFFERS, write_log
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from test_browser import browser, downloads, see  # noqa: F401  (fixtures)

from tollcheck.board.extras import Extras

BOOKED = "Batch,Reference,Kind,Quantity\nA-1,DN-4271,issue,5000\nA-1,RT-21,return,170\nA-1,GR-31,output,4400\n"
MISTYPED = "Despatch note DN-4721\nBatch A-1\nNet weight: 5000 kg\n"
MISSING = "/periods/1/movement?batch=A-1&ref=DN-4271&kind=issue"


@pytest.fixture
def board(tmp_path, period):
    def made(note=MISTYPED, **extras):
        folder = period(movements=BOOKED, notes={"a.txt": note})
        return Board(tmp_path / "board.sqlite", folder, extras=Extras(**extras))

    return made


@pytest.fixture
def drawn(run, tmp_path):
    log = write_log(tmp_path / "log.jsonl")
    run("grade", "draw", tmp_path / "record", "--log", log, "--seed", 5)
    return tmp_path / "record", log


def test_linking_searching_and_rating_by_keys_alone(board, drawn, browser, monkeypatch):  # noqa: F811
    def press(keys, until):
        ActionChains(browser).send_keys(keys).perform()
        see(browser, until)

    own, (record, log) = board(), drawn
    monkeypatch.setenv("TOLLCHECK_FIND_LOG", str(log))
    with served("serve", "--db", own.db, "--grade", record) as (url, _):
        browser.get(url + MISSING)
        assert own.batch.verdict == "UNSUPPORTED"
        press("a", until="Recorded.")
        assert own.batch.verdict == "WITHIN-TERMS" and "two digits swapped" in own.store.decisions(1)[0].why
        press("sdn 4721\n", until="In the periods")
        assert browser.find_element(By.LINK_TEXT, "Its booking").get_attribute("href").endswith(MISSING)
        assert '"query":"dn 4721"' in log.read_text()
        browser.get(url + "/grade/a")
        documents = len(browser.find_elements(By.TAG_NAME, "fieldset")) - 1
        press("2" * documents + "1\n", until="query 2 of 4")
    rows = (record / "scores-a.tsv").read_text().splitlines()[1:]
    assert [row[-1] for row in rows] == ["2"] * documents + ["1"]


def test_a_candidate_in_the_archive_is_added_and_can_then_be_linked(board, tmp_path):
    (tmp_path / "drive").mkdir()
    (tmp_path / "drive/lost.txt").write_text(MISTYPED)
    (tmp_path / "drive/wages.txt").write_text("Wages")
    own = board(None, archive=tmp_path / "drive")
    assert "In the archive lost.txt:1" in own.read("/find?q=DN-4271")
    assert own.send(own.form(MISSING, "/candidate"), file=tmp_path / "drive/wages.txt").status_code == 409
    assert "Link DN-4721" in (page := own.decide(MISSING, "/candidate")) and "Add this file" not in page
    assert own.batch.verdict == "UNSUPPORTED"
    assert "from the archive/lost.txt:1" in own.read("/find?q=DN-4271")


def test_the_page_of_a_missing_note_outlasts_its_archive(board, tmp_path):
    page = board(archive=tmp_path / "unplugged").read(MISSING)
    assert "The archive was not searched" in page and "Link DN-4721" in page


def test_the_search_follows_a_new_version_and_shows_text_as_text(board):
    own = board(MISTYPED + "<i>Soaked by rain.</i>\n")
    page = own.client.get("/find", query_string={"q": "<u>rain", "path": "embedding"}).text
    assert "&lt;i&gt;Soaked by rain" in page and "<u>" not in page
    own.add({"2026-03/notes/a.txt": MISTYPED})
    assert "Nothing was found" in own.read("/find?q=rain&path=route")
    assert [own.client.get(each).status_code for each in ("/find", "/find?q=a&path=x", "/grade")] == [200, 400, 404]


def test_a_whole_grade_is_rated_blind_on_the_board(board, drawn, run):
    record, log = drawn
    own = board(grade=record, find_log=log)
    assert own.client.get("/grade/third").status_code == 409
    for role, value, name in (("a", "0", "Ada"), ("b", "1", "Bo"), ("third", "1", "Cy")):
        page = own.client.get(f"/grade/{role}")
        assert own.send(Forms(page.text).to(role), missing="2").status_code == 422
        for _ in OFFERS:
            assert not re.search(r'route|embedding|silent|disjoint|overlap|\.txt|<b>|role="search', page.text)
            answers = dict.fromkeys(re.findall(r'type="radio" name="(\w+)"', page.text), value)
            page = own.send(Forms(page.text).to(role), reviewer=name, **answers)
        assert "nothing is left" in words(page)
    assert run("grade", "consensus", record).exit_code == 0
    assert "Rater third: Cy." in run("grade", "report", record).stdout
    assert own.client.get("/grade/a").status_code == 409
