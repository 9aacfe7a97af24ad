"""What the invented papers say, and what somebody who remembers one asks. No word of substance is in both.

The finder's thresholds were set on `tuning`. Keep `held-out` for figures: whoever tunes on it must write another.
"""

from typing import NamedTuple


class Wordings(NamedTuple):
    """`events` and `goods` pair the paper's words with the question's. No paper answers a question in `absent`."""

    events: list[tuple[str, str]]
    goods: dict[str, str]
    absent: list[str]


_EVENTS = [
    ("The load arrived soaked by rain, so the gatehouse weighed it again.", "wet delivery went back over the scales"),
    ("A forklift tore several sacks open and some was spilt.", "bags got ripped by the pallet truck"),
    ("The lorry broke down on the motorway and came a day late.", "vehicle had engine trouble and was delayed"),
    ("Mouse droppings were seen on the top layer.", "there were signs of rodents"),
    ("The seal on the trailer door had been cut before arrival.", "security tag looked tampered with"),
    ("The driver would not sign and left without his copy.", "haulier refused to give a signature"),
    ("The weighbridge was out of order, so we estimated the figure.", "scales were faulty and we had to guess"),
    ("There was a strong smell of diesel inside the trailer.", "cargo had a fuel odour"),
    ("Customs held the container at the port for inspection.", "shipment was detained by border officials"),
    ("Green mould was growing on the bottom row.", "fungus had appeared"),
    ("It was taken to the wrong warehouse by mistake.", "shipment ended up at an incorrect depot"),
    ("Snow and ice closed the road until noon.", "winter weather blocked the route"),
    ("The laboratory found metal fragments in the sample.", "testing showed bits of steel"),
    ("Two pallets were stolen from the yard overnight.", "thieves took some stock"),
    ("A fire alarm stopped the unloading for an hour.", "smoke warning interrupted work"),
    ("The labels showed a best-before date already past.", "stock had expired"),
    ("The chiller failed and the goods became too warm.", "refrigeration broke and it overheated"),
    ("A storeman hurt his back lifting and went to hospital.", "worker was injured"),
    ("The same invoice was sent to us twice.", "we got a duplicate bill"),
    ("Weevils and moths were crawling in the packaging.", "there was an insect infestation"),
    ("The stack toppled over when the lorry braked hard.", "cargo collapsed after a sudden stop"),
    ("A power cut shut the computers down, so this is handwritten.", "electricity outage meant using pen and paper"),
    ("The dockers were on strike all week.", "industrial action hit the harbour"),
    ("Shards of a broken bottle lay among the goods.", "glass contamination turned up"),
]
_GOODS = {
    "cocoa beans": "raw chocolate ingredient",
    "wheat": "cereal grain",
    "almonds": "nuts",
    "raisins": "dried fruit",
    "cinnamon": "spice",
    "lentils": "pulses",
    "arabica": "coffee",
    "cheddar": "cheese",
    "salmon": "fish",
    "sucrose": "sugar",
}
_ABSENT = [
    *("who won the football match", "the lease for the new office", "recipe for the staff barbecue"),
    *("pension scheme enrolment letter", "the mail about the lost cat", "holiday rota for the summer"),
    *("the mail where a swan got into the canteen", "quote for repainting the boardroom"),
    *("password reset for the payroll website", "the note about the earthquake"),
]

_OTHER_EVENTS = [
    ("Pigeons had nested above the bay and fouled the wrapping.", "birds had made a mess"),
    ("The tail lift jammed, so everything came off by hand.", "equipment got stuck and we unloaded manually"),
    ("Police stopped the wagon for exceeding its axle limit.", "truck was pulled over as too heavy"),
    ("The ferry was cancelled because of gales.", "boat didn't sail in the storm"),
    ("The cartons were printed in German only.", "boxes had a foreign language on them"),
    ("A burst pipe flooded the aisle where it stood.", "plumbing leak left water everywhere"),
    ("The driver smelt of beer and was sent home.", "trucker seemed drunk"),
    ("The lorry reversed into our gatepost and bent it.", "vehicle crashed and damaged the entrance"),
    ("The organic certificate was not enclosed.", "proof of pesticide-free farming was absent"),
    ("It turned up at three in the morning with nobody on site.", "delivery came at night while we were closed"),
    ("The price charged is higher than we agreed.", "supplier overbilled us"),
    ("Everything had frozen solid in the unheated shed.", "cold turned it to ice"),
    ("Grit and pebbles were mixed in with it.", "it contained small stones"),
    ("The barcodes were smudged and would not scan.", "stickers were unreadable by the machine"),
    ("A tyre burst on the bypass and had to be changed.", "truck got a puncture"),
    ("The auditor attended and counted every unit himself.", "an accountant watched the stocktake"),
    ("The drums were badly rusted round the rims.", "barrels showed corrosion"),
    ("The buyer rang to call off the remainder of the order.", "customer phoned and cancelled the rest"),
    ("A trainee keyed the figure in on her first day.", "new apprentice did the data entry"),
    ("Protesters blocked the street outside for hours.", "a demonstration held up traffic"),
    ("The colour was much darker than the approved standard.", "shade looked off"),
    ("The pallet boards were rotten and snapped.", "wooden base had decayed and broke"),
    ("We have lodged a claim with our underwriters.", "insurance company was asked to pay"),
    ("The driver fainted and an ambulance was called.", "somebody passed out and needed paramedics"),
]
_OTHER_GOODS = {
    "oranges": "citrus fruit",
    "basil": "herb",
    "prawns": "shellfish",
    "mutton": "sheep meat",
    "carrots": "root vegetables",
    "darjeeling": "tea",
    "spaghetti": "pasta",
    "merlot": "wine",
    "yoghurt": "dairy product",
    "basmati": "rice",
}
_OTHER_ABSENT = [
    *("minutes of the annual shareholder meeting", "the mail about the car park permits", "tickets for the theatre"),
    *("maternity leave policy", "the note about the volcano", "who is organising the retirement party"),
    *("the mail where the website was hacked", "dentist appointment reminder", "design of the new logo"),
    "the one about the piano that needed tuning",
]

WORDINGS = {
    "tuning": Wordings(_EVENTS, _GOODS, _ABSENT),
    "held-out": Wordings(_OTHER_EVENTS, _OTHER_GOODS, _OTHER_ABSENT),
}
