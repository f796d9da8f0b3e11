"""The site that `make docs` builds, opened from its files in a real browser."""

import inspect
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright
from selectolax.lexbor import LexborHTMLParser

import magicseeds
from magicseeds.pipeline.cli.program import magicseeds as group

from support import ROOT, program

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The folder of a new build. Make is told that this interpreter's environment is up to date."""
    folder = tmp_path_factory.mktemp("docs") / "site"
    settings = [f"VENV={sys.prefix}", f"SITE={folder}", f"--assume-old={sys.prefix}/.docs"]
    done = subprocess.run([program("make"), "docs", *settings], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser, site):
    """A phone's page. The test fails if it asks for anything outside the site, or if a request or a script fails."""
    with browser.new_page(offline=True, viewport={"width": 390, "height": 800}) as page:
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        yield page
    assert [url for url in requests if not url.startswith((site.as_uri(), "data:"))] == []
    assert errors == []


def test_every_page_loads_offline_and_fits_a_phone(site, page):
    files = sorted(set(site.rglob("*.html")) - {site / "index.html"})  # which only redirects
    assert site / "docs" / "api" / "count.html" in files
    for file in files:
        page.goto(file.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, file.name


@pytest.mark.parametrize(
    ("words", "found"),
    [("Merzirac", "magic.html"), ("job array", "cluster.html"), ("enumerate_seeds", "api/enumerate_seeds.html")],
)
def test_search(site, page, words, found):
    page.goto((site / "index.html").as_uri())
    page.locator(".mobile-header .nav-overlay-icon").click()
    page.get_by_role("textbox", name="Search").fill(words)
    page.keyboard.press("Enter")
    page.locator(f"ul.search a[href^='docs/{found}']").first.click()
    expect(page.get_by_role("main")).to_contain_text(words)


def test_the_api_reference_has_every_name_with_its_keywords_and_its_return_type(site):
    pages = [site / "docs" / "api.html", *(site / "docs" / "api").iterdir()]
    entries = {
        heading.id: heading.parent.text()
        for file in pages
        for heading in LexborHTMLParser(file.read_text()).css("dl.py > dt[id]")
    }
    for name in magicseeds.__all__:
        value, text = getattr(magicseeds, name), entries[f"magicseeds.{name}"]
        if inspect.isfunction(value):
            assert [keyword for keyword in inspect.signature(value).parameters if f"{keyword} (" not in text] == [], (
                name
            )
            assert "→" in text, name
        elif hasattr(value, "to_pandas"):
            assert "to_pandas()" in text, name


def test_the_command_line_reference_has_every_flag(site):
    document = LexborHTMLParser((site / "docs" / "commands.html").read_text())
    for name, command in group.commands.items():
        text = document.css_first(f"section#magicseeds-{name}").text()
        flags = [flag for each in command.params for flag in each.opts if flag.startswith("--")]
        assert [flag for flag in flags if flag not in text] == [], name
