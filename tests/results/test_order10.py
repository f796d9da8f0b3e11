"""The stored count of order 10, and its figures in the docs. A failing test prints the rows that belong there."""

import csv
from collections import Counter

import pytest

from magicseeds.core.published import SEQUENCES
from magicseeds.core.quarters.board import board_of
from magicseeds.core.quarters.fillings import classes_of
from magicseeds.pipeline import oeis, status

from support import DATA, ROOT, docs

PAGE = "docs/order10.md"


@pytest.fixture(scope="module")
def seeds():
    return status(ROOT / "results" / "order10")


@pytest.fixture(scope="module")
def classes():
    return status(ROOT / "results" / "classes-10")


@pytest.fixture(scope="module")
def hours(seeds):
    """The core-hours of each pattern."""
    return seeds.to_pandas().groupby("pattern")["seconds"].sum() / 3600


def cells(rows):
    return [[f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in rows]


def patterns_table(seeds, hours):
    rows = [[row.pattern, row.units, row.partial_sum, f"{hours[row.pattern]:.1f}"] for row in seeds.patterns]
    total = ["All", sum(row.units for row in seeds.patterns), seeds.normalized, f"{hours.sum():.1f}"]
    return cells([*rows, total])


def classes_table(seeds):
    ways = [Counter(each.filling for each in classes_of(board_of(10, pattern))) for pattern in range(3)]
    rows = ([*row, " + ".join(str(own[row.filling]) for own in ways)] for row in seeds.fillings)
    return cells(rows)


def test_all_108_equations_hold(seeds):
    assert (seeds.complete, seeds.disagreements) == (True, [])
    assert sum(row.ways - 1 for row in seeds.fillings) == 108
    assert sum(row.ways == 1 for row in seeds.fillings) == 23


def test_the_classes_of_fillings_are_the_published_ones_and_add_up_to_the_total(seeds):
    assert len(seeds.fillings) == SEQUENCES["A309283"].values[10]
    assert sum(row.class_size for row in seeds.fillings) == SEQUENCES["A337302"].values[10]
    assert sum(row.class_size * row.count for row in seeds.fillings) == seeds.normalized


def test_the_main_classes_follow_from_the_total_and_the_baselines_terms(seeds, classes):
    with (DATA / "order10_moves.csv").open() as file:
        total = seeds.normalized + sum(int(row["class_size"]) * int(row["kept"]) for row in csv.DictReader(file))
    assert classes.normalized == seeds.normalized
    assert divmod(total, 15_360) == (classes.main_classes, 0)
    assert f"{total:,}" in docs.figures(PAGE)


def test_the_docs_give_the_tables_of_the_stored_run(seeds, hours):
    for rows in (patterns_table(seeds, hours), classes_table(seeds)):
        assert rows in docs.tables(PAGE), "\n".join(f"| {' | '.join(row)} |" for row in rows)


@pytest.mark.parametrize("page", ["README.md", PAGE])
def test_a_page_gives_both_counts_and_the_cost(seeds, classes, hours, page):
    assert f"{seeds.normalized:,}" in docs.figures(page, near="A274171")
    assert f"{classes.main_classes:,}" in docs.figures(page, near="A287764")
    assert f"{hours.sum():.1f}" in docs.figures(page, near="core-hours")


def test_the_status_gives_the_total_and_the_unchecked_classes(seeds):
    assert f"{seeds.normalized:,}" in str(seeds).splitlines()[0]
    assert "For 23 there is only one way" in str(seeds)


def test_oeis_gives_the_terms_as_stored(seeds, classes):
    for name, value in {"A274171": seeds.normalized, "A274806": seeds.count, "A287764": classes.main_classes}.items():
        assert f"a(10) = {value:,} is stored by us and not published. It was not computed now." in str(oeis(name, to=5))
