import csv
import hashlib
import json
import shutil
from pathlib import Path

import pytest
from grades import OFFERS, entry, fairly, fill, write_log
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from scripted import MODEL, refusal
from sklearn.metrics import cohen_kappa_score

from tollcheck.grading.statistics import kappa, wilson

PUBLISHED = Path(__file__).parent.parent / "benchmarks" / "finder-grade"


def table(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Grade:
    def __init__(self, run, folder):
        self.run, self.record, self.out = run, folder / "record", folder / "out"
        folder.mkdir(exist_ok=True)
        self.log = write_log(folder / "log.jsonl")

    def step(self, name, *more, exits=0):
        log = ("--log", self.log)
        usual = {"draw": (*log, "--seed", 5), "batches": (*log, "--out", self.out)}
        result = self.run("grade", name, self.record, *usual.get(name, ()), *more)
        assert result.exit_code == exits, result.output
        return result.stderr if exits else result.stdout

    def batched(self, *plan):
        self.step("draw", *plan)
        self.step("batches", "--size", 3)
        return self

    def rate(self, role, judge=fairly, by=("--model", "m1"), exits=0):
        return self.step("rate", *fill(self.out / role, judge), "--as", role, *by, exits=exits)

    def settled(self, *plan):
        """Rater b doubts what a needs, and the third pass rejects it: so the median is 1."""
        self.batched(*plan).rate("a")
        self.rate("b", lambda query, item: min(fairly(query, item), 1 if query["query"] == "wet load" else 2))
        self.step("batches", "--third")
        self.rate("third", lambda query, item: 0)
        self.step("consensus")
        return self


@pytest.fixture
def grade(run, tmp_path):
    return Grade(run, tmp_path)


def test_wilson_on_the_known_case():
    assert [round(end, 4) for end in wilson(17, 71)] == [0.1552, 0.3504]


@given(st.integers(0, 300), st.integers(0, 300))
def test_wilson_agrees_with_scipy(successes, failures):
    trials = max(1, successes + failures)
    assert wilson(successes, trials) == pytest.approx(binomtest(successes, trials).proportion_ci(method="wilson"))


@given(st.integers(1, 2), st.data())
def test_kappa_agrees_with_scikit_learn(top, data):
    pairs = data.draw(st.lists(st.tuples(st.integers(0, top), st.integers(0, top)), min_size=1))
    if len({value for pair in pairs for value in pair}) == 1:
        assert kappa(pairs) is None
    else:
        options = {"labels": list(range(top + 1)), "weights": "quadratic" if top == 2 else None}
        assert float(kappa(pairs)) == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True), **options))


def test_the_draw_cuts_the_log_and_accounts_for_every_query(grade):
    others = [entry("nothing", [], []), entry("one side", ["cat"], []), entry("wet load", *OFFERS["wet load"]), "{torn"]
    write_log(grade.log, *others, entry("late", [], ["cat"], day=9), entry("other", [], ["cat"], model="bb22"))
    assert "several models" in grade.step("draw", exits=3)
    grade.step("draw", "--until", "2026-03-01", "--model-digest", "aa11")
    sample = sorted(table(grade.record / "sample.tsv"), key=lambda row: row["line"])
    assert [row["stratum"] for row in sample] == ["silent", "silent", "disjoint", "overlap"]
    assert (sample[3]["deterministic"], sample[3]["embedding"]) == (
        "cat.txt:1|dry.txt:1",
        "dry.txt:1|torn.txt:1|wet.txt:1",
    )
    assert sample[0]["task_digest"] == "sha256:" + hashlib.sha256(b"wet load").hexdigest()
    reasons = [row["reason"] for row in table(grade.record / "excluded.tsv")]
    assert reasons == ["empty-list", "outside-strata", "repeat", "damaged-line"]
    assert "already" in grade.step("draw", exits=3)


