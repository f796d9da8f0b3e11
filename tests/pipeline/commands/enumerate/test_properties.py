"""Datasets with properties: classes, samples, conditions and `analyse`."""

import duckdb
import numpy as np
import pytest

from magicseeds.core import InputError, from_string, to_string
from magicseeds.core.properties.registry import PROPERTIES
from magicseeds.pipeline import analyse, enumerate_seeds, run, status, verify
from magicseeds.pipeline.commands import analyse as analysis
from magicseeds.pipeline.commands.enumerate import sample

import naive
from support import cli_here, cli_json, files_of, long_case, published, random_seeds, refusal, table_of

OF_CLASSES = {
    "normalized": "sum(class_size)",
    "all": "sum(class_size) * factorial(max(sqrt(length(square)))::int)",
    "main_classes": "count(distinct canonical)",
    "largest_main_class": "max(class_size)",
    "with_a_mate": "sum(class_size * (mates > 0)::int)",
    "main_classes_with_a_mate": "count_if(mates > 0)",
    "sum_of_mates": "sum(class_size * mates)",
    "most_mates": "max(mates)",
    "centrally_symmetric": "sum(class_size * centrally_symmetric::int)",
} | {
    f"{end}_{name}": f"{function}({name})"
    for end, function in (("most", "max"), ("fewest", "min"))
    for name in ("transversals", "diagonal_transversals", "intercalates")
}


def query(folder, columns):
    [row] = duckdb.sql(f"select {', '.join(columns.values())} from '{folder}/seeds/*.parquet'").fetchall()
    return dict(zip(columns, row, strict=True))


@pytest.fixture(scope="module")
def order7():
    return enumerate_seeds(7, properties=list(PROPERTIES)).columns


@pytest.mark.parametrize("order", range(4, 8))
def test_one_query_over_the_classes_gives_the_published_rows(tmp_path, order):
    result = enumerate_seeds(order, classes=True, properties=list(PROPERTIES), out=tmp_path)
    assert result.rows == published("main_classes", order)
    assert query(tmp_path, OF_CLASSES) == {name: published(name, order) for name in OF_CLASSES}
    assert verify(tmp_path, recompute=1).ok


@pytest.mark.parametrize("order", range(4, 8))
def test_what_differs_within_a_class_is_counted_over_the_normalized_seeds(tmp_path, order):
    columns = {name: f"count_if({name})" for name in ("self_orthogonal", "pandiagonal")}
    enumerate_seeds(order, properties=list(columns), out=tmp_path)
    assert query(tmp_path, columns) == {name: published(name, order) for name in columns}


def test_weighting_that_would_mislead_is_warned_of():
    assert "weighting by class_size" in cli_here("enumerate", 5, "--classes", "--where", "pandiagonal").stderr
    assert "class_size" not in cli_here("enumerate", 5, "--classes", "--with", "mates").stderr


@pytest.mark.slow
def test_a_sample_has_the_distribution_of_the_whole(order7):
    names, size = ["transversals", "diagonal_transversals", "intercalates", "class_size"], 20_000
    drawn_rows = enumerate_seeds(7, sample=size, properties=names).columns
    assert len(drawn_rows["weight"]) == size
    for name in names:
        shares = np.bincount(order7[name]) / len(order7[name])
        drawn = np.bincount(drawn_rows[name], drawn_rows["weight"], len(shares)) / drawn_rows["weight"].sum()
        assert np.abs(np.cumsum(drawn - shares)).max() < 1.95 / size**0.5  # Kolmogorov's bound, at 0.1%


def test_a_sample_depends_on_its_seed_alone(tmp_path):
    enumerate_seeds(12, sample=20, seed=5, out=tmp_path, workers=2)
    stored = table_of(tmp_path / "seeds")["square"].to_pylist()
    assert stored == list(map(to_string, random_seeds(12, 20, 5)))
    assert all(naive.is_seed(from_string(square).tolist()) for square in stored)
    assert len({*stored, *map(to_string, random_seeds(12, 20, 6))}) == 40


@pytest.mark.slow
@pytest.mark.parametrize(
    ("order", "size", "columns", "scale"),
    [(8, 780, {"properties": "canonical"}, 0.1), long_case(10, 1940, {"where": "mates >= 0"}, 1)],
)
def test_properties_do_not_change_which_seeds_a_sample_has(tmp_path, monkeypatch, order, size, columns, scale):
    """The draws alone just fit one block, and with the properties they would not."""
    monkeypatch.setattr(sample, "BLOCK_SECONDS", scale * sample.BLOCK_SECONDS)
    plain = enumerate_seeds(order, sample=size, seed=1).to_arrow()
    assert enumerate_seeds(order, sample=size, seed=1, **columns).to_arrow().select([0, 1]) == plain
    assert enumerate_seeds(order, sample=size, seed=1, out=tmp_path, **columns).to_arrow().select([0, 1]) == plain
    assert status(tmp_path).table.job.fixed_streams


@pytest.mark.slow
def test_a_sample_with_slow_properties_is_cut_into_more_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "BLOCK_SECONDS", 0.2)
    monkeypatch.setattr(sample, "_SEGMENT_SECONDS", 0.001)
    stored = enumerate_seeds(8, sample=781, seed=1, properties="canonical", out=tmp_path)
    assert len(files_of(tmp_path / "seeds")) > 3
    assert stored.to_arrow().select([0, 1]) == enumerate_seeds(8, sample=781, seed=1).to_arrow()


