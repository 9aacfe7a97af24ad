import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from paper import scan, text_pdf
from test_mail import mail
from workbooks import xlsx

import tollcheck
from tollcheck.core.errors import InputError
from tollcheck.core.places import Document, Line
from tollcheck.core.results import Status
from tollcheck.finder.archive import index_file, opened
from tollcheck.finder.index import Index
from tollcheck.finder.route import route
from tollcheck.finder.search import Finder, Models

PAPERS = {
    "march/a.txt": "Despatch note DN-004271   05 Mar 2026   Batch C-32\nCocoa, 5,840 kg net, ticket 88120\n",
    "march/twin.txt": "Despatch note DN-004272   06 Mar 2026   Batch C-33\nCocoa, 5,860 kg net, ticket 77431\n",
    "wet.txt": "Subject: GR-9150\nDate: 11 Feb 2026\n\nThe beans came soaked by rain, so we weighed them again.\n",
    "forklift.txt": "Return note RT-6603\nA forklift tore several sacks open.\n",
    "table.csv": "Reference,Quantity\nXY-20,5841\n",
}


def lay(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


@pytest.fixture
def drive(tmp_path):
    return lay(tmp_path / "drive", PAPERS)


@pytest.fixture
def find(run, drive):
    def files(query, *more):
        result = run("find", query, "--in", drive, "--format", "json", *(more or ("--path", "route")))
        assert result.exit_code == 0, result.output
        return [each["file"] for each in json.loads(result.stdout)["offers"]]

    return files


@pytest.fixture(scope="module")
def models():
    return Models()


@pytest.mark.parametrize(
    "query",
    [
        *("DN-004271", "dn 004271", "DN004271", "DN–004271", "DN-002471", "DN-OO427l", "DN-4271", "4271", "004271"),
        *("ticket 88120", "88210", "batch C-32", "5,840 kg", "5840", "5 March 2026", "2026-03-05", "cocoa 5.840 kg"),
    ],
)
def test_the_route_finds_a_paper_by_any_of_its_marks(find, query):
    assert find(query)[0] == "march/a.txt"


@pytest.mark.parametrize(
    "query", ["DN-991835", "zebra", "forklift zebra", "the", "17 April 2026", '" OR *', "9,111 kg"]
)
def test_the_route_is_silent_rather_than_guess(find, query):
    assert find(query) == []


def test_keywords_are_found_in_any_form(find):
    assert find("the forklifts that tore a sack") == ["forklift.txt"]


def test_an_offer_has_its_line_and_reason(run, drive):
    (offer,) = json.loads(run("find", "88210", "--in", drive, "--path", "route", "--format", "json").stdout)["offers"]
    assert (offer["line"], offer["excerpt"]) == (2, "Cocoa, 5,840 kg net, ticket 88120")
    assert offer["reasons"] == ["it has 88120, which is 88210 with two digits swapped"]


def test_a_gap_in_a_series_does_not_bring_its_neighbours(find, drive):
    lay(drive, {f"{n}.txt": f"Note QN-{n}\n" for n in range(5550, 5560) if n != 5555})
    assert find("QN-5555") == []


def test_a_bare_number_is_an_ending_before_it_is_a_misread_prefix(find, drive):
    lay(drive, {f"{n}.txt": f"Note QN-{n}   Batch B-853\n" for n in range(100, 106)} | {"it.txt": "Note RT-0048853"})
    assert find("note ending 8853")[0] == "it.txt"


def test_each_note_of_a_book_is_a_passage_of_its_own(tmp_path):
    book = "".join(f"Despatch note DN-{n}00\nNet weight {n},000 kg\n\n" for n in (11, 35, 79))
    with opened(lay(tmp_path, {"book.txt": book})) as archive:
        (offer,) = Finder(archive, Models()).offers("35,000 kg", "route")
    assert [line.number for line in offer.passage.lines] == [4, 5]


@given(st.integers(10_000, 999_999).map(str), st.integers(0, 3))
def test_any_swap_of_two_digits_is_found(digits, at):
    index = Index()
    index.put("a", "", [Document((Line("a", 1, f"Note DN-{digits}"),))])
    assert len(route(index, f"DN-{digits[:at]}{digits[at + 1]}{digits[at]}{digits[at + 2 :]}")) == 1


@given(st.text("0123456789 ,./-:'\"*DNOkg\n\f\0²٣ßİ–", max_size=40))
def test_any_text_can_be_indexed_and_asked(text):
    index = Index()
    index.put("a", "", [Document((Line("a", 1, text),))])
    assert {hit.passage for hit in route(index, text)} <= {1}


def test_every_format_is_indexed(find, drive):
    files = {
        "AA-1357": ("a.pdf", text_pdf(["Despatch note AA-1357"])),
        "BB-2468": ("b.xlsx", xlsx(Notes=[["Reference", "Net"], ["BB-2468", 120]])),
        "CC-3579": ("c.eml", mail("See the note.", files=[text_pdf(["Despatch note CC-3579"])]).as_bytes()),
        "DD-4680": ("d.txt", "Note DD-4680, Müller".encode("utf-16")),
        "EE-5791": ("e.html", "<html><p>Note <b>EE-5791</b></p></html>"),
        "FF-6832": ("f.png", scan(["Despatch note FF-6832", "Net weight 120 kg"])),
    }
    lay(drive, dict(files.values()))
    assert {ref: find(ref) for ref in files} == {ref: [name] for ref, (name, _) in files.items()}


def test_the_index_reads_only_what_changed_and_leaves_the_folder_alone(find, drive):
    def changed():
        with opened(drive) as archive:
            return archive.changed

    assert (changed(), changed()) == (len(PAPERS), 0)
    assert {path.relative_to(drive).as_posix(): path.read_text() for path in drive.rglob("*.*")} == PAPERS
    (drive / "wet.txt").unlink()
    lay(drive, {"forklift.txt": "Return note RT-1948\n", "new.txt": "Note ZZ-3017\n"})
    assert changed() == 3
    assert [find(each) for each in ("GR-9150", "RT-6603", "RT-1948")] == [[], [], ["forklift.txt"]]


def test_a_damaged_index_is_made_again(find, drive):
    find("GR-9150")
    index_file(drive).write_bytes(b"not a database" * 100)
    assert find("GR-9150") == ["wet.txt"]


def test_a_file_that_cannot_be_read_is_named(run, drive):
    lay(drive, {"torn.pdf": b"%PDF-1.4 torn"})
    result = run("find", "GR-9150", "--in", drive, "--path", "route")
    assert result.exit_code == 0 and "wet.txt:1" in result.stdout and "torn.pdf" in result.stderr


def test_bad_arguments_are_told(run, drive):
    assert run("find", "x", "--in", drive / "nowhere").exit_code == 3
    assert [run("find", query, "--in", drive).exit_code for query in (" ", "x" * 1001)] == [2, 2]


@pytest.mark.parametrize("path", ["embedding", "reranked"])
def test_a_question_in_other_words_is_found_by_meaning(drive, models, path):
    question = "the mail where the gate re-weighed the wet load in February"
    with opened(drive) as archive:
        finder = Finder(archive, models)
        assert not finder.offers(question, "route")
        assert finder.offers(question, path)[0].line.file == "wet.txt"


def test_reranking_keeps_an_exact_reference_first_and_each_path_its_limit(drive, models):
    lay(drive, {f"{n}.txt": f"Note QN-{n}\nA forklift tore {n} sacks open.\n" for n in range(12)})
    with opened(drive) as archive:
        finder = Finder(archive, models)
        assert finder.offers("forklift tore the sacks DN-004272", "reranked")[0].line.file == "march/twin.txt"
        counts = [len(finder.offers("forklift sacks", path)) for path in ("route", "embedding", "reranked")]
    assert counts == [5, 10, 5]


def test_an_empty_folder_offers_nothing(tmp_path, models):
    with opened(tmp_path) as archive:
        assert Finder(archive, models).answer("a wet load").offers == {"reranked": []}


def test_the_cross_encoder_tells_an_answer_from_a_passage_with_the_same_words(models):
    texts = ["The lorry was late because snow had closed the road.", "The lorry was washed late on Monday.", "Signed."]
    answer, alike, other = models.reranker.scores("why was the lorry late", texts)
    assert answer > max(alike, 0) and alike > other and other < -8


def test_a_model_can_come_from_a_folder(tmp_path, models, monkeypatch):
    from tollcheck.finder.hub import model_file
    from tollcheck.finder.models import EMBED_MODEL

    digest = models.embedder.digest
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        (tmp_path / Path(name).name).symlink_to(model_file(EMBED_MODEL, [name]))
    monkeypatch.setenv("EMBED_MODEL", str(tmp_path))
    assert Models().embedder.digest == digest


def test_the_reranker_is_named_as_any_setting_is(models, no_settings, tmp_path):
    from tollcheck.finder.models import Reranker

    (tmp_path / ".env").write_text("TOLLCHECK_RERANK_MODEL=./absent\n")
    with pytest.raises(InputError, match="absent: there is no such folder"):
        Reranker()


@pytest.mark.parametrize("lacking", ["library", "model"])
def test_without_the_models_the_route_works_alone_and_says_so(run, drive, monkeypatch, lacking):
    if lacking == "library":
        monkeypatch.setitem(sys.modules, "tollcheck.finder.models", None)
    else:
        monkeypatch.setenv("EMBED_MODEL", str(drive / "no-model"))
    result = run("find", "forklift sacks", "--in", drive)
    assert result.exit_code == 0 and "forklift.txt" in result.stdout and "route searched alone" in result.stderr
    assert run("find", "forklift sacks", "--in", drive, "--path", "embedding").exit_code == 3


def test_the_log_has_every_path_and_is_not_itself_searched(find, drive, models):
    log = drive / "log.jsonl"
    assert [find("GR-9150", "--path", "route", "--log", log) for _ in range(2)] == [["wet.txt"]] * 2
    entry = json.loads(log.read_text().splitlines()[1])
    assert {path: len(own) for path, own in entry["offers"].items()} == {"route": 1, "embedding": 5, "reranked": 1}
    assert entry["models"] == {"embedding": models.embedder.digest, "reranked": models.reranker.digest}
    assert os.name == "nt" or log.stat().st_mode & 0o077 == 0


def note(ref, kg=5000):
    return f"Despatch note {ref}\nBatch A-1\nNet weight: {kg} kg\n"


@pytest.fixture
def missing(period):
    """A period that books DN-4271, with these notes in place of that one."""
    booked = "Batch,Reference,Kind,Quantity\nA-1,DN-4271,issue,5000\nA-1,RT-21,return,170\nA-1,GR-31,output,4400\n"
    return lambda **notes: period(movements=booked, notes={"a.txt": None, **notes})


def candidates(folder, **options):
    (statement,) = tollcheck.reconcile(folder, **options).statements
    ((batch, movement),) = statement.movements(Status.NO_NOTE)
    assert (batch.provided, batch.verdict) == (0, "UNSUPPORTED")
    return movement.candidates


def test_a_mistyped_note_is_offered_with_its_reasons_and_not_counted(missing, run):
    folder = missing(weight=note("DN-8800"), swapped=note("DN-4721"), other=note("DN-9900", 123))
    best, second = candidates(folder)
    assert (best.ref, second.ref) == ("DN-4721", "DN-8800")
    assert best.reasons == (
        "it has DN-4721, which is DN-4271 with two digits swapped",
        "it has the weight 5000 kg",
        "it has the batch A-1",
    )
    assert best.reasons[0] in run("reconcile", folder).stdout


def test_a_note_that_counts_for_another_booking_is_never_offered(missing):
    assert not candidates(missing(**{"b.txt": "Return note RT-21\nBatch A-1\nNet weight: 5000 kg\n"}))


def test_a_weight_that_many_loose_notes_share_picks_none(missing):
    assert not candidates(missing(book="\n".join(note(f"DN-{n}") for n in range(8800, 8830))))


def test_an_archive_widens_the_search_but_not_to_the_period_or_its_copy(missing, tmp_path):
    folder = missing()
    lay(tmp_path, {"old/x.txt": note("DN-4721"), "old/copy.csv": (folder / "movements.csv").read_text()})
    lay(tmp_path, {"old/only-the-weight.txt": "Note ZZ-900\nNet weight: 5000 kg\n"})
    assert not candidates(folder)
    (found,) = candidates(folder, archive=tmp_path)
    assert (found.line.file, found.in_archive) == (str(tmp_path / "old/x.txt"), True)


def test_an_archive_that_is_not_there_is_refused_and_the_statement_still_reported(missing, run, tmp_path):
    result = run("reconcile", missing(), "--archive", tmp_path / "nowhere")
    assert result.exit_code == 3 and "UNSUPPORTED" in result.stdout and "no such folder" in result.stderr


def test_candidates_load_no_model(missing):
    program = "import sys, tollcheck; tollcheck.reconcile(sys.argv[1]); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program, missing()], text=True).split())
    assert "tollcheck.finder.candidates" in loaded
    assert not loaded & {"numpy", "onnxruntime", "tokenizers", "huggingface_hub", "tollcheck.finder.archive"}
