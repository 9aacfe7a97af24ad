import csv
import json
import re
import shutil
from math import comb
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from dossiers import copying, model

from tollcheck.cli import main
from tollcheck.core.errors import InputError
from tollcheck.ledger.aliases import aliases
from tollcheck.ledger.cells import Cell, read_cells
from tollcheck.ledger.reading import read_ledger
from tollcheck.ledger.rows import CELLS_FILE, as_csv
from tollcheck.ledger.scrubbing import Scrubber
from tollcheck.report.json_text import as_json

TABLE = """vendor_anon,cohort,config,claims,hallucinations,mistags,gate_blocked,gold,cost_usd
Ulmbach,mills,current,10,5,1,False,60,1.5
Dravon,mills,current,90,0,0,False,60,0.5
Ulmbach,mills,=b,20,1,0,True,60,0.25
Dravon,mills,=b,0,0,0,True,60,0.25
Dravon,mills,c,40,0,2,False,60,0.125
"""


@pytest.fixture
def report(tmp_path, run):
    def report(text, *options, encoding="utf-8"):
        (tmp_path / "LEDGER").write_bytes(text.encode(encoding))
        ran = run("ledger", "report", tmp_path / "LEDGER", "--format", "json", *options)
        return {each["config"]: each for each in json.loads(ran.stdout)["configs"]} if ran.stdout else ran.stderr

    return report


def test_the_figures(report, tmp_path):
    found = report(TABLE)
    expected = {
        "vendors": 2,
        "claims": 100,
        "rate_pct": 5,
        "mistag_rate_pct": 1,
        "ci95_low_pct": 0,
        "ci95_high_pct": 50,
    }
    expected |= {"fisher_vs_control": None, "rerun_rate": 0.5, "effective_cost_usd": 1.245, "would_have_published": 5}
    assert expected.items() <= found["current"].items()
    assert {"vendors": 2, "runs_without_claims": 1, "would_have_published": 0}.items() <= found["=b"].items()
    chances = [comb(40, k) * comb(100, 5 - k) / comb(140, 5) for k in range(6)]
    assert found["c"]["fisher_vs_control"] == pytest.approx(sum(each for each in chances if each <= chances[0]))
    headline = csv.DictReader((tmp_path / "results-headline-configs.csv").read_text().splitlines())
    assert [each["config_01_02_03"] for each in headline] == ["current", "'=b"]
    assert len(ElementTree.parse(tmp_path / "rate-vs-cost.svg").findall("{*}circle")) == 3
    other = report(TABLE, "--control", "c", "--redo-cost", "2")
    assert (other["c"]["fisher_vs_control"], other["current"]["effective_cost_usd"]) == (None, 2)


def test_a_ledger_as_people_save_it(report):
    header, *rows = TABLE.splitlines()
    german = TABLE.replace(",", ";").replace(".", ",").replace("False", "FALSCH").replace("\n", "\r\n")
    titled = "\n".join(["Our ledger", "", header.upper().replace("_", " "), *rows[::-1], ",,,", "Total,,,160,6,,,,"])
    as_json = json.dumps(list(csv.DictReader(TABLE.splitlines())))
    expected = report(TABLE)
    assert report("```csv\n" + TABLE.replace("Dravon,mills,c,", "DRAVON.,Mills,c,") + "```") == expected
    assert report(german, encoding="utf-8-sig") == report(titled) == expected
    assert report(TABLE.replace(",", "\t"), encoding="utf-16") == report(as_json) == expected


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("claims", "count", "no column claims"),
        (",10,5", ",ten,5", 'line 2: claims is "ten"'),
        (",10,5", ",4,5", "more defects than claims"),
        (",10,5", ",,5", "has no claims"),
        ("1.5", "1,5", "10 cells"),
        ("True", "maybe", "true or false"),
    ],
)
def test_a_bad_row_is_named(report, old, new, said):
    assert said in report(TABLE.replace(old, new))


def test_aliases_and_scrubbing():
    assert aliases([("m", 60.0), ("m", 7.5), ("m", 60.0)]) == ["m-g60-a", "m-g7.5", "m-g60-b"]
    scrubber = Scrubber(["Velloway Mills Ltd", "Blue Heron"], ["velloway.example"], [])
    said = 'BLUE HERON and Velloway\'s mills, at a.example/x or https://b.test/?q=1, said "we run 3" and “more”'
    expected = "[VENDOR] and [VENDOR]'s mills, at [URL] or [URL] said (sample removed) and (sample removed)"
    assert scrubber.scrubbed(said) == expected
    assert [scrubber.survivor(each) for each in (expected, "myvellowaymodel")] == ["", "a vendor's name"]


