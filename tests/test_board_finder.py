import os
import re
import shutil
from html import unescape
from threading import Thread

import pytest
from grades import OFFERS, write_log
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait
from werkzeug.serving import make_server

from tollcheck.board import create_app
from tollcheck.store.bundles import bundle_of
from tollcheck.store.database import Store
from tollcheck.store.desk import Desk

BOOKED = "Batch,Reference,Kind,Quantity\nA-1,DN-4271,issue,5000\nA-1,RT-21,return,170\nA-1,GR-31,output,4400\n"
MISTYPED = "Despatch note DN-4721\nBatch A-1\nNet weight: 5000 kg\n"
MISSING = "/periods/1/movement?batch=A-1&ref=DN-4271&kind=issue"


@pytest.fixture
def board(tmp_path, period, monkeypatch):
    def made(note=MISTYPED, **settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"TOLLCHECK_{name}", str(value))
        desk = Desk(Store(tmp_path / "board.sqlite", may_create=True))
        folder = period(movements=BOOKED, notes={"a.txt": note})
        desk.add(bundle_of(folder), folder)
        return create_app(desk)

    return made


def verdict(app):
    return app.extensions["desk"].period(1).statement.batches[0].verdict


def submit(client, page, button, **changed):
    """Post the form that has the button, as a browser would."""
    action, form = next(each for each in re.findall(r'action="([^"]*)"(.*?)</form>', page, re.S) if button in each[1])
    fields = {name: unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', form)}
    return client.post(unescape(action), data=fields | changed, follow_redirects=True)


@pytest.fixture(scope="module")
def browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = ["headless", "disable-gpu", "disable-quic", "disable-background-networking", "disable-component-update"]
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def visit(browser):
    """Serve an app and open a page. Then press keys, and wait for the page that has some words."""
    servers = []

    def press(keys, until):
        webdriver.ActionChains(browser).send_keys(keys).perform()
        ready = "return document.readyState == 'complete' && document.body.innerText.includes(arguments[0])"
        WebDriverWait(browser, 60, 0.05).until(lambda _: browser.execute_script(ready, until))

    def opened(app, address):
        servers.append(make_server("127.0.0.1", 0, app, threaded=True))
        Thread(target=servers[-1].serve_forever, args=[0.01], daemon=True).start()
        browser.get(f"http://127.0.0.1:{servers[-1].port}{address}")
        return press

    yield opened
    for server in servers:
        server.shutdown()


def test_one_key_links_a_candidate_and_the_box_finds_it(board, visit, browser):
    app = board()
    press = visit(app, MISSING)
    assert verdict(app) == "UNSUPPORTED"
    press("a", until="Recorded.")
    assert verdict(app) == "WITHIN-TERMS"
    assert "two digits swapped" in app.extensions["desk"].store.decisions(1)[0].why
    press("/dn 4721\n", until="In the periods")
    assert browser.find_element(By.LINK_TEXT, "Its booking").get_attribute("href").endswith(MISSING)


def test_a_candidate_in_the_archive_is_added_and_then_linked(board, tmp_path):
    (tmp_path / "drive").mkdir()
    (tmp_path / "drive/lost.txt").write_text(MISTYPED)
    (tmp_path / "drive/wages.txt").write_text("Wages")
    app = board(None, ARCHIVE=tmp_path / "drive")
    client = app.test_client()
    assert "lost.txt:1" in client.get("/find?q=DN-4271").text
    page = client.get(MISSING).text
    assert submit(client, page, "Add this file", file=tmp_path / "drive/wages.txt").status_code == 409
    page = submit(client, page, "Add this file").text
    assert verdict(app) == "UNSUPPORTED" and "Add this file" not in page
    submit(client, page, "Link DN-4721")
    assert verdict(app) == "WITHIN-TERMS"
    assert "from the archive/lost.txt:1" in client.get("/find?q=DN-4271").text


def test_the_page_of_a_missing_note_outlasts_its_archive(board, tmp_path):
    page = board(ARCHIVE=tmp_path / "unplugged").test_client().get(MISSING).text
    assert "The archive was not searched" in page and "Link DN-4721" in page


def test_a_search_by_meaning_is_logged_and_shows_text_as_text(board, tmp_path):
    client = board(MISTYPED + "<i>Soaked by rain.</i>\n", FIND_LOG=tmp_path / "log").test_client()
    page = client.get("/find", query_string={"q": "<u>the wet load"}).text
    assert "&lt;i&gt;Soaked by rain" in page and "<u>" not in page
    assert (tmp_path / "log").read_text().count("the wet load") == 1
    assert [client.get(each).status_code for each in ("/find", "/find?q=a&path=other", "/grade")] == [200, 400, 404]


@pytest.fixture
def rating(board, run, tmp_path):
    log = write_log(tmp_path / "log.jsonl")
    run("grade", "draw", tmp_path / "record", "--log", log, "--seed", 5)
    return board(GRADE=tmp_path / "record", FIND_LOG=log)


def test_a_whole_grade_is_rated_blind_on_the_board(rating, run, tmp_path):
    client = rating.test_client()
    assert client.get("/grade/third").status_code == 409
    for role, value, name in (("a", "0", "Ada"), ("b", "1", "Bo"), ("third", "1", "Cy")):
        page = client.get(f"/grade/{role}").text
        assert submit(client, page, "Keep", missing="2").status_code == 422
        for _ in OFFERS:
            assert not re.search(r"route|embedding|silent|disjoint|overlap|\.txt|<b>|role=\"search", page)
            answers = dict.fromkeys(re.findall(r'type="radio" name="(\w+)"', page), value)
            page = submit(client, page, "Keep", reviewer=name, **answers).text
        assert "nothing is left" in page
    assert run("grade", "consensus", tmp_path / "record").exit_code == 0
    assert "Rater third: Cy." in run("grade", "report", tmp_path / "record").stdout
    assert client.get("/grade/a").status_code == 409


def test_a_query_is_rated_by_keys_alone(rating, visit, browser, tmp_path):
    press = visit(rating, "/grade/a")
    documents = len(browser.find_elements(By.TAG_NAME, "fieldset")) - 1
    press("2" * documents + "1\n", until="query 2 of 4")
    rows = (tmp_path / "record/scores-a.tsv").read_text().splitlines()[1:]
    assert [row[-1] for row in rows] == ["2"] * documents + ["1"]