def test_a_seed_decides_the_capped_sample(run, tmp_path):
    def drawn(name, seed):
        grade = Grade(run, tmp_path / name)
        write_log(grade.log, offers={f"query {n}": ([], ["cat"]) for n in range(50)})
        assert "kept 50, drawn 35" in grade.step("draw", "--cap", 35, "--seed", seed)
        assert len(table(grade.record / "owner-sample.tsv")) == 30
        return {row["line"] for row in table(grade.record / "sample.tsv")}

    assert drawn("a", 1) == drawn("b", 1) != drawn("c", 2)


def test_a_batch_gives_away_no_path_rank_or_score(run, tmp_path):
    """Deal the same documents to other paths and ranks, and so to other strata: no byte of any batch changes."""
    one, other = Grade(run, tmp_path / "one"), Grade(run, tmp_path / "other")
    pooled = {query: sorted({*route, *embedding}, reverse=True) for query, (route, embedding) in OFFERS.items()}
    write_log(other.log, offers={query: (own[1:], own[:2]) for query, own in pooled.items()})
    batches = contents(one.batched().out)
    assert batches == contents(other.batched().out)
    assert table(one.record / "sample.tsv") != table(other.record / "sample.tsv")
    text = b"".join(batches.values()).decode()
    assert not [word for word in ("route", "embedding", "silent", "overlap", "rank", ".txt") if word in text]
    lists = [each for name in (one.out / "a").glob("*.json") for each in json.loads(name.read_text())["queries"]]
    assert {each["query"]: len(each["documents"]) for each in lists} == {q: len(own) for q, own in pooled.items()}


def test_the_third_pass_has_only_what_is_disputed_and_the_median_settles_it(grade):
    grade.settled()
    (query,) = json.loads((grade.out / "third/batch-01.json").read_text())["queries"]
    assert [query["documents"][label] for label in query["to_rate"]] == ["wet <b>paper</b>"]
    settled = [
        (row["item"], row["value"]) for row in table(grade.record / "consensus.tsv") if row["settled_by"] == "third"
    ]
    assert settled == [("wet.txt:1", "1")]
    overall = table(grade.record / "agreement.txt")[-1]
    a, b = ([int(r["value"]) for r in table(grade.record / f"scores-{n}.tsv") if r["item"] != "missing"] for n in "ab")
    assert overall["weighted_kappa"] == f"{cohen_kappa_score(a, b, weights='quadratic'):.4f}"
    assert (overall["exact_share"], overall["missing_kappa"]) == (f"{12 / 13:.4f}", "1.0000")


def test_a_score_is_credited_to_each_path_that_offered_it(grade):
    report = json.loads(grade.settled().step("report", "--format", "json"))
    rows = {(row["stratum"], row["path"], row["threshold"]): list(row.values())[3:] for row in report["rows"]}
    assert len(rows) == 12 and report["missing"] == {"silent": 1, "disjoint": 0, "overlap": 0}
    assert rows["silent", "route", 2] == [2, 0, 0, 0, 0, None, None, 0]
    assert rows["silent", "embedding", 2] == [2, 2, 5, 0, 0, 0, 0.6576, 0]
    assert rows["silent", "embedding", 1] == [2, 2, 5, 1, 1, 0.0945, 0.9055, 1]
    assert rows["overlap", "route", 2] == [1, 1, 2, 1, 1, 0.2065, 1, 0]
    assert rows["overlap", "embedding", 2] == [1, 1, 3, 1, 1, 0.2065, 1, 1]


def test_the_report_says_what_the_grade_cannot(grade):
    text = grade.settled("--useful", 2, "--decide-at", 0.5).step("report")
    for said in ("No person checked", "Both raters were one model", "before any figure was seen", "contains 0.5"):
        assert said in text
    assert "when the figures could be seen" in grade.step("report", "--decide-at", 0.1)
    grade.rate("owner", by=("--person", "Ada"))
    assert "A person rated as: owner" in grade.step("report")
    record = b"".join(contents(grade.record).values()).decode()
    assert not [text for text in (*OFFERS, "<b>paper") if text in record]


