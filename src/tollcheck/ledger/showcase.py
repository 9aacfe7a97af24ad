"""The example: six invented vendors, one of which has the demo's periods as its history."""

from pathlib import Path

from tollcheck.disk.writing import write_new_folder, write_over
from tollcheck.dossier.evidence.freezing import freeze
from tollcheck.dossier.evidence.listing import read_listing
from tollcheck.dossier.page import as_html, page_of
from tollcheck.dossier.rubric import read_rubric
from tollcheck.dossier.writing.building import Builder, document, standing
from tollcheck.dossier.writing.configs import Config, read_plan
from tollcheck.report.json_text import as_json

_HERE = Path(__file__).parent
_PARTS = {_HERE / "example": "", _HERE.parent / "demo/ashcombe": "ashcombe/periods/"}


def example_files() -> dict[str, bytes]:
    return {
        under + path.relative_to(top).as_posix(): path.read_bytes()
        for top, under in _PARTS.items()
        for path in top.rglob("*")
        if path.is_file()
    }


def publish_all(folder: Path) -> None:
    """What `freeze`, `build` and `publish` would do for each vendor."""
    plan = read_plan(folder / "plan.toml")
    for vendor in plan.vendor:
        listing = folder / vendor.sources
        bundle = freeze(read_listing(listing)[0], listing)
        rubric = read_rubric(folder / plan.rubrics[bundle.manifest.cohort])
        attempts = Builder(plan, folder).build(bundle, rubric, Config())
        write_new_folder(listing.with_name("bundle"), bundle.sealed())
        write_over(listing.with_name("dossier.json"), as_json(document(attempts)))
        page = page_of(standing(attempts).dossier, bundle, rubric)
        write_over(folder / "pages" / f"{listing.parent.name}.html", as_html(page))
