"""The board in a real Chromium. With TOLLCHECK_NEED_BROWSER set, a missing browser is a failure and not a skip."""

import os
import shutil

import pytest
from boards import HELD, served
from openpyxl import load_workbook
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tollcheck.store.database import Store

PATIENCE = 120
QUIET = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    chromium, driver = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
    if not (chromium and driver):
        stop = pytest.fail if os.environ.get("TOLLCHECK_NEED_BROWSER") else pytest.skip
        stop("chromium and chromedriver are not both on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in ("headless", "disable-dev-shm-usage", *QUIET.split(), *["no-sandbox"] * is_root):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as own:
        yield own


def until(browser, condition):
    return WebDriverWait(browser, PATIENCE, 0.05, [WebDriverException]).until(lambda _: condition())


def see(browser, text):
    script = "return document.readyState === 'complete' ? document.body.innerText : ''"
    until(browser, lambda: text in browser.execute_script(script))
    return browser.execute_script(script)


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def test_a_period_is_uploaded_settled_by_keys_kept_over_a_restart_and_downloaded(browser, downloads, period, tmp_path):
    folder, db = period(notes=HELD), tmp_path / "board.db"
    with served("serve", "--db", db) as (url, server):
        browser.get(url)
        browser.find_element(By.CSS_SELECTOR, "[webkitdirectory]").send_keys(str(folder))
        browser.find_element(By.NAME, "statement_id").send_keys(Keys.ENTER)
        assert "Within terms" not in see(browser, "Waits for a hold")
        browser.find_element(By.LINK_TEXT, "Holds").send_keys(Keys.ENTER)
        see(browser, "Start with the first")
        press(browser, "j", Keys.ENTER)
        see(browser, "Hold 1 of 1")
        browser.execute_script("document.querySelector('[name=reviewer]').value = 'clerk'")
        press(browser, "2", "gross less tare", Keys.ENTER)
        assert "Within terms" in see(browser, "settled at 5,000 kg")
        assert browser.get_log("browser") == []
        server.kill()
    with served("serve", "--db", db) as (url, _):
        browser.get(f"{url}/periods/1")
        assert "Waits for a hold" not in see(browser, "Within terms")
        browser.find_element(By.PARTIAL_LINK_TEXT, "Decisions").click()
        assert "In force" in see(browser, "Settled at 5,000 kg: gross less tare")
        browser.find_element(By.LINK_TEXT, "Export").click()
        see(browser, "Download the workbook")
        browser.find_element(By.LINK_TEXT, "Download the workbook").click()
        until(browser, lambda: [each.name for each in downloads.iterdir()] == ["2026-03.xlsx"])
    assert list(load_workbook(downloads / "2026-03.xlsx")["Batches"].values)[1][:3] == ("A-1", "WITHIN-TERMS", 5000)


def test_dropped_files_a_double_click_and_a_second_tab(browser, period, tmp_path):
    texts = {path.name: path.read_text() for path in period(notes=HELD).rglob("*.*")}
    drop = """
        const dataTransfer = new DataTransfer();
        for (const [name, text] of Object.entries(arguments[0])) dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));"""

    def typed(figure):
        browser.get(f"{url}/periods/1/movement?ref=DN-11")
        press(browser, "f", figure, Keys.TAB, Keys.TAB, "the log", Keys.TAB, "clerk")
        return browser.current_window_handle

    with served("serve", "--db", tmp_path / "board.db") as (url, _):
        browser.get(url)
        browser.execute_script(drop, texts)
        see(browser, "Give their statement id")
        press(browser, "2026-03", Keys.ENTER)
        see(browser, "Waits for a hold")
        late = typed("5040")
        browser.switch_to.new_window("tab")
        typed("5000")
        ActionChains(browser).double_click(browser.find_element(By.CSS_SELECTOR, ".settle button")).perform()
        see(browser, "Recorded.")
        browser.switch_to.window(late)
        press(browser, Keys.ENTER)
        see(browser, "decided in another window")
        assert browser.find_element(By.NAME, "quantity").get_property("value") == "5040"
    assert [each.quantity for each in Store(tmp_path / "board.db").decisions(1)] == [5000]


def test_the_demo_fits_a_phone_and_every_control_has_a_name(browser):
    faults = """
        const controls = [...document.querySelectorAll("a, button, select, input:not([type=hidden])")];
        const unnamed = controls.filter((each) => !(each.ariaLabel || each.labels?.length || each.textContent.trim()));
        return [document.documentElement.scrollWidth > 360, ...unnamed.map((each) => each.outerHTML)];"""
    within = ("", "/findings", "/files", "/exports", "/batch?batch=C-41", "/movement?ref=DN-7202")
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    with served("demo", "--serve") as (url, _):
        for path in ("/", "/holds", "/trends", *(f"/periods/4{each}" for each in within)):
            browser.get(url + path)
            assert "Wendmere Milling" in see(browser, "tollcheck"), path
            assert browser.execute_script(faults) == [False], path
