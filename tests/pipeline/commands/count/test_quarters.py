"""`count` by quarters, and its consistency check."""

import csv
import logging
import shutil
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

from magicseeds.core.quarters.board import board_of
from magicseeds.core.quarters.counter import ShardCounter, Side, whole_shard
from magicseeds.core.quarters.fillings import contribution_of, orbit_sums
from magicseeds.core.steps import finish
from magicseeds.pipeline import RunError, count, report, status, verify
from magicseeds.pipeline.commands.count.quarters import QuartersCount
from magicseeds.pipeline.engine import cluster
from magicseeds.pipeline.store.blockfile import UnitRows
from magicseeds.pipeline.store.opening import open_run

from released.record import hash_of
from support import DATA, cli_here, cli_json, published, slow_case, table_of

FILLINGS = [
    {"filling": row["filling"], "class_size": int(row["class_size"]), "count": row["count"]}
    for row in csv.DictReader((DATA / "order8_fillings.csv").open())
]


def known(answer):
    return [{key: row[key] for key in FILLINGS[0]} for row in answer["fillings"]]


@pytest.fixture(scope="module")
def order8(tmp_path_factory):
    """A finished run, and its status after each pattern."""
    folder = tmp_path_factory.mktemp("quarters")
    count(8, method="quarters", out=folder, pattern=0, part="1/2")
    return folder, [count(8, out=folder, pattern=pattern).to_json() for pattern in range(3)]


def test_order_6_gives_the_published_count(scheduler):
    assert count(6, method="quarters", scheduler=scheduler).normalized == published("normalized", 6)


def test_order_8_gives_the_published_count_and_every_filling(order8):
    folder, answers = order8
    assert answers[-1].items() < cli_json("status", folder).items()
    assert (answers[-1]["method"], answers[-1]["normalized"]) == ("quarters", str(published("normalized", 8)))
    assert known(answers[-1]) == FILLINGS
    query = f"select sum(weight * count) from '{folder}/shards/*.parquet'"
    assert duckdb.sql(query).fetchall() == [(published("normalized", 8),)]


def test_a_finished_pattern_gives_its_classes_and_no_total(order8):
    first, second, _ = order8[1]
    assert (first["count"], [row["units_done"] for row in first["patterns"]]) == (None, [16, 0, 0])
    assert 0 < len(known(first)) < len(known(second)) < len(FILLINGS)
    assert all(row in FILLINGS for row in known(first) + known(second))


def test_the_status_of_a_pattern_gives_its_sum_and_known_classes(tmp_path):
    found = count(8, method="quarters", pattern=0, out=tmp_path)
    assert f"{found.partial_sum:,}" in str(found).splitlines()[1]
    assert f"known for {len(found.fillings)} of the 20 classes" in str(found)


def test_verify_and_the_report_show_the_check(order8):
    folder, _ = order8
    found = verify(folder, recompute=0.1, seed=1)
    assert (found.ok, found.recomputed) == (True, 5)
    for text in (str(found), Path(report(folder).path).read_text()):
        assert all(
            words in text
            for words in (
                "all 20 classes",
                "passes for 10 of them, computed in 23 ways",
                "For 10 there is only one",
                "2,079,952",
            )
        )


def test_the_running_estimate_goes_pattern_by_pattern(order8, tmp_path, monkeypatch):
    monkeypatch.setattr("magicseeds.pipeline.commands.count.base.MIN_EFFECTIVE_SAMPLES", 1)
    run, job = shutil.copytree(order8[0], tmp_path / "run"), QuartersCount(8)
    for pattern in (1, 2):
        (run / "shards" / f"{job.blocks_of(pattern)[-1]:08d}.parquet").unlink()
    found = status(run)
    assert [row.estimate_units for row in found.patterns] == [16, 12, 12]
    assert found.patterns[0].estimate == found.patterns[0].partial_sum
    assert abs(found.running_estimate - published("normalized", 8)) < 3 * found.running_estimate_error < 3e9


