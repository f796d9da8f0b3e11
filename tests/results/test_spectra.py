"""The spectra in results/spectra, and the figures that the docs and `oeis` take from them."""

import csv
import json

import numba
import pyarrow.parquet as pq
import pytest

from magicseeds import analyse, from_string, oeis
from magicseeds.core.published.bounds import SUBJECTS, best_bound
from magicseeds.core.squares.board import are_latin, are_orthogonal

import naive
from support import ROOT, cli_here, cli_json, docs, slow_case

FOLDER = ROOT / "results" / "spectra"
RECORDS = json.loads((ROOT / "pipeline" / "commands" / "oeis" / "records.json").read_text())
MEASURES = ("values", "least", "most")


def name_of(record):
    return f"{record['property']}-{record['order']}{'-with-mate' * record['with_mate']}"


def stored(record):
    return pq.read_table(FOLDER / f"{name_of(record)}.parquet")


@numba.njit
def backtrack(square, diagonal, row, columns, symbols, on_main, on_anti):
    """Counts transversals row by row. `naive` tries all n! permutations, which takes too long from order 11."""
    n, count = len(square), 0
    if row == n:
        return int(not diagonal or (on_main == 1 and on_anti == 1))
    for column in range(n):
        if not (columns >> column & 1 or symbols >> square[row, column] & 1):
            taken = columns | 1 << column, symbols | 1 << square[row, column]
            count += backtrack(
                square, diagonal, row + 1, *taken, on_main + (column == row), on_anti + (column == n - 1 - row)
            )
    return count


def naive_value(name, square):
    if name == "intercalates":
        return naive.intercalates(square.tolist())
    if name == "mates":
        return naive.mates(square.tolist())
    return backtrack(square, name == "diagonal_transversals", 0, 0, 0, 0, 0)


def case_of(record):
    is_slow = record["property"] == "mates" or (record["property"] != "intercalates" and record["order"] > 12)
    return slow_case(record) if is_slow else record


@pytest.mark.parametrize("record", [case_of(record) for record in RECORDS], ids=name_of)
def test_the_extremes_by_naive_programs(record):
    """The most mates at order 11 are too many for that, so they are left to the long test."""
    rows = stored(record).to_pydict()
    assert record["values"] in (None, len(set(rows["value"]))) and rows["value"] == sorted(rows["value"])
    for end, index in (("least", 0), ("most", -1)):
        assert (record[end], record[f"{end}_square"]) == (rows["value"][index], rows["square"][index])
        square = from_string(record[f"{end}_square"])
        assert len(square) == record["order"] and naive.is_seed(square.tolist())
        if (record["property"], record["order"]) != ("mates", 11):
            assert naive_value(record["property"], square) == record[end]
        if record["with_mate"]:
            mate = from_string(record[f"{end}_mate"]).tolist()
            assert naive.is_seed(mate) and naive.are_orthogonal(square.tolist(), mate)


@pytest.mark.long
@pytest.mark.parametrize("record", RECORDS, ids=name_of)
def test_every_stored_square(record):
    rows = stored(record)
    seeds = from_string(rows["square"])
    assert are_latin(seeds, diagonals=True).all()
    assert (
        analyse(seeds, properties=record["property"]).columns[record["property"]].tolist() == rows["value"].to_pylist()
    )
    if record["with_mate"]:
        mates = from_string(rows["mate"])
        assert are_latin(mates, diagonals=True).all() and are_orthogonal(seeds, mates).all()


def test_the_summaries_cover_the_folder_within_its_size():
    assert {file.stem for file in FOLDER.glob("*.parquet")} == set(map(name_of, RECORDS))
    with open(FOLDER / "extremes.csv", newline="") as file:
        as_text = [{key: "" if value is None else str(value) for key, value in each.items()} for each in RECORDS]
        assert list(csv.DictReader(file)) == as_text
    assert sum(file.stat().st_size for file in FOLDER.iterdir()) <= 30_000_000


def compared_bounds():
    for record in RECORDS:
        for measure in MEASURES:
            bound = best_bound(record["property"], measure, record["order"], with_a_mate=record["with_mate"])
            if bound and record[measure] is not None:
                yield record, measure, bound


def test_the_docs_give_each_bound_and_the_totals():
    rows = {tuple(row[:2]): row[2:] for row in docs.table_rows("docs/results.md")}
    beaten = equalled = missed = 0
    for record, measure, bound in compared_bounds():
        subject = record["property"].replace("_", " ").capitalize() + ", with a mate" * record["with_mate"]
        first, ours = 2 * MEASURES.index(measure), record[measure]
        assert rows[subject, str(record["order"])][first : first + 2] == [f"{bound.value:,}", f"{ours:,}"]
        beaten, equalled = beaten + bound.is_beaten_by(ours), equalled + (ours == bound.value)
        missed += not bound.is_beaten_by(ours) and ours != bound.value
    for page in ("README.md", "docs/results.md"):
        assert f"beats {beaten}, equals {equalled} and misses {missed}" in docs.plain_text(page)


@pytest.mark.parametrize("name", SUBJECTS)
def test_oeis_gives_each_bound(name):
    measure, bounds = SUBJECTS[name][1], {bound.order: bound for bound in oeis(name, to=1).bounds}
    for record, own, published in compared_bounds():
        if published.oeis == name and not (name == "A307163" and record["order"] <= 15):  # those terms are exact
            bound = bounds[record["order"]]
            assert (bound.published, bound.ours, bound.is_upper) == (published.value, record[own], measure == "least")
            assert bound.exact == (measure == "least" and record[own] * published.value == 0)
            assert (bound.square is None) == (measure == "values")
    assert bounds and min(bounds) >= 10


def test_oeis_marks_each_bound_as_what_it_is():
    lines = [" ".join(line.split()) for line in cli_here("oeis", "A307163", "--to", 4).stdout.splitlines()]
    assert "16 16 <= 2 = 0 exact, since none can have fewer; ours is better" in lines
    assert "11 11 >= 37,851 >= 37,851" in " ".join(cli_here("oeis", "A287644", "--to", 4).stdout.split())
    assert cli_here("oeis", "A287644", "--to", 4, "--bfile").stdout == "1 1\n2 0\n3 0\n4 8\n"
    bound = cli_json("oeis", "A307163", "--to", 4)["bounds"][0]
    assert (bound["published"], bound["ours"], bound["exact"]) == ("2", "0", True)
    assert bound["square"].startswith("0123456789abcdef") and oeis("A274171", to=4).bounds == []
    assert naive.intercalates(from_string(bound["square"]).tolist()) == 0
