"""A board to test on: pages and their forms through Flask's client, or a real server in a process of its own."""

import io
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from html import unescape
from html.parser import HTMLParser

from jinja2 import BytecodeCache

from tollcheck.board import create_app
from tollcheck.store.bundles import bundle_of
from tollcheck.store.database import Store
from tollcheck.store.desk import Desk

HELD = {"a.txt": "Despatch note DN-11\nBatch A-1\nGross 17,400 kg   Tare 12,400 kg   Net 5,040 kg\n"}
DIFFERS = {"a.txt": "Despatch note DN-11\nBatch A-1\nNet weight: 5040 kg\n"}
MOVEMENT = "/periods/1/movement?ref=DN-11"


class Compiled(BytecodeCache):
    """Each test has a board of its own, but the templates are compiled once."""

    def __init__(self):
        self.codes = {}

    def load_bytecode(self, bucket):
        bucket.code = self.codes.get(bucket.key)

    def dump_bytecode(self, bucket):
        self.codes[bucket.key] = bucket.code


COMPILED = Compiled()


class Forms(HTMLParser):
    """Each form of a page as its action, its hidden fields, and the values of its choices."""

    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        own = dict(attributes)
        if tag == "form":
            self.found.append((own.get("action", ""), {}, []))
        elif tag == "input" and own.get("type") == "hidden":
            self.found[-1][1][own["name"]] = own["value"]
        elif tag == "input" and own.get("type") in ("radio", "checkbox") and "value" in own:
            self.found[-1][2].append(own["value"])

    def to(self, ending):
        return next(each for each in self.found if each[0].partition("?")[0].endswith(ending))


def words(response):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def files_in(folder):
    return {
        path.relative_to(folder.parent).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


class Board:
    def __init__(self, db, *paths, token="", extras=None):
        self.db, self.store = db, Store(db, may_create=True)
        self.desk = Desk(self.store)
        for path in paths:
            self.desk.add(bundle_of(path), path)
        app = create_app(self.desk, token, extras)
        app.jinja_env.bytecode_cache = COMPILED
        self.client = app.test_client()

    def read(self, url):
        response = self.client.get(url)
        assert response.status_code == 200, words(response)
        return words(response)

    def form(self, url, ending):
        return Forms(self.client.get(url).text).to(ending)

    def send(self, form, **typed):
        data = form[1] | {"why": "checked the log", "reviewer": "clerk"} | typed
        return self.client.post(form[0], data=data, follow_redirects=True)

    def decide(self, url, ending, **typed):
        response = self.send(self.form(url, ending), **typed)
        assert response.status_code == 200, words(response)
        return words(response)

    def settle(self, quantity="5000", **typed):
        return self.decide(MOVEMENT, "/figure", quantity=quantity, **typed)

    def drop(self, files, to="/uploads", **typed):
        sent = [(io.BytesIO(data.encode() if isinstance(data, str) else data), name) for name, data in files.items()]
        response = self.client.post(to, data={"files": sent, **typed}, follow_redirects=True)
        while 'http-equiv="refresh"' in response.text:
            time.sleep(0.05)
            response = self.client.get(response.request.url, follow_redirects=True)
        return words(response)

    def add(self, files, **typed):
        return self.drop(files, "/periods/1/files", **typed)

    @property
    def period(self):
        return self.desk.period(1)

    @property
    def batch(self):
        return self.period.statement.batches[0]

    @property
    def standings(self):
        return [self.period.standing(each) for each in self.store.decisions(1)]


@contextmanager
def served(*arguments):
    """The address that a tollcheck command prints, and its process."""
    command = [sys.executable, "-m", "tollcheck", *map(str, arguments), "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip().rstrip("/"), server
        finally:
            server.terminate()
