"""A note that is played again from another of its shape must come out just as the reader reads it."""

import os
import pickle
import re
from decimal import Decimal
from random import Random

import cases
import pytest

from tollcheck.core.places import Document, Line
from tollcheck.core.quantities import exact
from tollcheck.core.readings import Reason
from tollcheck.core.records import Measure
from tollcheck.reading import replay
from tollcheck.reading.filing import file_notes
from tollcheck.reading.paper import Setting
from tollcheck.reading.reader import read_note
from tollcheck.reading.references import Index
from tollcheck.reading.vocabulary import vocabulary

# After a change to the reader, set this to 1 to try every note of the corpus.
ONE_IN = int(os.environ.get("TOLLCHECK_TEST_ONE_IN", "25"))


def both_ways(texts, ref="DN-4410", batch="K-7", refs=(), parties=("", "")):
    documents = [
        Document(tuple(Line(f"{at}.txt", number, each) for number, each in enumerate(text.split("\n"), 1)))
        for at, text in enumerate(texts)
    ]
    with exact():
        setting = Setting(Measure(), vocabulary(), Index([ref, *refs]), Index([batch]), *parties)
        filing, setting = file_notes(documents, setting)
        return [(replay.Replayer(setting).read(each), read_note(each, setting)) for each in filing.notes.values()]


def with_other_digits(texts, kept, dice):
    """Some runs of digits are changed: at random, to another of the note's, by one, or to what words often are."""
    runs = re.findall("[0-9]+", "\n".join(texts))
    share, changed = dice.choice((0.1, 0.3, 0.9)), {}

    def other(found):
        run, size = found[0], len(found[0])
        if run in kept or dice.random() > share:
            return run
        choices = (
            dice.randrange(10**size),
            dice.choice([each for each in runs if len(each) == size]),
            int(run) + dice.choice((-1, 1, 10)),
            dice.choice((0, 1, 2, 3, 12, 20, 45, 2026)),
            int(dice.choice(runs)) - int(dice.choice(runs)),
        )
        new = str(dice.choice(choices)).lstrip("-").zfill(size)[-size:]
        return changed.setdefault(run, new) if dice.random() < 0.7 else new

    return [re.sub("[0-9]+", other, text) for text in texts]


def test_no_change_of_digits_makes_a_replayed_note_differ():
    played = 0
    for case in cases.load(cases.CORPUS / "notes")[::ONE_IN]:
        dice, texts = Random(case["id"]), case["documents"]
        kept = re.findall("[0-9]+", case["ref"])
        for turn in range(8):
            tried = with_other_digits(texts, kept, dice) if turn else texts
            pairs = both_ways(tried, case["ref"], case["batch"])
            assert all(again == read for again, read in pairs), tried
            if not any(type(again.steps) is not tuple for again, _ in pairs) and not turn:
                break
            played += 1
    assert played > 200


@pytest.mark.parametrize(
    ("form", "first", "second", "expected"),
    [
        ("Gross 18500 kg\nTare 14000 kg\nNet {} kg", "4500", "4600", Reason.FIGURES_DISAGREE),
        ("Gross {} kg\nTare 14000 kg", "18500", "18620", 4620),
        ("Net 4500 kg\nCorrected to {} kg net.", "4550", "1100", Reason.CORRECTION_UNCLEAR),
        ("Page 1 of {}\nNet 4500 kg", "1", "2", Reason.CONTINUATION_MISSING),
        ("Net {} kg", "4,500", "4,050", 4050),
        ("Net 9921 lb ({} kg)", "4500", "1500", Reason.OTHER_UNIT),
    ],
)
def test_the_same_shape_with_other_figures_may_end_otherwise(form, first, second, expected):
    [(one, _)] = both_ways(["Despatch note DN-4410\n" + form.format(first)])
    [(other, read)] = both_ways(["Despatch note DN-4410\n" + form.format(second)])
    assert type(one.steps) is not tuple
    assert other == read
    assert getattr(other.reading, "quantity", None) == expected or other.reading.reason is expected


def test_a_shape_is_read_once(monkeypatch):
    note = "Despatch note {}   2026-03-{}\nBatch K-7\nNet weight {} kg   ticket {}"
    both_ways([note.format("DN-4410", 11, 4500, 80112)])
    monkeypatch.setattr(replay, "read_sheets", None)
    monkeypatch.setattr(replay, "read_note", None)
    [(again, _)] = both_ways([note.format("DN-4522", 19, 3875, 80260)], "DN-4522")
    said = again.particulars
    assert (again.reading.quantity, said.dates[0].day, said.tickets[0][0]) == (Decimal(3875), 19, "80260")


def test_other_bookings_and_names_are_not_taken_for_the_same():
    note = "Despatch note 771001\nOrder 552001\nNet 4500 kg\nMarren corrected it to 4550 kg."
    for refs in ((), ("552001",)):
        for parties in (("", ""), ("Marren Ltd", "Holt"), ("Holt", "Marren Ltd")):
            assert all(again == read for again, read in both_ways([note], "771001", refs=refs, parties=parties))


def test_the_working_travels_between_processes():
    [(again, read)] = both_ways(["Despatch note DN-4410\nNet 4500 kg"])
    assert pickle.loads(pickle.dumps(again)).steps == read.steps != ()


def test_another_process_can_learn_a_shape(monkeypatch):
    note = "Stores issue {}\nNet weight {} kg"
    both_ways([note.format("DN-4410", "4,500")])
    news = replay.take_news()
    replay._shapes.clear()
    replay._by_setting.clear()
    replay.learn(news)
    monkeypatch.setattr(replay, "read_sheets", None)
    monkeypatch.setattr(replay, "read_note", None)
    [(again, _)] = both_ways([note.format("DN-4522", "3,875")], "DN-4522")
    assert (again.reading.quantity, replay.take_news()) == (3875, b"")
