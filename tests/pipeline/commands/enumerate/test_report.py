"""Reports, summaries and advice claim no more than a run shows."""

import re
import shutil
from html import unescape
from pathlib import Path

import pytest

from magicseeds.core import published
from magicseeds.core.kinds.table import KINDS
from magicseeds.pipeline import analyse, count, enumerate_seeds, graph, magic, mates, pairs, report, status

from released.record import HERE
from support import cli_here, cli_json, messages, refusal

COLUMNS = "intercalates,mates,centrally_symmetric"
GIVEN = "0" + "." * 48


@pytest.fixture(autouse=True)
def no_charts(monkeypatch):
    """They take most of a report's time, and say nothing in words."""
    monkeypatch.setattr("magicseeds.pipeline.commands.enumerate.report.Distribution.figure", lambda self: "")


def words_of(run):
    return " ".join(unescape(re.sub("<[^>]*>", " ", Path(report(run).path).read_text())).split())


SOME_SEEDS = {
    "sample": {"order": 7, "sample": 30},
    "limit": {"order": 7, "limit": 30},
    "where": {"order": 7, "classes": True, "where": "mates > 0"},
    "given": {"given": GIVEN, "limit": 30},
    "all": {"order": 4, "all": True},
}


@pytest.mark.parametrize("name", SOME_SEEDS)
def test_only_a_complete_set_agrees_or_differs(tmp_path, name):
    some = enumerate_seeds(**SOME_SEEDS[name], properties=COLUMNS, out=tmp_path / "some")
    for run in (some, analyse(some, properties="transversals", out=tmp_path / "analysis")):
        assert not re.search("agrees|differs|Normalized seeds|contradicts", words_of(run))


def test_a_part_is_no_complete_set(tmp_path, monkeypatch):
    monkeypatch.setattr("magicseeds.pipeline.commands.enumerate.listing.BLOCK_SECONDS", 0.02)
    stored = enumerate_seeds(7, properties="intercalates", part="0/2", out=tmp_path / "part")
    held = enumerate_seeds(7, properties="intercalates", part="0/2")
    assert 0 < len(held) < 171200
    for run in (stored, analyse(held, properties="pandiagonal", out=tmp_path / "analysis")):
        assert not re.search("agrees|differs", words_of(run))


def test_a_stored_analysis_that_took_a_sample_for_all_seeds(tmp_path):
    shutil.unpack_archive(HERE / "runs" / "analysis-sample-as-whole-finished.zip", tmp_path)
    assert "differs" not in words_of(tmp_path)


def test_a_sample_gives_bounds(tmp_path, monkeypatch):
    sample = enumerate_seeds(7, sample=30, properties="intercalates", out=tmp_path)
    found = sample.to_arrow()["intercalates"].to_pylist()
    text = words_of(sample)
    assert f"Least {min(found)} 0 A307163 an upper bound Most {max(found)} 30 A307164 a lower bound" in text
    monkeypatch.setitem(published.MAXIMUM["intercalates"].values, 7, max(found) - 1)
    assert "A307164 contradicts it" in words_of(sample)


@pytest.mark.parametrize("kind", [None, *KINDS])
@pytest.mark.parametrize("order", [1, 4, 5])
def test_a_complete_set_agrees(tmp_path, kind, order):
    columns = f"{COLUMNS},transversals,diagonal_transversals,doubly_symmetric,doubly_self_orthogonal"
    text = words_of(enumerate_seeds(order, kind=kind, classes=True, properties=columns, out=tmp_path))
    assert "differs" not in text
    assert "agrees" in text or kind


def test_a_report_says_which_squares_it_is_about(tmp_path):
    text = words_of(enumerate_seeds(given=GIVEN, sample=9, where="intercalates > 0", out=tmp_path / "sample"))
    assert "of all seeds" not in text
    assert "of the 9 draws met the condition" in text
    assert "Seeds with" not in words_of(analyse("0123103223013210", properties="mates", out=tmp_path / "latin"))
    completions = count(given="0" + "." * 24, kind="pandiagonal", out=tmp_path / "count")
    assert "48 completions of that kind" in words_of(completions)


