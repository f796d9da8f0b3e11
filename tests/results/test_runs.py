"""The runs in results/, and their figures in the docs."""

import csv
from contextlib import suppress

import pytest

from magicseeds.core import from_string
from magicseeds.core.published import SEQUENCES
from magicseeds.pipeline import count, graph, status, verify
from magicseeds.pipeline.commands.oeis import subsets
from magicseeds.pipeline.commands.oeis.table import STORED, TABLE

import naive
from support import DATA, ROOT, docs

NOT_RUNS = [ROOT / "results" / "spectra"]
RUNS = sorted({folder for folder in (ROOT / "results").iterdir() if folder.is_dir()} - {*NOT_RUNS})


def figure_of(run):
    return getattr(run, "main_classes", run.normalized)


@pytest.mark.parametrize("folder", RUNS, ids=lambda folder: folder.name)
def test_a_run_verifies_and_the_docs_give_its_figure_and_digest(folder):
    checked = verify(folder)
    rows = docs.table_rows("docs/results.md") + docs.table_rows("docs/order10.md")
    cells = {cell for row in rows if folder.name in row for cell in row}
    assert (checked.ok, checked.complete) == (True, True), checked.problems
    assert f"{figure_of(status(folder)):,}" in cells
    assert checked.digest in cells


@pytest.fixture(scope="module")
def ours():
    figures = {}
    for run in map(status, RUNS):
        figures["seeds", run.kind, run.order] = run.normalized
        figures["classes" if hasattr(run, "main_classes") else "seeds", run.kind, run.order] = figure_of(run)
    return figures


def test_the_stored_terms_are_all_the_unpublished_ones_that_the_runs_give(ours, monkeypatch):
    known = ours | {("seeds", "doubly_symmetric", 10): count(10, kind="doubly_symmetric").normalized}
    monkeypatch.setattr(subsets, "count_seeds", lambda request, kind: known["seeds", kind, request.order])
    monkeypatch.setattr(subsets, "count_classes", lambda request, kind: known["classes", kind, request.order])
    terms = {}
    for name, row in TABLE.items():
        published = SEQUENCES[name]
        for order in set(map(published.order_of, published.indices_to(row.highest_order))) - published.values.keys():
            with suppress(KeyError):  # no run gives it
                value = row.rule.compute(subsets.Request(order)).value
                terms.setdefault(name, {})[order] = value
    assert terms == STORED


def test_the_docs_give_each_stored_term():
    rows = docs.table_rows("docs/results.md")
    for name, terms in STORED.items():
        for value in terms.values():
            assert any(name in " ".join(row) and f"{value:,}" in row for row in rows), (name, value)


def test_the_runs_agree_with_other_programs(ours):
    with (DATA / "folded_counts.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["status"] == "new"]
    assert rows
    for row in rows:
        assert ours[row["what"], row["kind"], int(row["order"])] == int(row["value"])


def test_the_finds_of_the_hunt_are_orthogonal_pairs():
    with (ROOT / "results" / "hunt-10-pairs.csv").open() as file:
        pairs = [from_string([row["first"], row["second"]]).tolist() for row in csv.DictReader(file)]
    assert all(naive.is_seed(one) and naive.is_seed(other) and naive.are_orthogonal(one, other) for one, other in pairs)
    found = graph([first for first, _ in pairs])
    assert str(len(pairs)) in docs.figures("docs/hunting.md")
    assert (found.classes, found.components) == (2 * len(pairs), len(pairs))
