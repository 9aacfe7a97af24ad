"""PDFs and scans, rendered here and read for real."""

import io
import os
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from decimal import Decimal
from pathlib import Path

import pypdfium2
import pytest
from paper import PAGE, area, drawn_pdf, font, picture, place, saved, scan, text_pdf, write
from PIL import Image, ImageChops, ImageDraw
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName, PDFString
from reportlab.pdfgen.canvas import Canvas

from tollcheck.core.errors import InputError
from tollcheck.core.places import Document, Line
from tollcheck.core.readings import Reason, Settled
from tollcheck.core.records import Measure
from tollcheck.reading.filing import file_notes
from tollcheck.reading.paper import Setting
from tollcheck.reading.reader import read_note
from tollcheck.reading.references import Index
from tollcheck.reading.vocabulary import vocabulary
from tollcheck.sources.pages import Pages, Paper, batch, is_paper, page_image, read_papers, read_text_pdf
from tollcheck.sources.pages.ocr import engine_version
from tollcheck.sources.pages.papers import MAX_SCANNED_PAGES

NOTE = ["DESPATCH NOTE DN-20411", "Material    Zinc ash", "Net         4520 kg"]
CELLS = [["DESPATCH NOTE DN-20411"], ["Material", "Zinc ash"], ["Net", "4520 kg"]]

needs_ocr = pytest.mark.skipif(engine_version() is None, reason="the ocr extra is not installed")


