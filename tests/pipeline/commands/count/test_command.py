"""`count` by backtracking and by halves."""

import duckdb
import pytest

from magicseeds.pipeline import count, status
from magicseeds.pipeline.commands.count.backtrack import BacktrackCount

import naive
from support import cli, cli_json, files_of, published, table_of

PARTIAL = [[0, -1, -1, -1, -1], [-1, -1, 3, -1, -1], [-1] * 5, [-1, -1, -1, -1, 1], [2, -1, -1, -1, -1]]


@pytest.mark.parametrize("order", range(1, 9))
def test_published_counts(order):
    result = count(order)
    assert (result.normalized, result.count) == (published("normalized", order), published("all", order))


@pytest.mark.parametrize("options", [{"symmetry": False}, {"depth": 0}, {"depth": 9, "symmetry": False}])
def test_a_count_on_a_running_scheduler(scheduler, options):
    assert count(7, scheduler=scheduler, **options).normalized == published("normalized", 7)


def test_the_table_adds_up_to_the_answer(tmp_path):
    answer = cli_json("count", 8, "--out", tmp_path)
    assert answer["normalized"] == answer["partial_sum"] == str(published("normalized", 8))
    assert answer.items() < cli_json("status", tmp_path).items()
    assert len(files_of(tmp_path / "shards")) >= 100
    query = f"select sum(weight * count), count(*) - count(distinct shard) from '{tmp_path}/shards/*.parquet'"
    assert duckdb.sql(query).fetchall() == [(published("normalized", 8), 0)]


def test_parts_add_up_and_a_folder_may_move(tmp_path):
    first = count(7, out=tmp_path / "here", part="1/2")
    assert (first.complete, first.count, first.normalized) == (False, None, None)
    assert 0.4 < first.fraction_done < 0.6
    assert status((tmp_path / "here").rename(tmp_path / "there")) == first
    assert count(7, out=tmp_path / "there", part="0/2").normalized == published("normalized", 7)


def test_shards_do_not_depend_on_the_workers(tmp_path):
    for workers in (1, 3):
        count(7, out=tmp_path / str(workers), workers=workers)
    one, three = (table_of(tmp_path / name / "shards").drop_columns("seconds") for name in "13")
    assert one == three


def test_a_count_with_given_cells_matches_the_oracle(tmp_path):
    path = tmp_path / "partial.txt"
    path.write_text("\n".join(" ".join(map(str, row)) for row in PARTIAL).replace("-1", "."))
    expected = naive.completions(PARTIAL)
    answer = cli_json("count", "--given", path)
    assert (answer["order"], answer["count"], answer["normalized"]) == (5, str(len(expected)), None)
    assert cli("enumerate", "--given", "-", input=path.read_text()).stdout.split() == expected != []


# A plan is part of the stored format. If this fails, the plan has changed, and needs a new name.
@pytest.mark.parametrize(
    ("order", "symmetry", "units", "first"),
    [(7, True, 286, 51), (8, True, 349, 51), (8, False, 576, 51), (9, True, 103193, 7082)],
)
def test_the_backtracking_plans_are_unchanged(order, symmetry, units, first):
    job = BacktrackCount(order, symmetry)
    assert (job.plan().name, job.plan().units, job.shards_of(0)[0][0]) == ("prefixes-1", units, first)


@pytest.mark.parametrize("order", [5, 6, 7])
def test_halves_equals_backtracking(order, scheduler):
    assert count(order, method="halves", scheduler=scheduler).count == count(order, method="backtrack").count


@pytest.mark.slow
def test_auto_takes_the_faster_method_or_that_of_the_run_it_resumes(tmp_path):
    assert (count(9, part="0/200").method, count(8).method) == ("halves", "backtrack")
    count(7, method="halves", out=tmp_path, part="0/2")
    resumed = count(7, out=tmp_path)
    assert (resumed.method, resumed.normalized) == ("halves", published("normalized", 7))
