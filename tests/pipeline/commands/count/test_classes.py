"""`count --classes`: main classes by Burnside's lemma."""

import re
from pathlib import Path

import pytest

from magicseeds.core.published import CLASSES, SEEDS
from magicseeds.pipeline import RunError, count, enumerate_seeds, report, status, verify
from magicseeds.pipeline.commands.count import burnside
from magicseeds.pipeline.commands.count.quarters import QuartersCount

from support import cli_here, cli_json, refusal, slow_case, table_of

HORIZONTAL, DOUBLE, CENTRAL = SYMMETRIC = "horizontally_symmetric", "doubly_symmetric", "centrally_symmetric"


@pytest.mark.parametrize("kind", [None, *SYMMETRIC])
def test_the_published_counts_and_classes(kind):
    for order in range(1, 11 if kind else 8):
        found = count(order, kind=kind, classes=True)
        assert found.main_classes == CLASSES[kind].values.get(order, found.main_classes)
        assert found.normalized == SEEDS[kind].values.get(order, found.normalized)
        assert (found.main_classes == 0) == (found.normalized == 0)


@pytest.mark.parametrize(
    ("order", "kind"),
    [(6, HORIZONTAL), (7, CENTRAL), (8, DOUBLE), (8, "self_orthogonal"), (7, "pandiagonal"), (6, "pandiagonal")],
)
def test_the_class_count_matches_the_listing(order, kind):
    found = count(order, kind=kind, classes=True)
    assert found.main_classes == len(enumerate_seeds(order, kind=kind, classes=True))
    assert found.normalized == count(order, kind=kind).normalized


@pytest.mark.parametrize(
    ("words", "classes"),
    [
        (["9", "--kind", CENTRAL], None),
        (["8", "--kind", HORIZONTAL, "--classes"], "9717"),
        (["8", "--kind", "self_orthogonal", "--classes"], "8"),
        (["6", "--classes", "--method", "quarters"], "2"),
        (["7", "--classes", "--method", "halves"], "972"),
    ],
)
def test_a_run_in_parts_has_a_status_a_report_and_recomputes(tmp_path, words, classes):
    half = cli_json("count", *words, "--out", tmp_path, "--part", "0/2")
    assert (half["complete"], half["normalized"], half.get("main_classes")) == (False, None, None)
    assert "unfinished" in Path(report(tmp_path).path).read_text()
    whole = cli_json("count", *words[: -2 if "--method" in words else None], "--out", tmp_path)  # it keeps its method
    assert whole.items() < status(tmp_path).to_json().items()
    assert whole == cli_json("count", *words)
    assert whole.get("main_classes") == classes
    assert "with the published value" in Path(report(tmp_path).path).read_text()
    checked = verify(tmp_path, recompute=1)
    assert (checked.ok, checked.recomputed) == (True, table_of(tmp_path / "shards").num_rows)


@pytest.mark.slow
def test_classes_on_dask():
    assert count(8, kind=CENTRAL, classes=True, config={"kind": "local"}).main_classes == 301


def test_the_report_shows_each_term(tmp_path):
    found = count(8, kind=HORIZONTAL, classes=True, out=tmp_path)
    page = re.sub(r' data-label=".*?"|</?code>|\n', "", Path(report(tmp_path).path).read_text())
    assert [(row.kind, row.sign) for row in found.sums] == [(HORIZONTAL, 1), (DOUBLE, -1), (DOUBLE, 1)]
    for term in (term for row in found.sums for term in row.terms):
        assert f"<td>{term.move}</td><td>{term.moves:,}</td>" + f"<td>{term.kept:,}<" * (term.kept > 0) in page


def test_the_seeds_come_from_a_finished_count(tmp_path):
    seeds = count(7, out=tmp_path / "seeds")
    answer = cli_json("count", "--classes", "--from", tmp_path / "seeds", "--out", tmp_path / "classes")
    assert (answer["main_classes"], answer["normalized"]) == ("972", "171200")
    assert table_of(tmp_path / "classes" / "shards")["term"].null_count == 0
    assert count(7, classes=True, source=seeds).main_classes == status(tmp_path / "classes").main_classes == 972
    assert count(6, kind=CENTRAL, classes=True, source=count(6, kind=CENTRAL)).main_classes == 0


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("count 6", "must be a count of all the normalized seeds of order 5"),
        (f"count 5 --kind {CENTRAL}", "must be a count of"),
        ("count --given 0" + "." * 24, "must be a count of"),
        ("enumerate 5", "is the run of enumerate 5"),
        ("count 5 --depth 12 --part 0/2", "is unfinished"),
    ],
)
def test_any_other_run_is_refused_as_the_source(tmp_path, source, cause):
    cli_here(*source.split(), "--out", tmp_path)
    assert cause in refusal("count", 5, "--classes", "--from", tmp_path)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("8 --method folding", "symmetric --kind"),
        ("8 --kind self_orthogonal --method folding", "symmetric --kind"),
        (f"8 --kind {CENTRAL} --method folding --no-symmetry", "without --given"),
        (f"16 --kind {DOUBLE} --no-symmetry", "without --given"),
        (f"16 --kind {DOUBLE} --method backtrack", "above order 12"),
        (f"17 --kind {DOUBLE}", "16"),
        (f"13 --kind {CENTRAL} --classes", "12"),
        ("11 --classes", "10"),
        ("7 --classes --no-symmetry", "counts a whole order"),
        ("7 --from anywhere", "--classes"),
        slow_case("12 --kind self_orthogonal --classes", "only by listing them"),
    ],
)
def test_bad_arguments_for_classes_and_folding_are_refused(words, cause):
    assert cause in refusal("count", *words.split())


def test_a_sum_that_is_not_divisible_gives_no_result(tmp_path, monkeypatch):
    def one_too_many(order, generators, workspace):
        return (yield from right(order, generators, workspace)) + (generators[-1][:7] == tuple(range(7)))

    right = burnside.count_fixed
    with monkeypatch.context() as patch:
        patch.setattr(burnside, "count_fixed", one_too_many)
        with pytest.raises(RunError, match="not divisible by 192"):
            count(7, classes=True, out=tmp_path)
    found = status(tmp_path)
    assert (found.main_classes, found.normalized) == (None, None)
    assert "no result" in str(found)
    assert "There is no result" in Path(report(tmp_path).path).read_text()
    assert not verify(tmp_path).ok
    assert "a recount gives 0" in verify(tmp_path, recompute=1, repair=True).problems[0]
    assert count(7, classes=True, out=tmp_path).main_classes == 972


def test_the_check_of_a_count_by_quarters_still_applies(monkeypatch):
    def spoiled(job, unit, source=()):
        for piece in right(job, unit):
            if unit == 0 and hasattr(piece, "schema"):
                [row] = piece.to_pylist()
                piece = piece.from_pylist([row | {"sums": [total + 1 for total in row["sums"]]}], piece.schema)
            yield piece

    right = QuartersCount.compute
    monkeypatch.setattr(QuartersCount, "compute", spoiled)
    with pytest.raises(RunError, match="class of the filling"):
        count(6, classes=True, method="quarters")