@pytest.fixture(autouse=True)
def cache(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setenv("TOLLCHECK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def read(data: bytes) -> Pages:
    return read_papers([Paper("paper", data)])[0]


def cells(lines: Sequence[Line]) -> list[list[str]]:
    return [re.split(" {2,}", line.text.strip()) for line in lines if line.text]


def outcome(lines: Sequence[Line]) -> Decimal | Reason:
    setting = Setting(Measure(), vocabulary({}), Index(["DN-20411"]), Index([]))
    filing, setting = file_notes([Document(tuple(lines))], setting)
    reading = read_note(filing.of("DN-20411"), setting).reading
    return reading.quantity if isinstance(reading, Settled) else reading.reason


def note_with(draw: Callable[[Canvas], object], lines: Sequence[str] = NOTE) -> tuple[Line, ...]:
    return read(drawn_pdf(lambda canvas: (write(canvas, lines), draw(canvas)))).lines


def annotate(canvas: Canvas, subtype: str, rect: Sequence[float], **entries: object) -> None:
    fields = {"Type": PDFName("Annot"), "Subtype": PDFName(subtype), "Rect": PDFArray(list(rect)), **entries}
    canvas._addAnnotation(PDFDictionary(fields))


def assert_boxes_hold_the_ink(data: bytes, lines: Sequence[Line]) -> None:
    """Each box has ink in it, and with the boxes painted out the page is blank."""
    shown = Image.open(io.BytesIO(page_image(Paper("paper", data), 1))).convert("L")
    for left, top, right, bottom in (line.box for line in lines if line.box):
        width, height = shown.size
        pixels = (left * width - 9, top * height - 9, right * width + 9, bottom * height + 9)
        assert shown.crop(pixels).getextrema()[0] < 100
        assert (right - left) * (bottom - top) < 0.2
        ImageDraw.Draw(shown).rectangle(pixels, fill=255)
    assert shown.getextrema()[0] > 200


def test_paper_is_told_by_content() -> None:
    assert all(is_paper(data) for data in (text_pdf(NOTE), *(scan(NOTE, kind=k) for k in ("PNG", "JPEG", "TIFF"))))
    assert not any(is_paper(data) for data in (b"", b"Net 4520 kg", b"Subject: x\n\n%PDF-1.4", b"PK\x03\x04"))


def test_rows_come_from_places_and_lines_are_numbered_through_the_file() -> None:
    pages = read_papers([Paper("mail.eml", text_pdf([*NOTE, "", "Signed"], ["Page two"]), "note.pdf")])[0]
    assert cells(pages.lines) == [*CELLS, ["Signed"], ["Page two"]]
    assert [(line.number, line.page) for line in pages.lines] == [(1, 1), (2, 1), (3, 1), (4, 1), (5, 1), (6, 2)]
    assert (pages.lines[3].text, pages.lines[0].source, pages.unread) == ("", "mail.eml, note.pdf", ())


def test_values_stand_under_their_headings_whatever_the_fonts() -> None:
    def draw(canvas: Canvas) -> None:
        for y, face, size, row in (
            (380, "Times-Bold", 7, ["Description of the goods", "Ordered", "Net kg"]),
            (366, "Courier", 12, ["Zinc ash", "", "14,520"]),
            (352, "Helvetica", 9, ["Talc", "900", "75"]),
        ):
            canvas.setFont(face, size)
            canvas.drawString(40, y, row[0])
            canvas.drawRightString(300, y, row[1])
            canvas.drawRightString(380, y, row[2])

    head, first, second = (line.text for line in read(drawn_pdf(draw)).lines)
    assert len(head) == len(first) == len(second)
    assert head.index("Ordered") + len("Ordered") == second.index("900") + len("900")


def test_a_typewriter_space_does_not_part_cells_and_a_ruled_line_does() -> None:
    def draw(canvas: Canvas) -> None:
        canvas.drawRightString(98, 360, "12")
        canvas.line(100, 355, 100, 372)
        canvas.drawString(102, 360, "450")
        canvas.setFont("Courier", 11)
        canvas.drawString(40, 375, "Paraffin slab  12 450 kg")

    assert cells(read(drawn_pdf(draw)).lines) == [["Paraffin slab", "12 450 kg"], ["12", "450"]]


def test_print_that_is_drawn_letter_by_letter_and_twice_is_read_once() -> None:
    def draw(canvas: Canvas) -> None:
        for shift in (0, 0.3):
            for at, letter in reversed(list(enumerate("4520"))):
                canvas.drawString(40 + shift + at * canvas.stringWidth("0"), 380, letter)

    assert cells(read(drawn_pdf(draw)).lines) == [["4520"]]


def test_forms_side_by_side_are_read_one_after_the_other() -> None:
    left, right = ([f"Note     DN-{ref}", "Material Zinc", f"Net      {kg} kg"] for ref, kg in ((1, 450), (2, 975)))
    lines = read(text_pdf([f"{one:40}{other}" for one, other in zip(left, right, strict=True)])).lines
    assert [row[-1] for row in cells(lines)] == ["DN-1", "Material Zinc", "450 kg", "DN-2", "Material Zinc", "975 kg"]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_rotated_and_cropped_page(rotation: int) -> None:
    document, file = pypdfium2.PdfDocument(text_pdf(NOTE)), io.BytesIO()
    document[0].set_rotation(rotation)
    document[0].set_cropbox(20, 200, 400, 410)
    document.save(file)
    document.close()
    lines = read(file.getvalue()).lines
    assert cells(lines) == CELLS
    assert_boxes_hold_the_ink(file.getvalue(), lines)


@pytest.mark.parametrize("degrees", [0, 30, -45, 90])
def test_a_stamp_across_the_text_is_kept_whole(degrees: int) -> None:
    def stamp(canvas: Canvas) -> None:
        canvas.translate(110, 355)
        canvas.rotate(degrees)
        canvas.setFont("Helvetica-Bold", 20)
        canvas.drawCentredString(0, 0, "CANCELLED")

    lines = note_with(stamp)
    assert cells(lines) == [*CELLS, ["CANCELLED"]]
    assert outcome(lines) == 0


def test_form_fields_stand_beside_their_labels() -> None:
    def fields(canvas: Canvas) -> None:
        x, y = place(1, 12)
        canvas.acroForm.textfield(name="net", value="4520 kg", x=x, y=y - 4, width=90, height=15, fontSize=10)
        canvas.acroForm.checkbox(name="sealed", checked=True, x=x, y=place(2, 0)[1] - 2, size=10)

    assert cells(note_with(fields, [NOTE[0], "Net", "Sealed"]))[1:] == [["Net", "4520 kg"], ["Sealed", "[x]"]]


@pytest.mark.parametrize("kind", ["typewriter", "sticky note"])
def test_a_typed_correction_is_read(kind: str) -> None:
    def comment(canvas: Canvas) -> None:
        text, rect = "Correction: net weight should read 4480 kg", (40, 300, 300, 320)
        if kind == "typewriter":
            annotate(canvas, "FreeText", rect, Contents=PDFString(text), DA=PDFString("/Helv 10 Tf 0 g"))
        else:
            canvas.textAnnotation(text, rect)

    assert outcome(note_with(comment)) == 4480


X, Y = place(2, 12)
STRIKES: dict[str, Callable[[Canvas], object]] = {
    "line": lambda canvas: canvas.line(X - 1, Y + 3, X + 23, Y + 3),
    "thin box": lambda canvas: canvas.rect(X, Y + 3, 23, 0.6, stroke=0, fill=1),
    "slash": lambda canvas: canvas.line(X, Y - 2, X + 22, Y + 9),
    "white patch": lambda canvas: (canvas.setFillGray(1), canvas.rect(X - 1, Y - 2, 24, 12, stroke=0, fill=1)),
    "annotation": lambda canvas: annotate(canvas, "StrikeOut", (X, Y - 2, X + 23, Y + 9)),
    "pen": lambda canvas: annotate(
        canvas, "Ink", (X, Y, X + 23, Y + 9), InkList=PDFArray([PDFArray([X, Y + 3, X + 9, Y + 4, X + 23, Y + 3])])
    ),
}


@pytest.mark.parametrize("strike", STRIKES)
def test_a_struck_figure_does_not_stand(strike: str) -> None:
    lines = note_with(STRIKES[strike])
    assert cells(lines)[2] == ["Net", "~~4520~~ kg"]
    assert isinstance(outcome(lines), Reason)


def test_a_figure_that_is_typed_over_another_holds_the_note() -> None:
    assert isinstance(outcome(note_with(lambda canvas: canvas.drawString(X, Y, "4480"))), Reason)


def test_an_underline_a_frame_and_a_highlight_strike_nothing() -> None:
    def draw(canvas: Canvas) -> None:
        canvas.line(X, Y - 1.5, X + 40, Y - 1.5)
        canvas.rect(X - 20, Y + 3, 120, 40)
        canvas.highlightAnnotation("", (X, Y - 2, X + 23, Y + 9))

    assert cells(note_with(draw)) == CELLS


def test_a_note_that_is_crossed_out_is_held() -> None:
    lines = [*NOTE, "Weighed by the gate office", "Checked by the stores office", "Signed for the haulier"]
    assert outcome(note_with(lambda canvas: canvas.line(40, 290, 130, 390), lines)) is Reason.UNSURE_SCAN


BAD_FILES = {
    "locked": drawn_pdf(lambda canvas: write(canvas, NOTE), encrypt="secret"),
    "damaged or cut short": text_pdf(NOTE)[:300],
    "blank": text_pdf([]),
    "image is damaged": b"\x89PNG\r\n\x1a\n" + bytes(40),
    "not a PDF": b"Net 4520 kg",
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_unread_and_costs_no_other(cause: str) -> None:
    bad, good = read_papers([Paper("bad", BAD_FILES[cause], "x.pdf"), Paper("good", text_pdf(NOTE))])
    (error,) = bad.unread
    assert (bad.lines, error.file, cells(good.lines)) == ((), "bad", CELLS)
    assert cause in error.cause
    assert "x.pdf" in error.cause


def test_a_statement_must_be_text_on_every_page() -> None:
    def pictured(canvas: Canvas) -> None:
        canvas.drawImage(ImageReader(picture(NOTE)), 0, 0, *PAGE)

    assert cells(read_text_pdf(Paper("statement", text_pdf(NOTE, [])))) == CELLS
    with pytest.raises(InputError, match="page 2: a scan"):
        read_text_pdf(Paper("statement", drawn_pdf(lambda canvas: write(canvas, NOTE), pictured)))
    with pytest.raises(InputError, match="locked"):
        read_text_pdf(Paper("statement", BAD_FILES["locked"]))


def test_without_the_extra_a_scan_says_what_to_install(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(batch, "engine_version", lambda: None)
    (error,) = read(scan(NOTE, NOTE, kind="PDF")).unread
    assert error.cause.startswith("pages 1 to 2")
    assert 'pip install ".[ocr]"' in error.remedy
    assert read(scan(NOTE)).unread[0].remedy == error.remedy


@needs_ocr
def test_too_many_pages_are_refused() -> None:
    dot = Image.new("1", (8, 8))
    (error,) = read(saved(dot, "TIFF", save_all=True, append_images=[dot] * MAX_SCANNED_PAGES)).unread
    assert MAX_SCANNED_PAGES.cause in error.cause


@pytest.mark.parametrize("data", [text_pdf(NOTE), scan(NOTE), scan(NOTE, kind="TIFF")], ids=["PDF", "PNG", "TIFF"])
@pytest.mark.parametrize("page", [0, 2])
def test_there_is_no_image_of_a_page_that_is_not_there(data: bytes, page: int) -> None:
    with pytest.raises(InputError, match="no such page"):
        page_image(Paper("paper", data), page)


@needs_ocr
def test_too_many_pixels_are_refused() -> None:
    (error,) = read(saved(Image.new("1", (10_000, 9_000), 1))).unread
    assert "80,000,000 pixels" in error.cause


def exif_turned() -> bytes:
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(picture(NOTE).rotate(90, expand=True), "JPEG", exif=exif)


def fax() -> bytes:
    image = picture(NOTE)
    squat = image.resize((image.width, image.height // 2)).point(lambda level: 255 * (level > 150)).convert("1")
    return saved(squat, "TIFF", compression="group4", dpi=(204, 98))


def transparent() -> bytes:
    image = Image.new("RGBA", picture(NOTE).size)
    image.putalpha(ImageChops.invert(picture(NOTE)))
    return saved(image)


SCANS: dict[str, Callable[[], bytes]] = {
    "skewed": lambda: scan(NOTE, kind="JPEG", degrees=4),
    "on its side": lambda: scan(NOTE, kind="PDF", degrees=88),
    "upside down": lambda: scan(NOTE, degrees=180),
    "on its other side": lambda: scan(NOTE, degrees=270),
    "exif": exif_turned,
    "fax": fax,
    "transparent": transparent,
    "16 bits": lambda: saved(picture(NOTE).convert("I").point(lambda level: level * 200 + 5000).convert("I;16")),
}


@needs_ocr
@pytest.mark.parametrize("kind", SCANS)
def test_a_scan_is_read_however_it_lies(kind: str) -> None:
    data = SCANS[kind]()
    lines = read(data).lines
    assert cells(lines) == CELLS
    assert outcome(lines) == 4520
    assert_boxes_hold_the_ink(data, lines)


@needs_ocr
def test_a_scanners_stamp_and_hidden_text_are_not_trusted() -> None:
    def draw(canvas: Canvas) -> None:
        canvas.drawImage(ImageReader(picture(NOTE)), 0, 100, 540, 300)
        canvas.drawString(40, 20, "Scanned by the copier")
        for row in range(8):
            canvas.drawString(*place(row, 0), "Net 9999 kg", mode=3)

    assert cells(read(drawn_pdf(draw)).lines) == [*CELLS, ["Scanned by the copier"]]


@needs_ocr
def test_a_blank_page_is_unread_and_the_others_are_read() -> None:
    calls: list[tuple[int, int]] = []
    paper = Paper("fax", scan([" " * 20], NOTE, kind="TIFF"))
    pages, copy = read_papers([paper, paper], lambda done, count: calls.append((done, count)))
    assert (cells(pages.lines), {line.page for line in pages.lines}, copy.lines) == (CELLS, {2}, pages.lines)
    assert [error.cause[:13] for error in pages.unread] == ["page 1: blank"]
    assert calls == [(0, 2), (1, 2), (2, 2)]


@needs_ocr
@pytest.mark.parametrize("digits", ["1", "7", "45", "14527"])
def test_a_blot_on_a_figure_holds_the_note(digits: str) -> None:
    lines = [*NOTE[:2], "Net         14527 kg"]
    image, (left, top, right, bottom) = picture(lines), area(["", "", lines[2]], digits)
    ImageDraw.Draw(image).ellipse((left - 3, top - 6, right + 3, bottom + 6), fill=20)
    assert outcome(read(saved(image)).lines) is Reason.UNSURE_SCAN


@needs_ocr
def test_a_pen_stroke_through_a_figure_holds_the_note() -> None:
    image, (left, top, right, bottom) = picture(NOTE), area(NOTE, "4520")
    ImageDraw.Draw(image).line((left - 4, bottom - 7, right + 4, top + 7), fill=30, width=3)
    assert isinstance(outcome(read(saved(image)).lines), Reason)


@needs_ocr
def test_a_scan_that_is_crossed_out_is_held() -> None:
    image = picture([*NOTE, "Weighed by the gate office", "Checked by the stores office"])
    ImageDraw.Draw(image).line((100, 380, 620, 90), fill=30, width=3)
    assert outcome(read(saved(image)).lines) is Reason.UNSURE_SCAN


@needs_ocr
def test_a_ruled_form_with_a_dark_heading_and_a_ringed_figure() -> None:
    lines = [
        NOTE[0],
        "",
        "Description      Bags     Net kg",
        "Zinc ash         1        2000",
        "Zinc ash         5        2520",
    ]
    image, (left, top, right, bottom) = picture(lines), area(lines, "2520")
    bar = (100, round(area(lines, "Description")[1]) - 10, 780, round(area(lines, "Description")[3]) + 6)
    image.paste(ImageChops.invert(image.crop(bar)), bar)
    draw = ImageDraw.Draw(image)
    for x in (100, 444, 600, 780):
        draw.line((x, bar[3], x, bottom + 22), fill=0, width=2)
    draw.line((100, bottom + 22, 780, bottom + 22), fill=0, width=2)
    draw.ellipse((left - 24, top - 14, right + 24, bottom + 14), outline=20, width=2)
    assert cells(read(saved(image)).lines) == [re.split(" {2,}", line) for line in lines if line]


@needs_ocr
def test_a_stamp_on_a_scan_is_read() -> None:
    lines = [*NOTE, "Weighed by the gate office on Monday"]
    layer = Image.new("L", picture(lines).size, 255)
    ImageDraw.Draw(layer).text((600, 240), "CANCELLED", font=font(22, bold=True), fill=130, anchor="mm")
    stamped = ImageChops.multiply(picture(lines), layer.rotate(20, center=(600, 240), fillcolor=255))
    assert outcome(read(saved(stamped)).lines) == 0


@needs_ocr
def test_the_cache_saves_ocr_and_its_damage_costs_only_time(cache: Path) -> None:
    def read_counting() -> tuple[Pages, int]:
        calls: list[int] = []
        return read_papers([paper], lambda done, _: calls.append(done))[0], max(calls, default=0)

    paper = Paper("scan", scan(NOTE))
    first, _ = read_counting()
    assert read_counting() == (first, 0)
    (entry,) = cache.rglob("*.json")
    for damaged in (entry.read_text().replace('"4520"', '"4529"'), entry.read_text().replace("rapidocr", "other"), "{"):
        entry.write_text(damaged)
        assert read_counting() == (first, 1)


@needs_ocr
def test_a_script_with_no_guard_and_no_cache_reads_a_scan_quietly(tmp_path: Path) -> None:
    (tmp_path / "scan.tif").write_bytes(scan(NOTE, NOTE, kind="TIFF"))
    (tmp_path / "script.py").write_text(
        "from tollcheck.sources.pages import Paper, read_papers\n"
        "print(len(read_papers([Paper('scan', open('scan.tif', 'rb').read())])[0].lines))\n"
    )
    home = tmp_path / "home"
    home.mkdir()
    settings = {"TOLLCHECK_CACHE": str(tmp_path / "scan.tif"), "HOME": str(home), "XDG_CACHE_HOME": str(home)}
    inherited = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    command = [sys.executable, "script.py"]
    done = subprocess.run(command, cwd=tmp_path, env=inherited | settings, capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("6\n", "")
    # ONNX Runtime's telemetry would leave a device identifier here.
    assert not list(home.iterdir())


def doubted(text: str) -> list[Line]:
    """Lines in which what stands in braces is unsure."""
    lines = []
    for number, written in enumerate(text.split("\n"), 1):
        braces = enumerate(re.finditer(r"\{.*?\}", written))
        spans = tuple((found.start() - 2 * at, found.end() - 2 * at - 2) for at, found in braces)
        lines.append(Line("scan", number, re.sub("[{}]", "", written), page=1, unsure=spans))
    return lines


HEAD = "DESPATCH NOTE DN-20411\n"
TABLE = HEAD + "Description    Bags    Net kg\n"


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "Gross {12520} kg\nTare 8000 kg\nNet 4520 kg",
        HEAD + "Gross 12520 kg\nTare 8000 kg\nNet {4520} kg",
        HEAD + "Gross {12520} kg\nTare {8000} kg\nNet 4520 kg",
        TABLE + "Zinc ash       4       {2000}\nZinc ash       5       2520\nTotal                  4520",
        HEAD + "Date {12/03/2026}   Vehicle {KX12} {ABC}\nNet 4520 kg",
        HEAD + "Date: {1\ufffd/03/2026}\nNet 4520 kg\nSigned: {Mw}",
        HEAD + "Net 4520 kg\nPallets, not chargeable: {12}",
        HEAD + "Net {4590} kg\nCorrection: net weight should read 4520 kg",
        "DESPATCH NOTE {DN-20411}\nNet 4520 kg\nRef DN-20411",
    ],
)
def test_a_doubt_that_the_paper_settles_or_that_does_not_matter(text: str) -> None:
    assert outcome(doubted(text)) == 4520


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "Net {4520} kg",
        HEAD + "Vehicle KX12   Net {4520} kg",
        HEAD + "Net {4} 520 kg",
        HEAD + "Gross {12520} kg\nTare 8000 kg",
        HEAD + "Gross {12520} kg\nTare 8000 kg\nNet {4520} kg",
        HEAD + "Gross 12520 kg\nTare 8000 kg\nNet {4620} kg",
        HEAD + "Gross 12520 kg\nTare 8000 kg\nNet {45\ufffd} kg",
        TABLE + "Zinc ash       4       {2000}\nZinc ash       5       2520",
        TABLE + "Zinc ash       4       {SOO}\nZinc ash       5       2520",
        TABLE + "Zinc ash       4       {\ufffd}\nZinc ash       5       2520",
        HEAD + "Net 4590 kg\nCorrection: net weight should read {4520} kg",
        HEAD + "Net 4520 kg\n{mot} {aructed} {ta} {sot}",
        HEAD + "Net 4520 kg\n{\ufffd}",
        "DESPATCH NOTE {DN-20411}\nNet 4520 kg",
    ],
)
def test_a_doubt_that_may_change_the_quantity_holds(text: str) -> None:
    assert outcome(doubted(text)) is Reason.UNSURE_SCAN
