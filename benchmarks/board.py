"""How long the board's pages take for a large period, beside the demo month, in one run. It needs Chromium.

python benchmarks/board.py [--movements 10000] [--per-batch 10]
"""

import argparse
import http.client
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from html import unescape
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from selenium import webdriver

PAGES = {"the list": "/", "the period": "/periods/1", "its findings": "/periods/1/findings", "the holds": "/holds"}
REPEATS = 15


def write_period(folder: Path, movements: int, per_batch: int) -> None:
    """Invented notes, each batch ending in its output. One in 50 differs from its booking, and one in 200 is held."""
    rows = ["Batch,Provided,Consumed,Returned,Accounted loss,Output"]
    detail, notes = ["Batch,Reference,Kind,Quantity"], []
    terms = ["yield_min_bp = 7900", "yield_max_bp = 8300", "loss_allowance_bp = 100", "[authorised_provided_kg]"]
    for first in range(0, movements, per_batch):
        batch, issues = (
            f"C-{first // per_batch + 1}",
            [3000 + n * 37 % 2000 for n in range(first, first + per_batch - 1)],
        )
        provided, output = sum(issues), sum(issues) * 4 // 5
        rows.append(f"{batch},{provided},{provided - 40},0,40,{output}")
        terms.append(f'"{batch}" = {provided}')
        for n, kg in enumerate([*issues, output], first):
            kind, title = ("issue", "Despatch") if n < first + len(issues) else ("output", "Goods received")
            remark = "The weighbridge was down, so this weight is only an estimate.\n" * (n % 200 == 3)
            detail.append(f"{batch},DN-{100000 + n},{kind},{kg}")
            noted = kg + 20 * (n % 50 == 7)
            notes.append(f"{title} note DN-{100000 + n}   Batch {batch}\nCocoa, {noted:,} kg net\n{remark}{'-' * 40}")
    (folder / "notes").mkdir(parents=True)
    written = {"statement.csv": rows, "movements.csv": detail, "contract.toml": terms, "notes/book.txt": notes}
    for name, lines in written.items():
        (folder / name).write_text("\n".join(lines) + "\n")


@contextmanager
def served(*arguments: object) -> Iterator[str]:
    command = [sys.executable, "-m", "tollcheck", "serve", "--no-browser", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield urlsplit(server.stdout.readline().strip()).netloc
        finally:
            server.terminate()


def fetch(address: str, path: str, form: dict[str, str] | None = None) -> tuple[float, bytes]:
    """The seconds that a page took, with any that it led on to, and the last page."""
    start = time.perf_counter()
    with closing(http.client.HTTPConnection(address)) as connection:
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
        response = connection.getresponse()
        body = response.read()
    if response.status == 303:
        body = fetch(address, response.headers["Location"])[1]
    elif response.status != 200:
        raise SystemExit(f"{path} answered {response.status}")
    return time.perf_counter() - start, body


def drawn(address: str, path: str) -> float:
    """The median seconds from asking for a page in Chromium until it is loaded and laid out."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    options.arguments.extend(["--headless", "--disable-gpu", "--disable-background-networking", "--no-first-run"])
    options.arguments.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.arguments.extend(["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0))
    times = []
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
        browser.set_window_size(1280, 800)
        for _ in range(REPEATS):
            browser.get(f"http://{address}{path}")
            times.append(browser.execute_script("document.body.offsetHeight; return performance.now()") / 1000)
    return statistics.median(times)


def first_row(address: str, path: str) -> str:
    return unescape(re.search(r'href="([^"]+)" data-row', fetch(address, path)[1].decode())[1])


def settle(address: str, hold: str) -> float:
    form = fetch(address, hold)[1].decode().partition('class="settle"')[2].partition("</form>")[0]
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form))
    return fetch(address, "/periods/1/figure", hidden | {"quantity": "4000", "why": "timed", "reviewer": "bench"})[0]


def measure(period: Path, db: Path) -> dict[str, float]:
    start = time.perf_counter()
    with served(period, "--db", db) as address:
        fetch(address, PAGES["the period"])
        times = {"start, add the period and open it": time.perf_counter() - start}
        times["open the period in Chromium"] = drawn(address, PAGES["the period"])
        hold = first_row(address, "/holds")
        for name, path in (PAGES | {"a batch": first_row(address, "/periods/1"), "a hold": hold}).items():
            times[f"serve {name}"] = statistics.median(fetch(address, path)[0] for _ in range(REPEATS))
        times["decide, recount and show"] = statistics.median(settle(address, hold) for _ in range(5))
        times["workbook"] = fetch(address, "/periods/1/exports/xlsx")[0]
    start = time.perf_counter()
    with served("--db", db) as address:
        fetch(address, PAGES["the period"])
        return times | {"restart and open it": time.perf_counter() - start}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--movements", type=int, default=10_000)
    parser.add_argument("--per-batch", type=int, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["TOLLCHECK_CACHE"] = str(scratch / "cache")
        shutil.copytree(str(files("tollcheck") / "demo" / "2026-03"), scratch / "demo")
        write_period(scratch / "large", arguments.movements, arguments.per_batch)
        demo, large = (measure(scratch / each, scratch / f"{each}.sqlite") for each in ("demo", "large"))
    print(f"| ms | demo month | {arguments.movements:,} movements | ratio |\n|---|--:|--:|--:|")
    for name in demo:
        print(f"| {name} | {demo[name] * 1000:,.0f} | {large[name] * 1000:,.0f} | {large[name] / demo[name]:.1f} |")


if __name__ == "__main__":
    main()
