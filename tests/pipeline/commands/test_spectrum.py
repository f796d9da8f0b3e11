"""`spectrum`: the exact spectra of small orders, its stored runs, its sources, its text and its report."""

import json
import re
import shutil
from functools import cache
from itertools import product

import numpy as np
import pyarrow.compute as pc
import pytest

from magicseeds import (
    InputError,
    analyse,
    enumerate_seeds,
    from_string,
    magic,
    report,
    run,
    spectrum,
    status,
    to_string,
    verify,
)
from magicseeds.core.spectra import collectors
from magicseeds.core.spectra.goal import MAX_ORDERS, Goal
from magicseeds.pipeline.commands.spectrum.job import SpectrumSearch
from magicseeds.pipeline.commands.spectrum.report import widest_gaps
from magicseeds.pipeline.commands.spectrum.result import _verdict, comparison_of
from magicseeds.pipeline.commands.spectrum.rows import VALUE, of_kind
from magicseeds.pipeline.commands.spectrum.schedule import default_squares, rounds_of

import naive
from support import DATA, cli_here, cli_json, files_of, long_case, random_seeds, refusal, slow_case, start, table_of

NAMES = list(MAX_ORDERS)
ORDER_8 = json.loads((DATA / "order8_spectra.json").read_text())
ORACLES = {
    "intercalates": naive.intercalates,
    "transversals": lambda rows: len(naive.transversals(rows, False)),
    "diagonal_transversals": lambda rows: len(naive.transversals(rows, True)),
    "mates": naive.mates,
}
SECONDS_AT_ORDER_8 = {("transversals", True): 25, ("diagonal_transversals", True): 8, ("mates", True): 8}
STORED = {"order": 9, "property": "diagonal_transversals", "squares": 75_000, "seed": 3}
EARLY_PROGRESS = {
    f"magicseeds.pipeline.display.progress.SECONDS_{name}": 0.2 for name in ("TO_FIRST_LINE", "BETWEEN_LINES")
}


@cache
def listed_spectra(order):
    classes = enumerate_seeds(order, classes=True, properties=NAMES).to_pandas()
    subsets = {"": classes, "-with-mate": classes[classes.mates > 0]}
    return {name + ending: sorted(set(rows[name])) for ending, rows in subsets.items() for name in NAMES}


def values_of(result):
    return result.to_arrow()["value"].to_pylist()


def seconds_worth(seconds, *goal):
    return int(default_squares(Goal(*goal)) * seconds / 60)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spectrum") / "run"
    return folder, spectrum(**STORED, out=folder), verify(folder).digest


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("order", "with_mate"), [*product([4, 5, 6, 7], [False, True]), slow_case(8, False), long_case(8, True)]
)
def test_it_finds_the_exact_spectrum(order, name, with_mate):
    seconds = {7: 0.6, 8: SECONDS_AT_ORDER_8.get((name, with_mate), 3)}.get(order, 0.2)
    found = spectrum(order, name, with_mate=with_mate, squares=seconds_worth(seconds, order, name, with_mate))
    assert values_of(found) == (ORDER_8 if order == 8 else listed_spectra(order))[name + "-with-mate" * with_mate]
    assert found.published.values in (None, found.values) and found.published.bounds == []
    assert found.published.least in (None, found.least) and found.published.most in (None, found.most)
    assert ("whole spectrum" in str(found)) == (found.published.values is not None)
    for value, square in zip(*found.to_arrow().to_pydict().values(), strict=True) if order < 8 else ():
        rows = from_string(square).tolist()
        assert naive.is_seed(rows) and ORACLES[name](rows) == value and (not with_mate or naive.mates(rows))


@pytest.mark.long
def test_the_stored_spectra_of_order_8():
    assert listed_spectra(8) == ORDER_8


@pytest.mark.long
@pytest.mark.parametrize("name", NAMES)
def test_it_finds_the_exact_figures_of_order_9(name):
    found = spectrum(9, name, squares=seconds_worth(600 if name == "transversals" else 120, 9, name))
    assert (found.values, found.most) == (found.published.values, found.published.most)
    assert found.least == (found.published.least or 0)


@pytest.mark.parametrize(
    ("order", "name", "with_mate"),
    [
        (20, "intercalates", False),
        (11, "diagonal_transversals", False),
        (10, "mates", False),
        slow_case(11, "intercalates", True),
        slow_case(12, "diagonal_transversals", True),
        slow_case(13, "transversals", False),
        long_case(36, "intercalates", False),
        long_case(14, "diagonal_transversals", False),
    ],
)
def test_a_run_of_a_higher_order_verifies(tmp_path, order, name, with_mate):
    found = spectrum(order, name, with_mate=with_mate, squares=seconds_worth(1, order, name, with_mate), out=tmp_path)
    assert found.values > 0 and verify(tmp_path).ok
    assert found.published.bounds or order == 36


