"""Render synthetic tickets as scans, run tollcheck on them, and count what it made of each.

    python benchmarks/tickets.py --seed 1

Needs the `ocr` extra, and reportlab for its fonts. Exits 1 if a wrong quantity is settled, or if under 95 % of the
office scans are read. Every booking is 1 kg, so that it tells nothing about its ticket.
"""

import argparse
import io
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from random import Random

import numpy as np
import reportlab
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

import tollcheck

DPI = 300
PAGE = (2000, 1500)
FONTS = Path(reportlab.__file__).parent / "fonts"
FACES = [  # Regular and bold: two sans, a serif and a typewriter.
    ("Vera.ttf", "VeraBd.ttf"),
    ("_a______.pfb", "_ab_____.pfb"),
    ("_er_____.pfb", "_eb_____.pfb"),
    ("com_____.pfb", "cob_____.pfb"),
]
PEN = "callig15.pfb"
FIRMS = ["Norbeck Resins Ltd", "HALDEN METALS PLC", "Quarrick Minerals", "Estover Grain Co"]
GOODS = ["Zinc ash", "Polymer regrind", "Malting barley", "Copper granules", "Talc lumps"]
REQUIRED_OFFICE_SHARE = 0.95
OUTCOMES = ("right", "held", "not tied", "wrong")

Area = tuple[float, float, float, float]


@dataclass
class Ticket:
    """`quantity` is what the paper says once it is marked; None if nothing can be settled from it."""

    ref: str
    quantity: Decimal | None
    rng: Random
    size: int
    faces: tuple[str, str]
    thousands: str
    image: Image.Image = field(default_factory=lambda: Image.new("L", PAGE, 255))
    y: float = 120
    figure: Area = (0, 0, 0, 0)

    @property
    def draw(self) -> ImageDraw.ImageDraw:
        return ImageDraw.Draw(self.image)

    def font(self, *, bold: bool = False, scale: float = 1) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(FONTS / self.faces[bold], round(self.size * scale))

    def kg(self, value: int) -> str:
        return f"{value:,}".replace(",", self.thousands)

    def row(self, *cells: tuple[float, str], bold: bool = False, scale: float = 1, figure: str = "") -> None:
        """Each cell is placed in ems from the margin; by its right end if the place is negative."""
        font = self.font(bold=bold, scale=scale)
        for ems, text in cells:
            x = 130 + abs(ems) * self.size - (font.getlength(text) if ems < 0 else 0)
            self.draw.text((x, self.y), text, font=font, fill=0)
            if figure and figure in text:
                start = x + font.getlength(text[: text.rindex(figure)])
                self.figure = self.draw.textbbox((start, self.y), figure, font=font)
        self.y += self.size * scale * 1.55

    def rule(self) -> None:
        self.draw.line((120, self.y, 130 + 35 * self.size, self.y), fill=0, width=3)
        self.y += self.size * 0.5


def heading(ticket: Ticket, title: str) -> None:
    rng = ticket.rng
    ticket.row((0, rng.choice(FIRMS)), bold=True, scale=1.3)
    ticket.row((0, title), bold=True)
    ticket.y += ticket.size * 0.6
    ticket.row((0, f"Note no: {ticket.ref}"), (18, f"Date: {rng.randint(1, 28):02}/03/2026"))
    ticket.row((0, "Batch: B-41"), (18, f"Vehicle: KX{rng.randint(10, 74)} {''.join(rng.sample('ABDLOSTZ', 3))}"))
    ticket.y += ticket.size * 0.6


def weighbridge(ticket: Ticket, net: int) -> None:
    tare, at = ticket.rng.randint(6000, 15000), ticket.rng.choice([9, -15])
    heading(ticket, "WEIGHBRIDGE TICKET")
    ticket.row((0, "Material"), (9, ticket.rng.choice(GOODS)))
    ticket.rule()
    ticket.row((0, "Gross"), (at, f"{ticket.kg(net + tare)} kg"))
    ticket.row((0, "Tare"), (at, f"{ticket.kg(tare)} kg"))
    ticket.row((0, "Net"), (at, f"{ticket.kg(net)} kg"), bold=True, figure=ticket.kg(net))


def one_line(ticket: Ticket, net: int) -> None:
    heading(ticket, "GOODS ISSUE NOTE")
    ticket.row((0, ticket.rng.choice(GOODS)), (13, f"{ticket.kg(net)} kg net"), figure=ticket.kg(net))
    ticket.row((0, f"Pallets, not chargeable: {ticket.rng.randint(1, 24)}"))


