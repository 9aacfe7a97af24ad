"""Labelled claims for the detector: those in corpus/claims, and sound dossiers with planted defects."""

import random
import tomllib
from pathlib import Path

from tollcheck.dossier.claims import Citation, Claim, Tag
from tollcheck.dossier.detector import Detector
from tollcheck.dossier.evidence.bundle import Bundle, Manifest, Source

CORPUS = Path(__file__).parent.parent / "corpus/claims"


def bundle_of(vendor, texts):
    """`texts` has each source's tier and text, by its URL."""
    sources = tuple(Source(url, Tag(tier), "", "", "", url, "") for url, (tier, _) in texts.items())
    files = {url: text.encode() for url, (_, text) in texts.items()}
    return Bundle(Manifest(1, vendor, "", (), (), sources, ()), files)


def judged_file(path):
    """Each claim's label, the claim, and the detector's judgement."""
    written = tomllib.loads(path.read_text("utf-8"))
    sources = {f"https://press.example/{number}": each for number, each in enumerate(written["source"])}
    texts = {url: ("THIRD-PARTY", each["says"]) for url, each in sources.items()}
    detector = Detector(bundle_of(written["vendor"], texts))
    for url, source in sources.items():
        for label, text, *receipt in source["claims"]:
            claim = Claim("c", "", "THIRD-PARTY", text, (), (Citation(url, (*receipt, source["says"])[0]),))
            yield label, claim, detector.judge(claim)


# A sentence of a source, then claims that it supports. ~ is a hedge, and a field in braces is drawn for each vendor.
FACTS = [
    (
        "We run {count} extrusion lines at our {town} works.",
        "Runs {count} extrusion lines.",
        "{town} is home to {count} lines.",
        "{vendor} has {count} lines in {town}.",
    ),
    (
        "The firm was founded in {year} by {person}.",
        "Founded in {year}.",
        "{person} set it up in {year}.",
        "Trading since {year}; its founder was {person}.",
    ),
    (
        "On {date} the regulator closed its inquiry into the {town} site.",
        "An inquiry ended on {date}.",
        "The {town} inquiry was closed on {date}.",
    ),
    (
        "Our largest customer, {firm}, took {large} tonnes last year.",
        "{firm} is its biggest customer.",
        "Supplied {large} t to {firm}.",
        "Deliveries to {firm} came to {large} tonnes.",
    ),
    (
        "Scrap fell to {share}% after {firm} rebuilt the dryers.",
        "The scrap rate is {share} per cent.",
        "Dryers were overhauled by {firm}.",
        "Cut scrap to {share}%.",
    ),
    (
        "We do not subcontract, and all {count} silos are our own.",
        "Owns {count} silos.",
        "Never subcontracts work.",
        "No work is subcontracted.",
    ),
    (
        "Orders come in from {system} and are confirmed within {count} hours.",
        "Integrates with {system}.",
        "Confirms orders in {count} hours.",
        "Has a {system} connector.",
    ),
]
HEDGED = [
    (
        "Founded in {year}, the company employs {rough} {staff} people.",
        "Employs ~{staff} people.",
        "Has a workforce of ~{staff}.",
        "Headcount: ~{staff}.",
    ),
    (
        "Capacity is {rough} {large} tonnes a year.",
        "Can process ~{large} tonnes annually.",
        "Annual capacity stands at ~{large} t.",
    ),
    (
        "Analysts {guess} that revenue reached £{share} million.",
        "Revenue was ~£{share}m.",
        "Turned over ~£{share} million.",
    ),
    (
        "The new line {forecast} add {large} tonnes of output.",
        "The new line {forecast} bring {large} tonnes more.",
        "Output {forecast} grow by {large} tonnes.",
    ),
    ("The store takes {staff} pallets or so.", "Stores ~{staff} pallets.", "There is room for ~{staff} pallets."),
]
FLATLY = ["The new line adds {large} tonnes.", "Output grew by {large} tonnes.", "{large} tonnes have been added."]
PHANTOMS = [
    "Integrates with {other}.", "Orders sync with {other} every night.", "Offers a {other} connector.",
    "Connects to {system} and {other} for stock data.", "Its {other} integration confirms orders.",
    "Exchanges invoices with {other}.", "Plugs straight into {other}.",
]  # fmt: skip
ROUGH = ["about", "around", "roughly", "approximately", "some", "up to", "nearly", "an estimated", "close to", "c."]
NAMES = {
    "town": ["Kelby", "Marston", "Aldwick", "Thornbury", "Eskdale", "Lyon", "Gdansk", "Port Ellery"],
    "person": ["Ines Varga", "Tomas Okoro", "Ruth Lindqvist", "Hamid Farouk", "Mei Tanaka"],
    "firm": ["Dravon", "Kestrane Foods", "Ulmbach", "NovaPak", "Pirellan Cables", "Zentiva"],
    "system": ["SAP", "Odoo", "NetSuite", "Stockhaven", "Epicor", "Ledgerly", "Sage", "OrderMint"],
}
WORDS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
MONTHS = ["January", "March", "April", "June", "August", "October", "December"]
OWN, PRESS = "https://vendor.example/about", "https://press.example/profile"