def test_a_run_of_classes_ends_with_its_classes_and_seeds(tmp_path):
    words = "Order 7: 972 main classes, standing for 171,200 normalized seeds."
    assert words in cli_here("enumerate", 7, "--classes").stderr
    assert words in cli_here("enumerate", 7, "--classes", "--out", tmp_path).stdout
    assert cli_json("status", tmp_path)["seeds"] == "171200"


def test_an_analysis_names_its_file_but_the_file_may_move(tmp_path):
    (tmp_path / "my seeds.txt").write_text("0231310213202013\n")
    cli_here("analyse", "my seeds.txt", "--with", "mates", "--out", "run", cwd=tmp_path)
    assert "analyse 'my seeds.txt' --with mates" in refusal("count", 4, "--out", tmp_path / "run")
    moved = (tmp_path / "my seeds.txt").rename(tmp_path / "moved.txt")
    assert analyse(moved, properties="mates", out=tmp_path / "run").complete
    analyse(moved, properties="mates", out=tmp_path / "again")
    assert verify(tmp_path / "again").digest == verify(tmp_path / "run").digest


@pytest.mark.parametrize(
    ("condition", "meaning"),
    [
        ("mates>0", lambda p: p["mates"] > 0),
        ("MATES = 3 OR pandiagonal", lambda p: (p["mates"] == 3) | p["pandiagonal"]),
        (
            "not centrally_symmetric && 2 < intercalates <= 4",
            lambda p: ~p["centrally_symmetric"] & np.isin(p["intercalates"], (3, 4)),
        ),
        ("pandiagonal < 99999999999999999999 and mates > 0", lambda p: p["mates"] > 0),
        (f"mates > 0 or pandiagonal < -{10**400}", lambda p: p["mates"] > 0),
        ("self_orthogonal == true and transversals <> -1", lambda p: p["self_orthogonal"]),
    ],
)
def test_a_condition_keeps_the_matching_rows(order7, condition, meaning):
    kept = enumerate_seeds(7, where=condition).columns["square"]
    assert len(kept)
    assert np.array_equal(kept, order7["square"][meaning(order7)])


@pytest.mark.parametrize(
    "condition", ["", "mates", "mates > '1'", "mates + 1 > 0", "exit()", "mates.real > 0", "(" * 400]
)
def test_a_condition_is_never_code(condition):
    with pytest.raises(InputError, match="cannot read the condition"):
        enumerate_seeds(5, where=condition)


def test_a_limit_counts_the_matching_rows(tmp_path, order7):
    assert enumerate_seeds(7, where="mates>0", limit=100, out=tmp_path).rows == 100
    expected = order7["square"][order7["mates"] > 0][:100]
    assert table_of(tmp_path / "seeds")["square"].to_pylist() == list(map(to_string, expected))


def test_the_form_with_the_first_row_ascending():
    squares = cli_json("enumerate", 6, "--normalize", "row")["squares"]
    assert sorted(squares) == sorted(naive.completions([list(range(6))] + [[-1] * 6] * 5))


def test_canonical_tells_which_squares_are_the_same(tmp_path):
    (first, second), small = random_seeds(12, 2), random_seeds(5, 1)[0]
    (tmp_path / "mine.txt").write_text("\n".join(map(to_string, [first, small, second, 11 - first.T[::-1]])))
    found = cli_json("analyse", tmp_path / "mine.txt", "--with", "canonical")["columns"]
    assert found["position"] == [1, 2, 3, 4]
    assert [found["canonical"].index(name) for name in found["canonical"]] == [0, 1, 2, 0]


def test_analysing_a_file_in_parts_on_a_cluster(tmp_path, scheduler, order7, monkeypatch):
    monkeypatch.setattr(analysis, "MAX_ROWS", 700)
    file, out, seeds = tmp_path / "seeds.txt", tmp_path / "run", order7["square"][::50]
    file.write_text("\n".join(map(to_string, seeds)))
    assert not analyse(file, properties="mates", out=out, part="1/2", scheduler=scheduler).complete
    assert analyse(seeds + 1, properties=["mates"], out=out).complete  # the same squares, in another form
    assert len(files_of(out / "seeds")) > 4
    assert table_of(out / "seeds")["mates"].to_pylist() == order7["mates"][::50].tolist()
    assert verify(out, recompute=1).ok
    with pytest.raises(InputError, match="the input has changed"):
        analyse(seeds[::-1], properties="mates", out=out)


def test_analysing_a_run_from_a_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "jobs.toml").write_text(
        '[[job]]\ncommand = "enumerate"\norder = 7\nclasses = true\nout = "classes"\n'
        '[[job]]\ncommand = "analyse"\nsource = "classes"\nwith = ["mates"]\nwhere = "mates>0"\nout = "mated"\n'
    )
    run("jobs.toml")
    assert status("mated").rows == published("main_classes_with_a_mate", 7)
    assert query("mated", {"seeds": "sum(class_size)"}) == {"seeds": published("with_a_mate", 7)}


def test_a_latin_square_that_is_no_seed_has_no_main_class():
    cyclic = np.add.outer(range(5), range(5)) % 5
    assert analyse(cyclic, properties="transversals").columns["transversals"] == [15]
    with pytest.raises(InputError, match="no seed"):
        analyse(cyclic, properties="canonical")
