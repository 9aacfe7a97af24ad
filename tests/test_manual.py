"""The manual holds together, and names what the code exposes."""

import re
from pathlib import Path

import click
import pytest

from tollcheck.cli import main

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def links(page):
    return re.findall(r"\]\(([^)]*)\)", prose(page))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    file, _, anchor = link.partition("#")
    target = page.parent / file if file else page
    return target.exists() and (not anchor or anchor in anchors(target))


def commands(group=main):
    for command in group.commands.values():
        yield command
        if isinstance(command, click.Group):
            yield from commands(command)


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_every_link_and_anchor_leads_somewhere(page):
    assert [link for link in links(page) if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in PAGES} - set(links(README)) == set()


def test_the_readmes_finding_is_one_that_the_demo_prints(run):
    (finding,) = re.findall(r"^```text\n(.*?)^```", README.read_text("utf-8"), re.M | re.S)
    assert " ".join(finding.split()) in " ".join(run("demo").stdout.split())


def test_the_manual_names_the_options_of_every_subcommand():
    named = set(re.findall(r"--[a-z-]+", "".join(map(prose, PAGES))))
    options = {name for command in commands() for each in command.params for name in each.opts if "--" in name}
    assert options - named == set()


def test_one_page_names_every_setting():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    found = re.findall(r'"(TOLLCHECK_[A-Z_]+)"|(?:setting|environ\.get)\("([A-Z_]+)"', source)
    settings, page = {"".join(each) for each in found}, prose(ROOT / "docs" / "api.md")
    assert {"TOLLCHECK_CACHE", "BASE_URL"} <= settings
    assert {name for name in settings if f"`{name}`" not in page} == set()


def test_no_list_of_commands_cuts_a_summary_short(run):
    groups = [[], *([command.name] for command in commands() if isinstance(command, click.Group))]
    listed = [line for group in groups for line in run(*group, "--help").stdout.partition("Commands:")[2].splitlines()]
    assert len(listed) > len(main.commands)
    assert [line for line in listed if line.endswith("...")] == []
