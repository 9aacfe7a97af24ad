"""Read many papers at once: text layers first, then every scanned page from the cache or by OCR on the workers."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

from msgspec import Struct, field

from tollcheck.core.errors import InputError
from tollcheck.core.places import Line
from tollcheck.sources.pages import pdf
from tollcheck.sources.pages.cache import Cache
from tollcheck.sources.pages.ocr import engine_version, read_scan
from tollcheck.sources.pages.papers import (
    MAX_SCANNED_PAGES,
    Pages,
    Paper,
    Unreadable,
    blank,
    is_paper,
    is_pdf,
    needs_ocr,
    too_many,
)
from tollcheck.sources.pages.rows import Row, rows_of
from tollcheck.sources.pages.typeset import grid_of, typeset
from tollcheck.sources.pages.words import Word
from tollcheck.workers import for_scans
from tollcheck.workers.errors import RunError

_MOST_BYTES_SENT_A_PAGE = 4_000_000


class _Page(Struct):
    """`comments` are added to whatever OCR finds. A page with a `fault` may still have the words of its text layer."""

    number: int
    words: Sequence[Word] = ()
    comments: Sequence[Word] = ()
    wants_ocr: bool = False
    is_recognised: bool = False
    fault: Unreadable | None = None


class _Job(Struct):
    """One page to recognise. Copies of a file share it."""

    data: bytes
    pages: list[_Page] = field(default_factory=list)

    def finish(self, result: Sequence[Word] | Unreadable) -> None:
        for page in self.pages:
            if isinstance(result, Unreadable):
                page.fault = result
            elif result:
                page.words, page.is_recognised = result, True


class _Task(Struct, frozen=True):
    """Some pages of one file, for a worker that may have no way to the file."""

    engine: str
    digest: str
    data: bytes
    numbers: list[int]


def read_papers(papers: Sequence[Paper], progress: Callable[[int, int], None] | None) -> list[Pages]:
    files = [_split(paper.data) for paper in papers]
    jobs: dict[tuple[str, int], _Job] = {}
    for paper, pages in zip(papers, files, strict=True):
        scans = [] if isinstance(pages, Unreadable) else [page for page in pages if page.wants_ocr]
        digest = hashlib.sha256(paper.data).hexdigest() if scans else ""
        for page in scans:
            jobs.setdefault((digest, page.number), _Job(paper.data)).pages.append(page)
    if jobs:
        _recognise(jobs, progress)
    return [
        Pages((), (pages.at(paper),)) if isinstance(pages, Unreadable) else _assemble(paper, pages)
        for paper, pages in zip(papers, files, strict=True)
    ]


def read_text_pdf(paper: Paper) -> tuple[Line, ...]:
    """Every page must be read, since a statement that lacks one gives wrong totals."""
    scan = Unreadable("a scan, and only notes are read by OCR", "Ask for it as a spreadsheet, CSV or text PDF.")
    try:
        if is_paper(paper.data) and not is_pdf(paper.data):
            raise scan
        found = pdf.read_pages(paper.data)
    except Unreadable as unreadable:
        raise unreadable.at(paper) from unreadable
    pages = []
    for number, page in enumerate(found, 1):
        if isinstance(page, Unreadable) or page.is_scan:
            raise (page if isinstance(page, Unreadable) else scan).at(paper, f"page {number}")
        pages.append(_Page(number, page.words))
    if not (lines := _assemble(paper, pages).lines):
        raise Unreadable("the PDF has no text", "Save it again.").at(paper)
    return lines


def _split(data: bytes) -> list[_Page] | Unreadable:
    try:
        if is_pdf(data):
            pages = [_pdf_page(number, page) for number, page in enumerate(pdf.read_pages(data), 1)]
        elif is_paper(data) and engine_version() is None:
            return needs_ocr()
        elif is_paper(data):
            from tollcheck.sources.pages.images import count_pages

            pages = [_Page(number, wants_ocr=True) for number in range(1, count_pages(data) + 1)]
        else:
            return Unreadable("this is not a PDF, PNG, JPEG or TIFF", "Save it as one of those.")
    except Unreadable as unreadable:
        return unreadable
    if sum(page.wants_ocr for page in pages) > MAX_SCANNED_PAGES:
        return too_many("scanned pages", MAX_SCANNED_PAGES)
    return pages or blank()


def _pdf_page(number: int, page: pdf.PdfPage | Unreadable) -> _Page:
    if isinstance(page, Unreadable):
        return _Page(number, fault=page)
    return _Page(number, () if page.is_scan else page.words, page.comments, page.wants_ocr)


def _recognise(jobs: Mapping[tuple[str, int], _Job], progress: Callable[[int, int], None] | None) -> None:
    engine = engine_version()
    if engine is None:
        for job in jobs.values():
            job.finish(needs_ocr())
        return
    cache, waiting = Cache(engine), []
    for key, job in jobs.items():
        if (words := cache.get(*key)) is None:
            waiting.append(key)
        else:
            job.finish(words)
    if not waiting:
        return
    tasks, done = list(_tasks(engine, waiting, jobs)), 0
    with for_scans() as workers:
        finished = workers.map(_read_scans, tasks)
        cache.tell_of_damage()
        if progress:
            progress(done, len(waiting))
        for task, results in zip(tasks, finished, strict=True):
            for number, result in zip(task.numbers, results, strict=True):
                jobs[task.digest, number].finish(result)
                if not isinstance(result, Unreadable):
                    cache.put(task.digest, number, result)
                if progress:
                    progress(done := done + 1, len(waiting))


def _tasks(engine: str, waiting: Sequence[tuple[str, int]], jobs: Mapping[tuple[str, int], _Job]) -> Iterator[_Task]:
    """A task takes the whole file with it, so a large file's task has several pages."""
    for digest, keys in groupby(waiting, key=lambda key: key[0]):
        numbers = [number for _, number in keys]
        data = jobs[digest, numbers[0]].data
        step = len(data) // _MOST_BYTES_SENT_A_PAGE + 1
        yield from (_Task(engine, digest, data, numbers[at : at + step]) for at in range(0, len(numbers), step))


def _read_scans(task: _Task) -> list[list[Word] | Unreadable]:
    if (own := engine_version()) != task.engine:
        cause = f"a worker has {own or 'no OCR'}, and this machine has {task.engine}"
        raise RunError(cause, "Install the same versions on every worker.")
    return [read_scan(task.data, number - 1) for number in task.numbers]


def _assemble(paper: Paper, pages: Sequence[_Page]) -> Pages:
    """Text pages share one grid, so that a table which runs over them keeps its columns."""
    rows = {page.number: _rows(page) for page in pages}
    shared = grid_of([row for page in pages if not page.is_recognised for row in rows[page.number]])
    lines: list[Line] = []
    for page in pages:
        grid = grid_of(rows[page.number]) if page.is_recognised else shared
        lines += typeset(rows[page.number], grid, paper, page.number, len(lines) + 1)
    return Pages(tuple(lines), tuple(_unread(paper, pages)))


def _rows(page: _Page) -> list[Row]:
    return rows_of(page.words) + (rows_of(page.comments) if page.is_recognised else [])


def _unread(paper: Paper, pages: Sequence[_Page]) -> list[InputError]:
    """Pages in a row that have the same fault are reported together."""
    faults = [(page.number, page.fault or (None if page.words else blank())) for page in pages]
    errors = []
    for _, alike in groupby(faults, key=lambda each: each[1] and each[1].cause):
        (first, fault), *others = alike
        if fault:
            errors.append(fault.at(paper, f"pages {first} to {others[-1][0]}" if others else f"page {first}"))
    return errors