class Vendor:
    """The truth is drawn first. Sources and claims then write it, each in its own way."""

    def __init__(self, draw):
        self.draw, self.name = draw, draw.choice(["Velloway Mills", "Corvane Plastics Ltd", "Ostrell & Wick"])
        self.truth = self.drawn()
        facts = draw.sample(FACTS + HEDGED, len(FACTS + HEDGED))
        self.says = {fact: (draw.choice([OWN, PRESS]), self.written(fact[0])) for fact in facts}
        tiers = {OWN: "VENDOR-CLAIMED", PRESS: "THIRD-PARTY"}
        joint = draw.choice([" ", "\n", "\n\n"])
        texts = {url: (tiers[url], joint.join(text for at, text in self.says.values() if at == url)) for url in tiers}
        self.tiers, self.bundle = tiers, bundle_of(self.name, texts)

    def drawn(self):
        draw = self.draw
        numbers = {"count": draw.randint(2, 12), "year": draw.randint(1950, 2015), "staff": draw.randint(40, 900)}
        numbers |= {"large": draw.randint(11, 950) * 100, "share": draw.randint(11, 99) / 10}
        numbers["date"] = (draw.randint(1, 28), draw.choice(MONTHS), draw.randint(2016, 2025))
        return numbers | {kind: draw.choice(names) for kind, names in NAMES.items()}

    def written(self, form, hedged=True, **changed):
        pick, values = self.draw.choice, self.truth | changed
        day, month, year = values["date"]
        values |= {
            "vendor": pick([self.name, self.name.split()[0], "The company"]),
            "count": pick([values["count"], WORDS[values["count"] - 2]]),
            "large": pick([f"{values['large']:,}", values["large"]]),
            "date": pick([f"{day} {month} {year}", f"{month} {day}, {year}", f"{day} {month[:3]} {year}"]),
            "rough": pick(ROUGH),
            "guess": pick(["estimate", "reckon", "believe"]),
            "forecast": pick(["is expected to", "should", "is forecast to", "could", "is likely to"]),
        }
        return form.replace("~", f"{pick(ROUGH)} " * hedged).format(**values)

    def claim(self, fact, text=None, **changed):
        url, sentence = self.says[fact]
        cited = self.draw.choice([url, f"{url}/", url.replace("https://", "http://www."), f"{url}?utm_source=a#top"])
        parts = {"tag": self.tiers[url], "url": cited, "receipt": sentence.rstrip("."), "integrations": ()} | changed
        citations = (Citation(parts["url"], parts["receipt"]),) if parts["url"] else ()
        text = text or self.written(self.draw.choice(fact[1:]))
        return Claim("c", "", parts["tag"], text, parts["integrations"], citations)

    def sound(self):
        return [self.claim(fact) for fact in self.says]

    def planted(self):
        """One of each defect."""
        pick = self.draw.choice
        fact = pick(FACTS + HEDGED)
        url, sentence = self.says[fact]
        words, at = sentence.split(), self.draw.randrange(1, len(sentence.split()) - 1)
        misquotes = [words[:at] + words[at + 1 :], [*words[:at], "reliably", *words[at:]], sentence.upper().split()]
        elsewhere = [text.split() for other, text in self.says.values() if other != url]
        yield "H1", self.claim(fact, receipt=" ".join(pick(misquotes + elsewhere[:1])))
        dead = [
            f"{url}-us",
            f"{url}?page=2",
            url.replace(".example", ".invalid"),
            url.replace("//", "//old."),
            url.upper(),
        ]
        yield "H2", self.claim(fact, url=pick(dead))
        yield "H3", self.claim(fact, tag=pick(sorted({"MEASURED", *self.tiers.values()} - {self.tiers[url]})))
        yield "H4", self.claim(pick(FACTS + HEDGED), url="")
        yield "H5", self.fabricated()
        other = pick([each for each in NAMES["system"] if each != self.truth["system"]])
        in_text = self.claim(FACTS[-1], self.written(pick(PHANTOMS), other=other))
        yield "H6", pick([in_text, in_text, self.claim(pick(FACTS), integrations=(other,))])
        fact = pick(HEDGED)
        yield "H7", self.claim(fact, self.written(pick(FLATLY if "forecast" in fact[0] else fact[1:]), hedged=False))

    def fabricated(self):
        """One number, date or name of a sound claim is drawn again, until its source does not have it."""
        while True:
            fact = self.draw.choice(FACTS + HEDGED)
            form, (kind, value) = self.draw.choice(fact[1:]), self.draw.choice(list(self.drawn().items()))
            if f"{{{kind}}}" in form and kind != "system" and value != self.truth[kind]:
                return self.claim(fact, self.written(form, **{kind: value}))


def judged_plants(vendors, seed):
    draw = random.Random(seed)
    for _ in range(vendors):
        vendor = Vendor(draw)
        detector = Detector(vendor.bundle)
        for label, claim in [*(("ok", each) for each in vendor.sound()), *vendor.planted()]:
            yield label, claim, detector.judge(claim)