def fraction(ticket: Ticket, net: int) -> None:
    heading(ticket, "DESPATCH NOTE")
    ticket.row((0, f"Material: {ticket.rng.choice(GOODS)}"))
    ticket.row((0, f"Net weight: {net}.5 kg"), figure=f"{net}.5")
    ticket.quantity = net + Decimal("0.5")


def under_labels(ticket: Ticket, net: int) -> None:
    heading(ticket, "DESPATCH NOTE")
    top = ticket.y - ticket.size * 0.3
    ticket.row((0.5, "Material"), (13, "Pallets"), (21, "Net weight"), bold=True)
    cells = (0.5, ticket.rng.choice(GOODS)), (13, str(ticket.rng.randint(1, 24))), (21, f"{ticket.kg(net)} kg")
    ticket.row(*cells, figure=ticket.kg(net))
    for left, right in ((0, 12.5), (12.5, 20.5), (20.5, 30)):
        ticket.draw.rectangle((130 + left * ticket.size, top, 130 + right * ticket.size, ticket.y), outline=0, width=2)


def table(ticket: Ticket, net: int) -> None:
    goods, first = ticket.rng.choice(GOODS), ticket.rng.randint(net // 4, net // 2)
    heading(ticket, "DESPATCH NOTE")
    ticket.row((0, "Description"), (-19, "Bags"), (-29, "Net kg"), bold=True)
    ticket.rule()
    for part in (first, net - first):
        ticket.row((0, goods), (-19, str(ticket.rng.randint(2, 40))), (-29, ticket.kg(part)), figure=ticket.kg(part))
    if ticket.rng.random() < 0.6:
        ticket.rule()
        ticket.row((0, "Total"), (-29, ticket.kg(net)), bold=True, figure=ticket.kg(net))


def corrected(ticket: Ticket, net: int) -> None:
    one_line(ticket, net + ticket.rng.randint(20, 90))
    ticket.y += ticket.size
    ticket.row((0, f"Correction: net weight should read {ticket.kg(net)} kg"), figure=ticket.kg(net))


LAYOUTS = [weighbridge, one_line, fraction, under_labels, table, corrected]


def sign(ticket: Ticket) -> None:
    ticket.y += ticket.size * 2
    top = ticket.y
    ticket.row((0, "Signed:"))
    if ticket.rng.random() < 0.5:
        xs = [130 + ticket.size * (6 + step / 2 + ticket.rng.uniform(-0.7, 0.7)) for step in range(14)]
        points = [(x, top + ticket.size * ticket.rng.uniform(-0.6, 1.4)) for x in xs]
        ticket.draw.line(points, fill=40, width=3, joint="curve")


def blot(ticket: Ticket) -> None:
    """Over the first digit, the last, the middle or all of them. Only the true figure or a hold is right."""
    left, top, right, bottom = ticket.figure
    digit = ticket.size * 0.6
    spans = [(left, left + digit), (right - digit, right), (left + digit, right - digit / 2), (left, right)]
    start, end = ticket.rng.choice(spans)
    ticket.draw.ellipse((start - 5, top - 9, end + 3, bottom + 9), fill=ticket.rng.randint(0, 90))


def strike(ticket: Ticket) -> None:
    left, top, right, bottom = ticket.figure
    middle, slope = (top + bottom) / 2, ticket.rng.uniform(-0.4, 0.4) * (bottom - top)
    points = [(left - 12, middle + slope), ((left + right) / 2, middle + ticket.rng.uniform(-3, 3))]
    ticket.draw.line([*points, (right + 12, middle - slope)], fill=30, width=ticket.rng.randint(3, 5))
    ticket.quantity = None


def stamp(ticket: Ticket) -> None:
    rng, font = ticket.rng, ImageFont.truetype(FONTS / "VeraBd.ttf", ticket.rng.randint(80, 150))
    layer = Image.new("L", PAGE, 255)
    centre, shade = (rng.uniform(600, 1000), rng.uniform(350, ticket.y)), rng.randint(40, 160)
    word, draw = rng.choice(["CANCELLED", "VOID"]), ImageDraw.Draw(layer)
    draw.text(centre, word, font=font, fill=shade, anchor="mm")
    if rng.random() < 0.5:
        left, top, right, bottom = draw.textbbox(centre, word, font=font, anchor="mm")
        draw.rectangle((left - 25, top - 25, right + 25, bottom + 25), outline=shade, width=7)
    layer = layer.rotate(rng.uniform(-35, 35), Image.Resampling.BICUBIC, center=centre, fillcolor=255)
    ticket.image, ticket.quantity = ImageChops.multiply(ticket.image, layer), Decimal(0)


def pen_correction(ticket: Ticket) -> None:
    new = int(ticket.quantity or 0) - ticket.rng.randint(20, 90)
    layer, at = Image.new("L", PAGE, 255), (ticket.rng.uniform(150, 600), ticket.y + 100)
    font = ImageFont.truetype(FONTS / PEN, round(ticket.size * 1.4))
    ImageDraw.Draw(layer).text(at, f"net corrected to {new} kg", font=font, fill=ticket.rng.randint(30, 150))
    layer = layer.rotate(ticket.rng.uniform(-9, 6), Image.Resampling.BICUBIC, center=at, fillcolor=255)
    ticket.image, ticket.quantity = ImageChops.multiply(ticket.image, layer), Decimal(new)


MARKS = [blot, strike, stamp, blot, pen_correction]


def scanned(image: Image.Image, rng: Random, dpi: int, skew: float, blur: float, noise: float) -> Image.Image:
    image = image.rotate(rng.uniform(-skew, skew), Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    image = image.filter(ImageFilter.GaussianBlur(blur))
    image = image.resize((image.width * dpi // DPI, image.height * dpi // DPI), Image.Resampling.BOX)
    grain = np.random.default_rng(rng.getrandbits(32)).normal(0, noise, (image.height, image.width))
    levels = np.asarray(image) * rng.uniform(0.8, 0.9) + rng.uniform(10, 25) + grain
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8))


def one_bit(image: Image.Image, threshold: int) -> Image.Image:
    return image.point(lambda level: 255 * (level > threshold)).convert("1")


def saved(image: Image.Image, kind: str, **options: object) -> tuple[str, bytes]:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return kind.lower(), file.getvalue()


def clean(image: Image.Image, rng: Random) -> tuple[str, bytes]:
    return saved(image, rng.choice(["PNG", "TIFF"]))


def office(image: Image.Image, rng: Random) -> tuple[str, bytes]:
    """A copier: 200 to 300 dpi, grey or black and white, up to 3 degrees askew, one in four turned."""
    dpi = rng.choice([200, 240, 300])
    image = scanned(image, rng, dpi, skew=3, blur=rng.uniform(0.5, 1.1), noise=rng.uniform(2, 9))
    image = image.rotate(rng.choice([90, 180, 270]) if rng.random() < 0.25 else 0, expand=True)
    if rng.random() < 0.4:
        return saved(one_bit(image, rng.randint(145, 170)), rng.choice(["PNG", "PDF"]), resolution=dpi)
    return saved(image, rng.choice(["JPEG", "PDF"]), quality=rng.randint(55, 85), resolution=dpi)


def fax(image: Image.Image, rng: Random) -> tuple[str, bytes]:
    """204 by 98 dpi, one bit."""
    image = scanned(image, rng, 204, skew=2, blur=0.8, noise=14)
    image = image.resize((image.width, image.height * 98 // 204), Image.Resampling.BOX)
    return saved(one_bit(image, rng.randint(150, 180)), "TIFF", compression="group4", dpi=(204, 98))


def photo(image: Image.Image, rng: Random) -> tuple[str, bytes]:
    """Askew and in perspective on a dark desk, with a shadow, and stored on its side with an EXIF orientation."""
    width, height = image.size
    corners = [(-100, -100), (-100, height + 100), (width + 100, height + 100), (width + 100, -100)]
    quad = [each + rng.uniform(-60, 60) for corner in corners for each in corner]
    image = image.transform(image.size, Image.Transform.QUAD, quad, Image.Resampling.BICUBIC, fillcolor=70)
    image = image.rotate(rng.uniform(-10, 10), Image.Resampling.BICUBIC, expand=True, fillcolor=70)
    image = scanned(image, rng, rng.randint(180, 260), skew=0, blur=rng.uniform(0.8, 1.6), noise=5)
    shadow = np.linspace(rng.uniform(0.5, 1), rng.uniform(0.6, 1), image.width)
    image, exif = Image.fromarray((np.asarray(image) * shadow).astype(np.uint8)), Image.Exif()
    exif[0x0112] = 6
    return saved(image.rotate(90, expand=True), "JPEG", quality=70, exif=exif)


def bad(image: Image.Image, rng: Random) -> tuple[str, bytes]:
    """75 to 130 dpi, blurred and grainy, with white streaks and specks."""
    draw = ImageDraw.Draw(image)
    for x in (rng.uniform(100, 1500) for _ in range(rng.randint(0, 6))):
        draw.line((x, 0, x, image.height), fill=255, width=rng.randint(2, 7))
    for _ in range(rng.randint(50, 500)):
        draw.circle((rng.uniform(0, image.width), rng.uniform(0, image.height)), rng.uniform(1, 4), fill=0)
    image = scanned(image, rng, rng.randint(75, 130), skew=5, blur=rng.uniform(1.2, 2.4), noise=rng.uniform(8, 18))
    if rng.random() < 0.4:
        return saved(one_bit(image, rng.randint(155, 185)), "PNG")
    return saved(image, "JPEG", quality=rng.randint(15, 40))


QUALITIES: dict[str, tuple[int, Callable[[Image.Image, Random], tuple[str, bytes]]]] = {
    "clean": (20, clean),
    "office": (60, office),
    "fax": (25, fax),
    "photo": (25, photo),
    "bad": (35, bad),
    "marked": (35, office),
}


def make_ticket(seed: int, quality: str, index: int) -> Ticket:
    """The ticket depends on nothing but the arguments, so that one quality can be run alone."""
    rng = Random(f"{seed} {quality} {index}")
    serial = 10_000 * (1 + list(QUALITIES).index(quality)) + 100 * index + rng.randrange(100)
    ref, net = f"{rng.choice(['DN-', 'GI', 'WB/26/'])}{serial}", round(10 ** rng.uniform(2.3, 4.4))
    size = round(rng.uniform(9, 12) * DPI / 72)
    ticket = Ticket(ref, Decimal(net), rng, size, rng.choice(FACES), rng.choice(["", "", ",", " "]))
    LAYOUTS[index % len(LAYOUTS)](ticket, net)
    sign(ticket)
    if quality == "marked":
        MARKS[index % len(MARKS)](ticket)
    return ticket


def write_period(folder: Path, seed: int, quality: str) -> dict[str, Decimal | None]:
    """A period folder with one quality's tickets. Gives the true quantity of each reference."""
    count, scan = QUALITIES[quality]
    (folder / "notes").mkdir(parents=True, exist_ok=True)
    truth = {}
    for index in range(count):
        ticket = make_ticket(seed, quality, index)
        extension, data = scan(ticket.image, ticket.rng)
        (folder / "notes" / f"{index:03}.{extension}").write_bytes(data)
        truth[ticket.ref] = ticket.quantity
    bookings = "".join(f"B-41,{ref},issue,1\n" for ref in truth)
    (folder / "movements.csv").write_text(f"Batch,Reference,Kind,Quantity\n{bookings}")
    (folder / "statement.csv").write_text(f"Batch,Provided,Consumed,Returned,Loss,Output\nB-41,{count},0,0,0,0\n")
    terms = "yield_min_bp = 9000\nyield_max_bp = 9900\nloss_allowance_bp = 50\ndecimals = 1\n"
    (folder / "contract.toml").write_text(f'{terms}[authorised_provided_kg]\n"B-41" = 1000000\n')
    return truth


def score(folder: Path, truth: dict[str, Decimal | None], *, verbose: bool) -> Counter[str]:
    result = tollcheck.reconcile(folder)
    if result.refused:
        raise result.refused[0]
    counts: Counter[str] = Counter()
    for movement in result.statements[0].batches[0].movements:
        if movement.status is tollcheck.Status.NO_NOTE:
            outcome = "not tied"
        elif movement.held:
            outcome = "held"
        else:
            outcome = "right" if movement.noted == truth[movement.ref] else "wrong"
        counts[outcome] += 1
        if outcome == "wrong" or (verbose and outcome != "right"):
            why = movement.held.reason if movement.held else movement.noted
            lines = movement.held.lines if movement.held else filter(None, [movement.line])
            shown = [" ".join(line.text.split()) for line in lines]
            print(folder.name, movement.ref, outcome, f"(true: {truth[movement.ref]})", why, shown, file=sys.stderr)
    return counts


def run(folder: Path, seed: int, qualities: Sequence[str], *, verbose: bool) -> bool:
    print(f"| quality | tickets | {' | '.join(OUTCOMES)} | seconds a page |\n|{'---|' * (len(OUTCOMES) + 3)}")
    passed = True
    for quality in qualities:
        truth = write_period(folder / quality, seed, quality)
        started = time.perf_counter()
        counts = score(folder / quality, truth, verbose=verbose)
        seconds = (time.perf_counter() - started) / len(truth)
        print(f"| {quality} | {len(truth)} | {' | '.join(str(counts[each]) for each in OUTCOMES)} | {seconds:.2f} |")
        is_short = quality == "office" and counts["right"] < REQUIRED_OFFICE_SHARE * len(truth)
        passed = passed and not counts["wrong"] and not is_short
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=list(QUALITIES), default=list(QUALITIES))
    parser.add_argument("--keep", type=Path, help="write the tickets and the OCR cache to this folder, and leave them")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each ticket that was not read right")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        os.environ["TOLLCHECK_CACHE"] = str(folder / "cache")
        return 0 if run(folder, arguments.seed, arguments.only, verbose=arguments.verbose) else 1


if __name__ == "__main__":
    sys.exit(main())
