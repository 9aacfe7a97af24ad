"""Past each limit comes a refusal that names it, in a process that may have 2 GiB."""

import io
import json
import re
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import openpyxl
import pypdfium2
import pytest
from conftest import MOVEMENTS, NOTES, STATEMENT, packet_text, write_packets, write_period
from PIL import Image
from reportlab.pdfgen.canvas import Canvas
from workbooks import ods, xlsx

from tollcheck import Verdict, reconcile
from tollcheck.core import limits

LIMITS = {name: each for name, each in vars(limits).items() if isinstance(each, limits.Limit)}
UNDER_THE_CAP = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
from tollcheck import reconcile
def errors(path):
    result = reconcile(path)
    return [str(each) for each in (*result.refused, *(e for each in result.statements for e in each.files_unread))]
print(json.dumps({path: errors(path) for path in sys.argv[1:]}))
"""
MAIL = "MIME-Version: 1.0\nSubject: weights\n"


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def repacked(data, name, change):
    def save(file):
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, True, 1) as new:
            for each in old.namelist():
                if each != name:
                    new.writestr(each, old.read(each))
            new.writestr(name, change(old.read(name) if name in old.namelist() else b""))

    return saved(save)


def sheet_with(*addresses, text="x"):
    book = openpyxl.Workbook()
    for address in addresses:
        book.active[address] = text
    return saved(book.save)


def repeated_ods(rows, columns, text="x"):
    def repeat(content):
        content = content.replace(b"<table:table-row", b'<table:table-row table:number-rows-repeated="%d"' % rows)
        return content.replace(b"<table:table-cell", b'<table:table-cell table:number-columns-repeated="%d"' % columns)

    return repacked(ods(one=[[text]]), "content.xml", repeat)


def shared_text(uses):
    rows = b"".join(b'<row><c t="s"><v>0</v></c></row>' for _ in range(uses))
    book = repacked(sheet_with("A1"), "xl/worksheets/sheet1.xml", lambda _: b"<sheetData>%s</sheetData>" % rows)
    return repacked(book, "xl/sharedStrings.xml", lambda _: b"<sst><si><t>%s</t></si></sst>" % (b"x" * 1_000_000))


def empty_pdf(pages):
    document = pypdfium2.PdfDocument.new()
    for _ in range(pages):
        document.new_page(100, 100)
    return saved(document.save)


def crowded_pdf(file):
    canvas = Canvas(file)
    canvas.setFontSize(1)
    for row in range(260):
        canvas.drawString(10, 10 + 3 * row, "ab" * 200)
    canvas.save()


def vast_png():
    data = saved(lambda file: Image.new("1", (1, 1)).save(file, "PNG"))
    header = b"IHDR" + struct.pack(">II", 9000, 9000) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def long_tiff(file):
    dot = Image.new("1", (1, 1))
    dot.save(file, "TIFF", save_all=True, append_images=[dot] * limits.MAX_SCANNED_PAGES)


def as_note(make):
    return lambda folder: write_period(folder, notes={"more": make()})


def as_statement(make):
    return lambda folder: write_period(folder, statement=make())


def as_contract(name, text):
    def write(folder):
        (write_period(folder) / "contract.json").unlink()
        (folder / name).write_text(text)

    return write


def sparse(size):
    def write(folder):
        with (write_period(folder) / "statement.csv").open("ab") as file:
            file.truncate(size)

    return write


PAST = {
    "file": ("MAX_FILE_BYTES", sparse(5 << 30)),
    "text": ("MAX_TEXT_BYTES", sparse(limits.MAX_TEXT_BYTES + 1)),
    "lines": ("MAX_LINES", as_statement(lambda: STATEMENT.encode() + b"\n" * 30_000_000)),
    "rows": ("MAX_LINES", as_note(lambda: sheet_with("A1", "A500001"))),
    "line": ("MAX_LINE_LENGTH", as_note(lambda: "Net weight " + "7" * 20_000)),
    "cell": ("MAX_LINE_LENGTH", as_statement(lambda: sheet_with("A1", text="x" * 20_001))),
    "mail header": ("MAX_LINE_LENGTH", as_note(lambda: MAIL + "To: " + "a@b.example,\n " * 3000 + "\n\nHello")),
    "columns": ("MAX_COLUMNS", as_statement(lambda: "Remark," * 500 + STATEMENT)),
    "batch id": ("MAX_IDENTIFIER_LENGTH", as_statement(lambda: STATEMENT.replace("A-1", "A1" * 101))),
    "reference": (
        "MAX_IDENTIFIER_LENGTH",
        lambda folder: write_period(folder, movements=MOVEMENTS.replace("DN-11", "D1" * 101)),
    ),
    "digits": ("MAX_DIGITS", as_statement(lambda: STATEMENT.replace("4800", "4" * 25))),
    "stored digits": (
        "MAX_DIGITS",
        as_statement(lambda: xlsx(one=[STATEMENT.split("\n")[0].split(","), ["A-1", 1e300, 1, 1, 1, 1]])),
    ),
    "contract digits": ("MAX_DIGITS", lambda folder: write_period(folder, loss_allowance_bp=10**30)),
    "unpacked": (
        "MAX_UNPACKED_BYTES",
        as_note(lambda: repacked(sheet_with("A1"), "xl/styles.xml", lambda _: bytes(limits.MAX_UNPACKED_BYTES))),
    ),
    "shared text": ("MAX_UNPACKED_BYTES", as_note(lambda: shared_text(5000))),
    "repeated text": ("MAX_UNPACKED_BYTES", as_note(lambda: repeated_ods(2000, 2000, "x" * 1000))),
    "far corner": ("MAX_CELLS", as_note(lambda: sheet_with("A1", "ALL90000"))),
    "repeated cells": ("MAX_CELLS", as_note(lambda: repeated_ods(90_000, 1000))),
    "pages": ("MAX_PAGES", as_note(lambda: empty_pdf(limits.MAX_PAGES + 1))),
    "characters": ("MAX_CHARACTERS", as_note(lambda: saved(crowded_pdf))),
    "scans": ("MAX_SCANNED_PAGES", as_note(lambda: saved(long_tiff))),
    "pixels": ("MAX_PIXELS", as_note(vast_png)),
    "mail lines": ("MAX_MAIL_LINES", as_note(lambda: MAIL.encode() + b"\n" * 30_000_000)),
    "mail": ("MAX_MAIL_DEPTH", as_note(lambda: f"{MAIL}Content-Type: message/rfc822\n\n" * 6 + f"{MAIL}\nHello")),
    "notes": ("MAX_FOLDER_DEPTH", lambda folder: (write_period(folder) / "notes" / ("a/" * 21)).mkdir(parents=True)),
    "folders": ("MAX_FOLDER_DEPTH", lambda folder: (folder / ("a/" * 21)).mkdir(parents=True)),
    "JSON": ("MAX_KEY_DEPTH", as_contract("contract.json", '{"a":' * 101 + "1" + "}" * 101)),
    "JSON lists": ("MAX_KEY_DEPTH", as_contract("contract.json", '{"a":' + "[" * 100_000)),
    "TOML": ("MAX_KEY_DEPTH", as_contract("contract.toml", "a = " + "[" * 100_000)),
    "TOML key": ("MAX_KEY_DEPTH", as_contract("contract.toml", "a." * 100_000 + "a = 1")),
    "HTML": ("MAX_TAG_DEPTH", as_note(lambda: "<div>" * 100_000)),
}


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    top = tmp_path_factory.mktemp("past")
    for name, (_, write) in PAST.items():
        write(top / name)
    ran = subprocess.run([sys.executable, "-c", UNDER_THE_CAP, *PAST], cwd=top, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("name", PAST)
def test_a_refusal_names_the_limit(errors, name):
    (error,) = errors[name]
    assert LIMITS[PAST[name][0]].cause in error


def test_the_page_states_every_limit_and_no_other():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text("utf-8").partition("\n## ")[0]
    stated = re.findall(r"^\| ([^|]+) \| ([\d,]+) \|", page, re.M)
    assert stated == [(each.what, f"{each:,}") for each in LIMITS.values()]


def verdict_of(folder):
    (statement,) = reconcile(folder).statements
    assert not statement.files_unread
    return statement.batches[0].verdict


@pytest.mark.parametrize(
    ("name", "text_of"),
    [
        ("MAX_NOTE_LINES", lambda count: "\n".join(["Driver: Ann"] * (count - 3))),
        ("MAX_NOTE_LINE_LENGTH", lambda count: "Driver:" + "Ann".rjust(count - 7)),
        ("MAX_SENTENCE_FIGURES", lambda count: "Pallets, not chargeable: " + " and ".join(["20 kg"] * count)),
    ],
)
def test_a_note_past_a_limit_is_held_by_its_name(tmp_path, name, text_of):
    def why_held(count):
        result = reconcile(write_period(tmp_path / str(count), notes={"a.txt": NOTES["a.txt"] + text_of(count)}))
        held = result.statements[0].batches[0].movements[0].held
        return held and held.detail

    assert why_held(LIMITS[name] + 1) == LIMITS[name].cause
    assert why_held(LIMITS[name]) != LIMITS[name].cause


def test_what_is_at_a_limit_is_read(tmp_path):
    header, row = STATEMENT.splitlines()
    spare = limits.MAX_COLUMNS - 6
    statement = f"{'x' * limits.MAX_LINE_LENGTH}\n\n{header}{',Remark' * spare}\n{row}\n"
    page = "<div>" * (limits.MAX_TAG_DEPTH - 1) + "<p>" * 5000 + NOTES["b.txt"].replace("\n", "<br>")
    folder = write_period(tmp_path / ("a/" * limits.MAX_FOLDER_DEPTH), statement, MOVEMENTS, {"b.txt": page})
    deep = folder / "notes" / ("a/" * limits.MAX_FOLDER_DEPTH)
    deep.mkdir(parents=True)
    (folder / "notes" / "a.txt").rename(deep / "a.txt")
    assert verdict_of(tmp_path) is Verdict.WITHIN_TERMS


def test_folders_that_link_to_themselves_are_read_once(tmp_path):
    notes = write_period(tmp_path / "2026-03") / "notes"
    packets = write_packets(tmp_path / "packets", **{"P-1": packet_text()})
    for link, target in {notes / "again": notes, packets / "up": tmp_path, packets / "here": packets}.items():
        link.symlink_to(target)
    assert sorted(each.statement_id for each in reconcile(tmp_path).statements) == ["2026-03", "P-1"]


def test_a_link_to_itself_is_a_file_that_was_not_read(tmp_path):
    link = write_period(tmp_path / "2026-03") / "notes" / "loop"
    link.symlink_to(link)
    (error,) = reconcile(tmp_path).statements[0].files_unread
    assert error.file == str(link)