def test_another_writers_ledger_is_released_under_aliases_or_refused(tmp_path, run):
    (tmp_path / "good.csv").write_text(TABLE)
    (tmp_path / "bad.csv").write_text(TABLE.replace(",c,", ",tuned-for-dravon,"))
    assert run("ledger", "release", tmp_path / "good.csv", "--out", tmp_path / "good").exit_code == 0
    assert run("ledger", "verify", tmp_path / "good").exit_code == 0
    assert {each["vendor_anon"] for each in rows_in(tmp_path / "good")} == {"mills-g60-a", "mills-g60-b"}
    assert run("ledger", "release", tmp_path / "bad.csv", "--out", tmp_path / "bad").exit_code == 4
    assert not (tmp_path / "bad").exists()


def rows_in(folder, name="LEDGER.json"):
    return json.loads((folder / name).read_text("utf-8"))


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The example, then run with a model that invents a quote about one vendor and fails on another."""
    folder, asked = tmp_path_factory.mktemp("ledger") / "example", []

    def reply(_, question):
        asked.append(question)
        url = question["passages"][0]["url"]
        invented = {"receipt": "Oxhollow Compounds says on oxhollow.example that it leads"} if "oxhollow" in url else {}
        return "nonsense" if "tessaly" in url else copying(question, **invented)

    def run(*arguments):
        assert CliRunner().invoke(main, ["ledger", *map(str, arguments)], catch_exceptions=False).exit_code == 0

    run("example", folder)
    with model(reply) as url, pytest.MonkeyPatch.context() as patch:
        plan = (
            (folder / "plan.toml")
            .read_text()
            .replace("[models.local]", f'[models.local]\nmodel = "m"\nbase_url = "{url}"')
        )
        (folder / "plan.toml").write_text(plan.replace("[configs.writes]", '[configs.writes]\nredo = "extractive"'))
        run("run", folder / "plan.toml", "--out", folder / "ledger", "--config", "writes")
        first, calls = rows_in(folder / "ledger"), len(asked)
        patch.setenv("TOLLCHECK_CACHE", str(folder / "an-empty-cache"))
        run("run", folder / "plan.toml", "--out", folder / "ledger", "--config", "writes")
    assert (rows_in(folder / "ledger"), len(asked)) == (first, calls), "a second run makes nothing again"
    run("release", folder / "ledger", "--out", folder / "release")
    return folder


def test_the_example_and_its_ledger(example, run):
    assert len(list((example / "pages").glob("*.html"))) == 6
    assert "MEASURED</span> Overall, in periods" in (example / "pages/ashcombe.html").read_text("utf-8")
    rows = {(each["arm"], each["gold"]): each for each in rows_in(example / "ledger")}
    assert len(rows_in(example / "ledger")) == 12
    assert {"claims": 0, "gate_blocked": True, "cost_usd": 0.002}.items() <= rows["new", 30].items()
    assert {"hallucinations": 4, "postgate_escapes": 0, "gate_blocked": True}.items() <= rows["new", 50].items()
    redos = [each for each in rows_in(example / "ledger", "defects-all-cells.json") if "REDO-" in each["config_id"]]
    assert [each["arms"]["new"]["gate_blocks_publish"] for each in redos] == [False, False]
    reports = [
        run("ledger", "report", example / "ledger" / name, "--format", "json").stdout for name in ("", "LEDGER.csv")
    ]
    assert reports[0] == reports[1]
    assert json.loads(reports[0])["redo_cost_usd"] == 0


def test_a_release_names_no_vendor_domain_or_receipt(example):
    released = "".join(path.read_text("utf-8") for path in (example / "release").iterdir()).lower()
    secrets = [path.parent.name for path in example.glob("*/SOURCES.toml")] + [".example", "traceability"]
    secrets += filter(None, rows_in(example / "ledger", "private/vendors.json")["receipts"])
    assert "Oxhollow" in (example / "ledger/defects-all-cells.json").read_text("utf-8")
    assert [each for each in secrets if each.lower() in released] == []
    assert "(sample removed)" in released


def test_verify_fails_when_one_figure_of_any_file_is_changed(example, run, tmp_path):
    copy = shutil.copytree(example / "release", tmp_path / "copy")
    assert run("ledger", "verify", copy).exit_code == 0
    for path in set(copy.iterdir()) - {copy / "DATA-DICTIONARY.md", copy / "release.json"}:
        data = path.read_bytes()
        path.write_bytes(re.sub(rb"\b6\b", b"7", data, count=1))
        verified = run("ledger", "verify", copy)
        assert (verified.exit_code, path.name in verified.stdout) == (1, True)
        path.write_bytes(data)


def test_a_formula_behind_a_space_stays_text_and_is_read_back(tmp_path):
    text = as_csv(("vendor_anon", "config", "claims", "hallucinations"), [("V-1", " =1+1", 2, 0)])
    (tmp_path / "LEDGER.csv").write_text(text)
    assert "V-1,' =1+1,2,0" in text
    assert [row.config for row in read_ledger(tmp_path / "LEDGER.csv")] == ["=1+1"]


def test_cells_of_a_later_format_are_refused(tmp_path):
    cell = Cell("V-1", "mills", None, "current", 1, {}, format_version=2)
    (tmp_path / CELLS_FILE).write_text(as_json([cell]))
    with pytest.raises(InputError, match="format_version is not 1"):
        read_cells(tmp_path)