def test_the_sample_and_the_consensus_alone_give_the_figures(grade):
    figures = grade.settled().step("report", "--format", "json")
    for path in grade.record.iterdir():
        if path.name not in ("sample.tsv", "consensus.tsv"):
            path.write_text("") if path.name == "raters.tsv" else path.unlink()
    assert grade.step("report", "--format", "json") == figures
    assert "Whether a person checked anything: not recorded" in grade.step("report")


@pytest.mark.parametrize("format_", ["text", "json"])
@pytest.mark.parametrize("item", ["missing", "torn.txt:1"])
def test_a_record_short_of_one_value_exits_4_and_writes_nothing(grade, item, format_):
    path = grade.settled().record / "consensus.tsv"
    lines = path.read_text().splitlines(keepends=True)
    lines.remove(next(line for line in lines if f"\t{item}\t" in line))
    path.write_text("".join(lines))
    before = contents(grade.record)
    result = grade.run("grade", "report", grade.record, "--format", format_)
    assert (result.exit_code, result.stdout, contents(grade.record)) == (4, "", before)
    assert item in result.stderr


def test_there_is_no_consensus_until_everything_is_rated(grade):
    grade.batched().rate("a")
    assert "scores-b.tsv" in grade.step("consensus", exits=4)
    grade.rate("b", lambda query, item: 1)
    assert "scores-third.tsv" in grade.step("consensus", exits=4)
    assert not (grade.record / "consensus.tsv").exists()


@pytest.mark.parametrize(("value", "exits"), [("", 4), (3, 3), ("yes", 3), (2, 3)])
def test_a_faulty_sheet_is_refused_whole(grade, value, exits):
    before = contents(grade.batched().record)
    grade.rate("a", lambda query, item: value if (query["query"], item) == ("wet load", "missing") else 0, exits=exits)
    assert contents(grade.record) == before


def test_a_sheet_may_come_back_from_a_spreadsheet(grade):
    sheets = fill(grade.batched().out / "a")
    for sheet in sheets:
        sheet.write_bytes(sheet.read_text().replace("\t", ";").replace("\n", "\r\n").encode("utf-16"))
    assert "0 items left" in grade.step("rate", *sheets, "--as", "a", "--person", "Ada")


def test_batches_stay_out_of_the_record_and_scores_are_closed_by_the_consensus(grade):
    grade.settled()
    assert "outside the record" in grade.step("batches", "--out", grade.record / "in", exits=3)
    assert "already" in grade.step("batches", exits=3)
    assert "consensus has been made" in grade.rate("a", exits=3)


def test_a_model_rates_each_query_afresh_and_a_failure_is_no_score(grade, server):
    def rated(question):
        query = json.loads(question)
        if "swan" in query["query"] and server.questions.count(question) == 1:
            return refusal(400)
        return {item: fairly(query, item) for item in (*query["documents"], "missing")}

    server.script = [rated]
    options = ("--as", "a", "--batches", grade.batched().out, "--model", MODEL, "--base-url", server.url)
    assert "unrated" in grade.step("rate", *options, exits=4)
    assert len({row["prompt_id"] for row in table(grade.record / "scores-a.tsv")}) == 3
    assert "0 items left" in grade.step("rate", *options)
    assert [len(each["messages"]) for each in server.requests] == [2] * 5
    grade.rate("b")
    assert table(grade.record / "scores-a.tsv") == table(grade.record / "scores-b.tsv")


def test_the_published_grade_is_made_again_byte_for_byte(grade):
    shutil.copytree(PUBLISHED, grade.record, ignore=shutil.ignore_patterns("consensus.tsv", "a*.txt", "grade.txt"))
    grade.step("consensus")
    text = grade.step("report")
    assert contents(grade.record) == contents(PUBLISHED)
    assert "No person checked" in text
    for name in ("sample.tsv", "consensus.tsv"):
        assert hashlib.sha256((PUBLISHED / name).read_bytes()).hexdigest() in text