def corrupt_unit(run, times, update_sizes):
    """Rewrites a unit with `times` extra copies of one shard added to its sums, keeping the checksums valid."""
    store, unit, board = open_run(str(run)), 5, board_of(8, 1)
    units, number = QuartersCount(8).locate(unit)
    place = units.pieces[number][0].shards[-1]
    second, middle, weight, *sizes = (int(column[place]) for column in units.shards)
    [matrix] = finish(
        ShardCounter(8).count(board, Side(second, board.bands(second)), [whole_shard(board, second, middle)])
    )
    rows, maker = store.read_units(1)[unit]
    [row] = rows.to_pylist()
    row["sums"] = [
        int(old + times * weight * more)
        for old, more in zip(map(int, row["sums"]), orbit_sums(board, matrix), strict=True)
    ]
    row["count"] = contribution_of(board, row["sums"])
    if update_sizes:
        row["shards"] += times
        row["footprints"] += times * weight * sizes[0] * sizes[1] * sizes[2]
    store.drop_units(1, {unit})
    store.extend(1, {unit: UnitRows(pa.Table.from_pylist([row], rows.schema), maker)})


@pytest.mark.parametrize("times", [-1, 1, 0.01], ids=["lost", "doubled", "changed"])
def test_a_wrong_shard_fails_the_check(order8, tmp_path, times):
    run = shutil.copytree(order8[0], tmp_path / "run")
    corrupt_unit(run, times, update_sizes=False)
    answer = cli_json("status", run, status=1)
    assert (answer["count"], answer["normalized"]) == (None, None)
    assert answer["disagreements"]
    assert "no total" in cli_here("status", run, status=1).stdout
    assert "came out as" in verify(run).problems[0]
    assert f"{published('normalized', 8):,}" not in Path(report(run).path).read_text()
    with pytest.raises(RunError, match="fails its own check"):
        count(8, out=run)


def test_the_wrong_unit_is_found_and_redone(order8, tmp_path):
    run = shutil.copytree(order8[0], tmp_path / "run")
    corrupt_unit(run, 1, update_sizes=False)
    [problem] = verify(run, recompute=1, repair=True, part="1/12").problems
    assert "unit 5 " in problem
    assert count(8, out=run).normalized == published("normalized", 8)
    assert verify(run).digest == verify(order8[0]).digest


@pytest.mark.parametrize("times", [-1, 1], ids=["lost", "doubled"])
def test_verify_finds_a_unit_whose_shards_differ_from_the_plan(order8, tmp_path, times):
    run = shutil.copytree(order8[0], tmp_path / "run")
    corrupt_unit(run, times, update_sizes=True)
    assert "other shards or weights than the plan" in verify(run).problems[0]


def test_each_block_is_of_one_pattern(order8):
    rows = table_of(order8[0] / "shards").to_pylist()
    assert len({(row["unit"] // 4, row["pattern"]) for row in rows}) == 12


# A plan is part of the stored format. If this fails, the plan has changed, and needs a new name.
@pytest.mark.parametrize(
    ("order", "units", "pieces"),
    [(6, 8, "8605a12e6963a5e0"), (8, 48, "74eeec345c77c490"), slow_case(10, 4096, "d03993fe62441f73")],
)
def test_the_quarters_plan_is_unchanged(order, units, pieces):
    job = QuartersCount(order)
    assert (job.plan().name, job.plan().units) == ("quarters-1", units)
    listed = []
    for own, number in map(job.locate, range(units)):
        for _, shards, bands in own.pieces[number]:
            columns = [column[shards.start : shards.stop].tolist() for column in own.shards[:3]]
            listed.append([own.board.pattern, number, bands.start, bands.stop, *columns])
    last = own.board.bands(int(own.shards.second[0]))
    assert hash_of([listed, last.tolist()]) == pieces


@pytest.mark.parametrize(("memory", "workers"), [(2**40, 8), (8 * 2**30, 2), (2**30, 1)])
def test_the_default_workers_fit_the_memory(monkeypatch, caplog, memory, workers):
    monkeypatch.setattr(cluster, "local_threads", lambda workers: 8)
    monkeypatch.setattr(cluster, "memory_limit", lambda: memory)
    with caplog.at_level(logging.INFO, "magicseeds"):
        assert cluster.default_workers(QuartersCount(10).worker_bytes()) == workers
    assert f"Using {workers} worker" in caplog.text