@pytest.mark.parametrize(
    ("command", "summary"),
    [
        ("enumerate 7 --sample 10 --where mates>9", "Order 7: 0 of the 10 draws met the condition."),
        ("enumerate 7 --sample 10 --where mates<9", "Order 7: 10 of the 10 draws met the condition."),
        (
            "enumerate 7 --sample 10 --where mates<9 --limit 2",
            "Order 7: 2 of at most 10 draws met the condition, stopped at the limit.",
        ),
        ("enumerate 5 --where mates>9", "Order 5: 0 squares."),
        (
            "enumerate 7 --classes --limit 1",
            "Order 7: 1 main class, standing for 192 normalized seeds, stopped at the limit.",
        ),
        ("pairs 5 --limit 1", "Order 5: 1 ordered normalized pair, stopped at the limit."),
        ("pairs 5 --limit 5", "Order 5: 4 ordered normalized pairs."),
        ("pairs 5 --part 1/2", "This part alone. Order 5: 0 ordered normalized pairs."),
    ],
)
def test_the_summary_after_printed_rows(command, summary):
    assert messages(cli_here(*command.split())) == [summary]


def test_the_draws_of_a_stored_sample_and_of_its_analysis(tmp_path):
    sample = enumerate_seeds(7, sample=20, properties="intercalates", out=tmp_path / "all")
    met = sum(value > 6 for value in sample.to_arrow()["intercalates"].to_pylist())
    enumerate_seeds(7, sample=20, where="intercalates > 6", out=tmp_path / "some")
    for result in (status(tmp_path / "some"), analyse(sample, where="intercalates > 6")):
        assert f"{met} of the 20 draws met the condition." in str(result)
    assert (sample.draws, cli_json("status", tmp_path / "some")["draws"]) == (None, 20)
    unfinished = enumerate_seeds(7, sample=20, where="mates < 9", part="1/2", out=tmp_path / "none")
    assert "0 of the 20 draws are known to meet the condition." in str(unfinished)


@pytest.mark.parametrize(
    ("where", "is_advised"),
    [
        ("pandiagonal", True),
        ("intercalates < 9 and (pandiagonal and mates > 0)", True),
        ("pandiagonal = true", True),
        ("not pandiagonal", False),
        ("pandiagonal = false", False),
        ("pandiagonal or mates > 0", False),
    ],
)
def test_a_kind_is_advised_only_if_the_condition_needs_it(where, is_advised):
    assert ("--kind" in refusal("enumerate", 9, "--where", where)) == is_advised
    assert ("--kind" in cli_here("enumerate", 5, "--sample", 1, "--where", where).stderr) == is_advised


def test_a_run_of_mates_says_what_it_did_not_search(tmp_path):
    cyclic = [[(row + column) % 13 for column in range(13)] for row in range(13)]
    mates([cyclic, "0231310213202013"], out=tmp_path / "large")
    assert "1 mate of 1 square. It did not search 1 more, whose order is too high." in str(status(tmp_path / "large"))
    assert "at most 1 of each" in str(mates("0231310213202013", limit=1, out=tmp_path / "limit").run)


def test_a_report_of_some_pairs_compares_nothing(tmp_path):
    assert "agrees" in words_of(pairs(5, out=tmp_path / "all"))
    assert not re.search("agrees|differs", words_of(pairs(5, limit=1, out=tmp_path / "some")))


def test_an_incomplete_graph_gives_a_bound_on_the_largest_set():
    starts = enumerate_seeds(7, classes=True, where="mates > 0")
    assert "seeds has at least" in str(graph(starts, limit=1))
    assert "seeds has 4." in str(graph(starts))


def test_a_rearranged_square_is_not_called_the_walk_itself():
    assert "rearranged" not in str(magic(5, method="siamese"))
    assert "rearranged" in str(magic(5, method="siamese", seed=3))


def test_random_seeds_may_give_the_same_magic_square():
    assert len({magic(6, seed=seed).rows.tobytes() for seed in range(400)}) == 192
    assert "gives a different" not in " ".join((cli_here("magic", "--help").stdout + magic.__doc__).split())