def test_the_stored_table_and_the_json(stored):
    folder, found, _ = stored
    table = table_of(folder / "spectrum")
    assert table.equals(found.to_arrow()) and table.column_names == ["value", "square"]
    assert values_of(found) == sorted(set(values_of(found)))
    answer = cli_json("status", folder)
    assert answer.items() > found.to_json().items()
    assert (answer["values"], answer["least"], answer["most"]) == (
        len(table),
        *pc.min_max(table["value"]).as_py().values(),
    )
    assert STORED["squares"] <= answer["squares"] < 1.1 * STORED["squares"]
    assert [answer["published"][key] for key in ("values", "least", "most")] == [182, 0, 333]
    assert answer["most_square"] == table["square"][-1].as_py()
    assert verify(folder, recompute=1).recomputed == len(files_of(folder / "search")) > 4


def test_its_rows_depend_only_on_its_arguments(tmp_path, stored, scheduler):
    assert spectrum(**STORED, workers=1).to_arrow().equals(stored[1].to_arrow())
    assert spectrum(**STORED, out=tmp_path, scheduler=scheduler) == stored[1]
    assert verify(tmp_path).digest == stored[2]
    assert not spectrum(**STORED | {"seed": 4}).to_arrow().equals(stored[1].to_arrow())


@pytest.mark.parametrize("lost", [0, 5, -1])
def test_a_run_resumes(tmp_path, stored, lost):
    shutil.copytree(stored[0], tmp_path, dirs_exist_ok=True)
    sorted(tmp_path.glob("*/*.parquet"))[lost].unlink()
    unfinished = status(tmp_path)
    assert not unfinished.complete and (unfinished.values == 0) == (lost == 0)
    assert report(tmp_path).result == unfinished
    assert spectrum(**STORED, out=tmp_path) == stored[1]
    assert verify(tmp_path).digest == stored[2]


def test_verify_finds_a_wrong_value(tmp_path, monkeypatch):
    keep = collectors.Collector.keep
    with monkeypatch.context() as patched:
        patched.setattr(collectors.Collector, "keep", lambda self, values, seeds: keep(self, values + 1000, seeds))
        found = spectrum(7, "intercalates", squares=100, out=tmp_path)
    assert "CONTRADICTS the exact 30" in str(found)
    cli_here("status", tmp_path, status=1)
    assert "intercalates, and not 10" in verify(tmp_path).problems[0]


def test_verify_finds_a_wrong_mate(tmp_path):
    spectrum(7, "transversals", with_mate=True, squares=3000, out=tmp_path)
    job, rows = SpectrumSearch(7, "transversals", True, 3000, 0), of_kind(table_of(tmp_path / "search"), VALUE)
    assert job.find_flaw(rows) is None
    assert "is not orthogonal" in job.find_flaw(rows.set_column(5, "mate", rows["square"]))


@pytest.mark.parametrize(("name", "with_mate"), [*((name, False) for name in NAMES), ("transversals", True)])
def test_every_value_of_an_earlier_run_is_kept(tmp_path, name, with_mate):
    earlier = spectrum(9, name, with_mate=with_mate, squares=20_000, out=tmp_path / "earlier")
    later = spectrum(
        9, name, with_mate=with_mate, squares=1, seed=1, source=tmp_path / "earlier", out=tmp_path / "later"
    )
    assert set(values_of(later)) >= set(values_of(earlier)) and earlier.values > 10
    assert verify(tmp_path / "later", recompute=1).ok


def test_a_source_of_several_units_and_of_squares_that_are_not_seeds(monkeypatch):
    monkeypatch.setattr(Goal, "start_cost", lambda self: 1e5)
    seeds = random_seeds(12, 100)
    found = spectrum(12, "intercalates", squares=1, source=seeds)
    assert set(values_of(found)) >= {naive.intercalates(seed) for seed in seeds.tolist()}
    assert found.squares > 100
    lines = np.arange(16)
    assert spectrum(16, "intercalates", squares=1, source=lines[:, None] ^ lines).most == 960


def test_with_mate_leaves_out_a_source_without_one():
    seeds = enumerate_seeds(7, classes=True).to_numpy()
    found = spectrum(7, "intercalates", with_mate=True, squares=1, source=seeds)
    assert values_of(found) == listed_spectra(7)["intercalates-with-mate"]
    pairs = found.pair_table().to_pylist()
    assert all(naive.are_orthogonal(*from_string([pair["square"], pair["mate"]]).tolist()) for pair in pairs)
    assert naive.is_magic(magic(source=found).rows.tolist())


