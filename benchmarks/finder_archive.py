"""An invented archive, and queries whose answers are known because each is made from its document."""

import random
import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import product
from pathlib import Path

from finder_wordings import Wordings

ROUTINE = ["", "", "Driver signed.", "All in good order.", "Pallets exchanged.", "Checked at the gate.", "Seal intact."]
# A clerk's name makes nearly every text differ in its words, so that each has to be embedded.
NAMES = (
    ("Ash", "Black", "Brad", "Brom", "Carl", "Dun", "Fair", "Hart", "Kings", "Lang", "Mar", "Red", "Stan", "Whit"),
    ("by", "croft", "den", "field", "ford", "ham", "ley", "more", "ton", "well", "wick", "wood", "worth"),
)
SERIES = {"DN": "Despatch note", "GR": "Goods received note", "RT": "Return note"}
SLIPS = ("swapped", "lookalike", "lost zeros", "lost prefix", "ending", "dropped digit", "wrong digit", "misfiled")


@dataclass(frozen=True)
class Paper:
    series: str
    digits: str
    day: date
    batch: str
    goods: str
    weight: int
    ticket: int
    remark: str
    is_mail: bool
    clerk: str

    @property
    def ref(self) -> str:
        return f"{self.series}-{self.digits}"

    @property
    def text(self) -> str:
        if self.is_mail:
            head = f"From: stores@larkfield.example\nDate: {self.day:%d %b %Y}\nSubject: {self.ref} {self.goods}\n"
            return f"{head}\n{self.remark or 'Booked in today.'}\nNet {self.weight:,} kg.\n{self.clerk}\n"
        head = f"{SERIES[self.series]} {self.ref}   {self.day:%d %b %Y}   Batch {self.batch}\n"
        load = f"{self.goods.capitalize()}, {self.weight:,} kg net, ticket {self.ticket}"
        return f"{head}{load}\n{self.remark}\nSigned {self.clerk}\n"


@dataclass(frozen=True)
class Query:
    """`answer` is a file, or empty if the archive has none."""

    group: str
    kind: str
    text: str
    answer: str


def file_of(position: int) -> str:
    return f"box-{position % 50:02}/{position:06}.txt"


def papers_for(chance: random.Random, wordings: Wordings, count: int, gap: int) -> list[Paper]:
    """Each series uses one number in `gap`. A tenth are near twins: another's load, under a number one digit away.

    Each event befalls each of the goods once, whatever the count, so a question has 32 rivals that are half right.
    """
    numbers = [(series, number) for series in SERIES for number in range(10_000, 10_000 + count * gap // 3 + 1)]
    papers = [_paper(chance, list(wordings.goods), *each) for each in chance.sample(numbers, count - count // 10)]
    taken = {paper.ref for paper in papers}
    while len(papers) < count:
        twin = chance.choice(papers)
        twin = replace(twin, digits=_wrong_digit(chance, twin.digits), ticket=twin.ticket + 1)
        if twin.ref not in taken:
            taken.add(twin.ref)
            papers.append(twin)
    chance.shuffle(papers)
    for at, ((remark, _), goods) in enumerate(product(wordings.events, wordings.goods)):
        papers[at] = replace(papers[at], remark=remark, goods=goods)
    return papers


def _paper(chance: random.Random, all_goods: list[str], series: str, number: int) -> Paper:
    day = date(2026, 1, 1) + timedelta(chance.randrange(365))
    batch, goods = f"B-{chance.randrange(100, 900)}", chance.choice(all_goods)
    clerk = f"{chance.choice('ABCDEFGHJKLMNPRSTW')}. {chance.choice(NAMES[0])}{chance.choice(NAMES[1])}"
    weight, ticket = chance.randrange(200, 26_000), chance.randrange(30_000_000, 40_000_000)
    return Paper(
        series, f"{number:07}", day, batch, goods, weight, ticket, chance.choice(ROUTINE), chance.random() < 0.3, clerk
    )


def _wrong_digit(chance: random.Random, digits: str) -> str:
    at = chance.randrange(len(digits) - 4, len(digits))
    return digits[:at] + chance.choice([each for each in "0123456789" if each != digits[at]]) + digits[at + 1 :]


def _mistyped(chance: random.Random, paper: Paper, slip: str) -> str:
    digits, at = paper.digits, chance.randrange(3, 6)
    swapped = f"{paper.series}-{digits[:at]}{digits[at + 1]}{digits[at]}{digits[at + 2 :]}"
    return {
        "swapped": swapped,
        "misfiled": swapped,
        "lookalike": f"{paper.series}-{digits.replace('0', 'O', chance.randint(1, 3)).replace('1', 'l', 1)}",
        "lost zeros": f"{paper.series.lower()} {digits.lstrip('0')}",
        "lost prefix": chance.choice([digits, digits.lstrip("0")]),
        "ending": f"note ending {digits[-4:]}",
        "dropped digit": f"{paper.series}-{digits[:at]}{digits[at + 1 :]}",
        "wrong digit": f"{paper.series}-{_wrong_digit(chance, digits)}",
    }[slip]


def build(folder: Path, seed: int, wordings: Wordings, count: int = 5000, gap: int = 40) -> list[Query]:
    """Write the archive. Of the queries, 100 are references, 100 are questions, and 20 have no answer."""
    chance = random.Random(seed)
    papers = papers_for(chance, wordings, count, gap)
    texts, taken = [paper.text for paper in papers], {paper.ref for paper in papers}
    queries: list[Query] = []
    for at in chance.sample(range(count), count):
        slip, paper = SLIPS[len(queries) % len(SLIPS)], papers[at]
        typed = _mistyped(chance, paper, slip)
        if len(queries) < 100 and typed not in taken:  # A slip that gives another paper's number cannot be seen.
            if slip == "misfiled":
                texts[at], typed = paper.text.replace(paper.ref, typed), paper.ref
            queries.append(Query("references", slip, typed, file_of(at)))
    stories = list(product(wordings.events, wordings.goods))
    for at in chance.sample(range(len(stories)), 100):
        (_, event), goods = stories[at]
        queries.append(_question(chance, papers[at], wordings.goods[goods], event, at))
    while len(queries) < 210:
        ref = f"{chance.choice(list(SERIES))}-{chance.randrange(10_000, 10_000 + count * gap // 3 + 1):07}"
        queries += [Query("no answer", "reference", ref, "")] * (ref not in taken)
    queries += [Query("no answer", "question", text, "") for text in wordings.absent]
    for at, text in enumerate(texts):
        (folder / file_of(at)).parent.mkdir(parents=True, exist_ok=True)
        (folder / file_of(at)).write_text(text, "utf-8")
    return queries


def _question(chance: random.Random, paper: Paper, goods: str, event: str, at: int) -> Query:
    """Half name the month in full, which the paper abbreviates."""
    when = f" in {paper.day:%B}" if chance.random() < 0.5 and paper.day.month != 5 else ""
    text = f"the {'mail' if paper.is_mail else 'one'} about the {goods} where {event}{when}"
    shared = set(re.findall(r"[a-z]{5,}", text.casefold())) & set(re.findall(r"[a-z]+", paper.text.casefold()))
    if shared - {"there", "where"}:
        raise ValueError(f"{text!r} uses the document's own words: {shared}")
    return Query("questions", "with month" if when else "without month", text, file_of(at))
