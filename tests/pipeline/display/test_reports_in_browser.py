"""The HTML reports, rendered in Chromium."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from magicseeds.pipeline import count, enumerate_seeds, graph, hunt, magic, mates, pairs, report, spectrum, sweep

from support import ROOT, cli_json, program

HOSTILE = "<script>document.title='run'<script><img src=x onerror=alert(1)>"
WIDTHS = {"phone": 390, "desktop": 1280}
SCREENSHOTS = ROOT / "build" / "screenshots"

# Lists the elements that overflow the page or their own box, and each number that is split over two lines.
FIND_CLIPPED = r"""() => {
    document.querySelectorAll("details").forEach(details => details.open = true);
    const clipped = [...document.querySelectorAll("html, body *")]
        .filter(box => box.getBoundingClientRect().right > innerWidth
            || box.clientWidth && box.scrollWidth > box.clientWidth + 1)
        .map(box => `${box.tagName} ${box.textContent.slice(0, 30)}`);
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = document.createRange();
    while (texts.nextNode()) {
        // Paths and the strings of squares may break anywhere.
        if (texts.currentNode.parentElement.closest(".name, .facts code, figcaption code")) continue;
        for (const number of texts.currentNode.data.matchAll(/[0-9][0-9,]*[0-9]/g)) {
            range.setStart(texts.currentNode, number.index);
            range.setEnd(texts.currentNode, number.index + number[0].length);
            if (range.getClientRects().length > 1) clipped.push(number[0]);
        }
    }
    return clipped;
}"""


@pytest.fixture(scope="module")
def text_of():
    """Opens a report in Chromium, and checks that it is self-contained, has no scripts, and fits each width."""

    def visit(path, name=None):
        with browser.new_page(offline=True) as page:
            requests = []
            page.on("request", lambda request: requests.append(request.url))
            page.goto(Path(path).as_uri())
            assert [url for url in requests if not url.startswith("data:")] == [page.url]
            assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
            assert page.evaluate("document.scripts.length") == 0
            for device, width in WIDTHS.items():
                page.set_viewport_size({"width": width, "height": 800})
                if name:
                    page.screenshot(path=SCREENSHOTS / f"{name}-{device}.png", full_page=True)
                assert page.evaluate(FIND_CLIPPED) == [], device
            return page.inner_text("body")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        yield visit


def test_a_sweep_report_escapes_html_in_its_folder_name(tmp_path, text_of):
    sweep("3-9", out=tmp_path / HOSTILE)
    text = text_of(cli_json("report", tmp_path / HOSTILE)["path"], "sweep")
    assert HOSTILE in text
    assert all(words in text for words in ("268 of 656 walks", "184 of the 184", "84 of the 184", "Semi-magic."))


def test_the_general_family(tmp_path, text_of):
    sweep("3-7", family="general", out=tmp_path)
    text = text_of(report(tmp_path).path, "general")
    assert all(words in text for words in ("None is magic at orders 4, 6", "3,159", "Not magic."))


def test_a_count_before_and_after_it_is_finished(tmp_path, text_of):
    count(7, out=tmp_path, part="0/2")
    assert text_of(report(tmp_path).path).startswith("This run is unfinished")
    count(7, out=tmp_path)
    text = text_of(report(tmp_path).path)
    assert all(words in text for words in ("171,200", "agrees with the published", "over 2 commands", "count 7"))


@pytest.mark.parametrize(("order", "words"), [(7, "Square 171,200"), (3, "holds 0 rows")])
def test_the_report_of_a_listing(tmp_path, text_of, order, words):
    enumerate_seeds(order, out=tmp_path)
    assert words in text_of(report(tmp_path).path)


def test_distributions_are_weighted_by_class_size(tmp_path, text_of):
    enumerate_seeds(7, classes=True, properties="mates,centrally_symmetric,self_orthogonal", out=tmp_path)
    text = text_of(report(tmp_path).path, "classes")
    assert all(words in text for words in ("2,816 normalized seeds", "Most: 3", f"{320 / 171200:.5g}", "by rows here"))


@pytest.mark.parametrize(("name", "words"), [("order10", "Ways that agree"), ("classes-10", "over 15,360 moves")])
def test_the_counts_of_order_10(tmp_path, text_of, name, words):
    folder = shutil.copytree(ROOT / "results" / name, tmp_path / name)
    assert words in text_of(report(folder).path, name)


@pytest.mark.parametrize(
    ("name", "run", "words"),
    [
        ("filtered", lambda out: enumerate_seeds(7, where="mates>1", out=out), "seeds of order 7, where mates > 1\n"),
        ("burnside", lambda out: count(9, kind="centrally_symmetric", classes=True, out=out), "Burnside's sum"),
        (
            "magic",
            lambda out: magic(12, where="pandiagonal", sample=9, out=out),
            "Pandiagonal magic squares of order 12",
        ),
        ("magic-count", lambda out: count(4, magic=True, out=out), "880 normalized magic squares"),
        ("all-magic", lambda out: enumerate_seeds(4, magic=True, properties="associative", out=out), "A081262"),
        ("large", lambda out: magic(36, sample=2, out=out), "Square 1"),
        ("pairs", lambda out: pairs(7, out=out), "Pair 320: second"),
        ("hunt", lambda out: hunt(7, out=out), "Find 1,"),
        ("graph", lambda out: graph(magic(7).seeds, relatives=True, out=out), "The graph of mates"),
        ("spectrum", lambda out: spectrum(20, "intercalates", squares=9000, out=out), "The extreme seeds"),
    ],
)
def test_the_reports_of_the_other_jobs(tmp_path, text_of, name, run, words):
    text = text_of(report(run(tmp_path)).path, name)
    assert words in text
    assert "Row " not in text


def test_mates_are_shown_with_their_square(tmp_path, text_of):
    without_a_mate, seed = enumerate_seeds(6, limit=1).columns["square"][0], magic(8).seeds[1]
    text = text_of(report(mates([without_a_mate, seed], out=tmp_path).run).path, "mates")
    cells = text.partition("Square 2 of the source")[2].partition("The square itself")[0]
    assert list(map(int, cells.split())) == seed.ravel().tolist()