def test_its_run_is_a_source(stored):
    columns = analyse(stored[0], properties="diagonal_transversals").columns
    assert columns["diagonal_transversals"].tolist() == columns["value"].tolist() == values_of(stored[1])
    with pytest.raises(InputError, match="need not have a mate"):
        magic(source=stored[0])
    with pytest.raises(InputError, match="only a search with"):
        stored[1].pair_table()


def test_the_list_for_the_oeis(tmp_path, stored):
    text = cli_here("report", stored[0], "--list").stdout
    lines = [line.split() for line in text.splitlines() if not line.startswith("#")]
    assert [int(value) for value, _ in lines] == values_of(stored[1]) and text.isascii()
    assert all(square.startswith("012345678") for _, square in lines)
    (tmp_path / "list.txt").write_text(text)
    again = analyse(tmp_path / "list.txt", properties="diagonal_transversals").columns
    assert again["diagonal_transversals"].tolist() == values_of(stored[1])
    mated = cli_here("spectrum", 5, "mates", "--with-mate", "--squares", 500, "--list").stdout
    value, *pair = mated.splitlines()[-1].split()
    assert value == "1" and naive.are_orthogonal(*from_string(pair).tolist())


@pytest.mark.parametrize(
    ("order", "measure", "figure", "words"),
    [
        (9, "most", 2241, "equals the exact 2,241 (A287644)"),
        (9, "least", 70, "is short of the exact 68"),
        (9, "least", 60, "CONTRADICTS"),
        (11, "least", 800, "a new record: the published bound is 814 (A287645, as of 2025-10)"),
        (11, "least", 814, "equals the record"),
        (11, "values", 6000, "short of the record: the published bound is 6,437"),
        (17, "most", 1, "none is published"),
    ],
)
def test_it_says_which_figures_are_bounds(order, measure, figure, words):
    assert words in _verdict(comparison_of(Goal(order, "transversals"), measure, figure))


def test_the_report(stored):
    page = (stored[0] / report(stored[0]).path).read_text()
    assert "A345370" in page and "data:image/png" in page and stored[1].to_arrow()["square"][-1].as_py() in page
    assert widest_gaps(np.array([0, 1, 5, 7, 20])) == [(7, 20, 12), (1, 5, 3), (5, 7, 1)]


@pytest.mark.slow
def test_the_progress_shows_the_values_so_far():
    with start("spectrum", 8, "intercalates", constants=EARLY_PROGRESS) as process:
        assert any("61 values from 0 to 112" in line and "% done" in line for line in process.stderr)
        process.kill()


@pytest.mark.slow
def test_the_progress_moves_while_a_source_is_searched(tmp_path):
    enumerate_seeds(12, sample=300, out=tmp_path)
    with start("spectrum", 12, "transversals", "--with-mate", "--from", tmp_path, constants=EARLY_PROGRESS) as process:
        assert any(re.search(r"round 1 at [1-9].*finding the source's values", line) for line in process.stderr)
        process.kill()


@pytest.mark.parametrize("squares", [1, 999, 10**5, 10**7, 10**9, 10**15])
@pytest.mark.parametrize("goal", [Goal(10, "intercalates"), Goal(14, "transversals")])
def test_the_rounds_have_all_the_squares_in_few_units(goal, squares):
    sizes = [size for sizes in rounds_of(goal, squares) for size in sizes]
    assert sum(sizes) == squares and min(sizes) > 0 and len(sizes) < 3000


def test_a_config_runs_it(tmp_path):
    (tmp_path / "starts.txt").write_text(to_string(random_seeds(7, 1)[0]))
    keys = 'order = 7\nproperty = "mates"\nwith-mate = true\nsquares = 20000\nfrom = "starts.txt"'
    (tmp_path / "job.toml").write_text(f'[[job]]\ncommand = "spectrum"\n{keys}\n')
    [found] = run(tmp_path / "job.toml")
    assert values_of(found) == [1, 3]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("3 intercalates", "from 4 to 36"),
        ("15 transversals", "from 4 to 14, not 15 (for transversals)"),
        ("12 mates", "from 4 to 11"),
        ("13 intercalates --with-mate", "from 4 to 12, not 13 (with --with-mate)"),
        ("9 transversal", "did you mean 'transversals'"),
        ("9 mates --squares 0", "--squares must be"),
        ("9 mates --list --json", "either --list or --json"),
        (f"9 mates --from {DATA / 'n10_10_mates.txt'}", "has order 10, not 9"),
    ],
)
def test_bad_arguments_are_refused(words, cause):
    assert cause in refusal("spectrum", *words.split())


def test_only_a_spectrum_has_a_list(tmp_path):
    enumerate_seeds(4, out=tmp_path)
    assert "--list is for a run of spectrum" in refusal("report", tmp_path, "--list")
