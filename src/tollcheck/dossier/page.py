"""The published page, as HTML or Markdown. It can be made only from a dossier that the gate lets through."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

from tollcheck.core.errors import GateError
from tollcheck.dossier.claims import Dossier, Tag
from tollcheck.dossier.evidence.bundle import Bundle, Source
from tollcheck.dossier.gate import Checked, check
from tollcheck.dossier.rubric import Rubric, Score, score
from tollcheck.dossier.urls import is_web
from tollcheck.grounding import collapsed

MARK = "<!-- tollcheck dossier, format 1 -->"
MEANINGS: dict[str, str] = {
    Tag.VENDOR_CLAIMED: "what the vendor says of itself",
    Tag.THIRD_PARTY: "what others say of it",
    Tag.MEASURED: "what we observed",
    Tag.ESTIMATED: "our inference, which no source states",
    Tag.UNKNOWN: "we found no source",
}
_PROMISE = "Code found each receipt in a frozen copy of its source. That shows who said it, and not that it is true."
_CONTEXT = 240


@dataclass(frozen=True, slots=True)
class Shown:
    """A receipt in its paragraph."""

    source: Source
    before: str
    receipt: str
    after: str

    @property
    def link(self) -> str:
        return link_to(self.source)


@dataclass(frozen=True, slots=True)
class Page:
    bundle: Bundle
    sections: dict[str, list[tuple[Checked, list[Shown]]]]
    score: Score | None


def link_to(source: Source) -> str:
    return quote(source.url, safe="%/:?#@!$&+,;=~") if is_web(source.url) else ""


def page_of(dossier: Dossier, bundle: Bundle, rubric: Rubric | None = None) -> Page:
    """Raises GateError if the gate blocks it."""
    verdict = check(dossier, bundle)
    if verdict.blocks:
        raise GateError("\n  ".join(["the gate blocks this dossier, so nothing was written:", *verdict.reasons]))
    sections: dict[str, list[tuple[Checked, list[Shown]]]] = {}
    for each in verdict.checked:
        sections.setdefault(collapsed(each.claim.section) or "Claims", []).append((each, list(_shown(each, bundle))))
    return Page(bundle, sections, score(verdict.grounded, rubric) if rubric else None)


def _shown(checked: Checked, bundle: Bundle) -> Iterator[Shown]:
    for citation in checked.claim.citations:
        if not (source := bundle.source(citation.url)):
            continue
        if not (places := bundle.prose[source].quotes(citation.receipt)):
            yield Shown(source, "(no receipt)", "", "")
            continue
        text, (start, end) = (
            bundle.prose[source].shown,
            (places[0].offset + at for at in (places[0].start, places[0].end)),
        )
        before = text[max(0, start - _CONTEXT) : start].rpartition("\n")[2]
        after = text[end : end + _CONTEXT].partition("\n")[0]
        yield Shown(
            source,
            f"… {before.partition(' ')[2]}" if len(before) == _CONTEXT else before,
            collapsed(text[start:end]),
            f"{after.rpartition(' ')[0]} …" if len(after) == _CONTEXT else after,
        )


def _summary(page: Page) -> str:
    count = sum(map(len, page.sections.values()))
    scored = f"Score: {page.score.headline:g} of 100" if page.score else ""
    return " · ".join(filter(None, (page.bundle.manifest.cohort, f"Claims checked: {count}", scored)))


def _clearance(checked: Checked) -> str:
    cleared = checked.clearance
    return f"Code could not decide this. {cleared.by} cleared it on {cleared.at[:10]}: {cleared.why}" if cleared else ""


def _frozen(source: Source) -> str:
    return f"{source.tier}, frozen {source.frozen_at[:10]}, SHA-256 {source.sha256[:12]}"


def as_html(page: Page) -> str:
    manifest, style = page.bundle.manifest, Path(__file__).with_name("page.css").read_text("utf-8")
    lines = [
        f'<!doctype html>\n{MARK}\n<html lang="en">\n<meta charset="utf-8">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(manifest.vendor)}: dossier</title>\n<style>\n{style}</style>",
        f"<main>\n<h1>{escape(manifest.vendor)}</h1>\n<p class=quiet>{escape(_summary(page))}</p>",
    ]
    for section, claims in page.sections.items():
        lines += [f"<h2>{escape(section)}</h2>", *(line for each in claims for line in _claim_as_html(*each))]
    lines += ["<footer>\n<h2>Sources</h2>\n<ul>"]
    lines += [f"<li>{_anchor(each)} <small>{escape(_frozen(each))}</small></li>" for each in page.bundle.citable]
    lines += [f"<li>{escape(each.url)} <small>could not be frozen</small></li>" for each in manifest.failed]
    lines += ["</ul>\n<h2>Tags</h2>\n<ul>", *(f"<li>{_chip(tag)} {meaning}</li>" for tag, meaning in MEANINGS.items())]
    return "\n".join([*lines, f"</ul>\n<p class=quiet>{_PROMISE}</p>\n</footer>\n</main>\n</html>\n"])


def _chip(tag: str) -> str:
    return f'<span class="tag {escape(tag.lower())}">{escape(tag)}</span>'


def _anchor(source: Source) -> str:
    link = link_to(source)
    return f'<a href="{escape(link)}" rel="noreferrer">{escape(source.url)}</a>' if link else escape(source.url)


def _claim_as_html(checked: Checked, receipts: list[Shown]) -> Iterator[str]:
    yield f"<article>\n<p>{_chip(checked.claim.tag)} {escape(checked.claim.text, quote=False)}</p>"
    for each in receipts:
        before, receipt, after = (escape(part, quote=False) for part in (each.before, each.receipt, each.after))
        source = f"<cite>{_anchor(each.source)} · {each.source.tier}</cite>"
        yield f"<blockquote>{before}<mark>{receipt}</mark>{after}{source}</blockquote>"
    if checked.clearance:
        yield f"<p class=quiet>{escape(_clearance(checked))}</p>"
    yield "</article>"


def plain_markdown(text: str) -> str:
    """Text that stays text, on one line."""
    text = re.sub(r"[\\`*_\[\]|~#$]|^[-+]|(?<=^\d)[.)]|(?<=^\d\d)[.)]", r"\\\g<0>", re.sub(r"\s+", " ", text))
    return escape(text, quote=False)


def as_markdown(page: Page) -> str:
    text, manifest = plain_markdown, page.bundle.manifest
    blocks = [f"# {text(manifest.vendor)}", text(_summary(page))]
    for section, claims in page.sections.items():
        blocks.append(f"## {text(section)}")
        for checked, receipts in claims:
            blocks.append(f"`{checked.claim.tag}` {text(checked.claim.text)}")
            for each in receipts:
                receipt = f"**{text(each.receipt)}**" if each.receipt else ""
                source = f"{_markdown_link(each.source)} · {each.source.tier}"
                blocks.append(f"> {text(each.before)}{receipt}{text(each.after)}\n>\n> {source}")
            blocks += [text(_clearance(checked))] * bool(checked.clearance)
    sources = [f"- {_markdown_link(each)}: {_frozen(each)}" for each in page.bundle.citable]
    sources += [f"- {text(each.url)}: could not be frozen" for each in manifest.failed]
    tags = [f"- `{tag}`: {meaning}" for tag, meaning in MEANINGS.items()]
    return "\n\n".join([*blocks, "## Sources", "\n".join(sources), "## Tags", "\n".join(tags), _PROMISE, MARK]) + "\n"


def _markdown_link(source: Source) -> str:
    return f"<{link_to(source)}>" if link_to(source) else plain_markdown(source.url)
