"""`verify`: digests, recomputation and repair."""

import shutil
import socket

import numpy as np
import pytest

from magicseeds.pipeline import InputError, count, enumerate_seeds, status, sweep, verify
from magicseeds.pipeline.commands.count.backtrack import BacktrackCount
from magicseeds.pipeline.commands.count.halves import HalvesCount
from magicseeds.pipeline.commands.enumerate import listing

from support import (
    cli_here,
    cli_json,
    files_of,
    long_case,
    published,
    slow_case,
    table_of,
)


def test_two_sites_get_one_digest(tmp_path):
    count(7, out=tmp_path / "a", workers=1)
    count(7, out=tmp_path / "b", part="0/2")
    half = cli_json("verify", tmp_path / "b")
    assert (half["ok"], half["complete"], half["problems"]) == (True, False, [])
    count(7, out=tmp_path / "c", part="1/2")
    shutil.copytree(tmp_path / "c", tmp_path / "b", dirs_exist_ok=True)
    merged = verify(tmp_path / "b", recompute=0.1)
    assert (merged.complete, merged.recomputed) == (True, 29)
    assert merged.digest == verify(tmp_path / "a").digest != half["digest"]


@pytest.mark.parametrize(
    ("executor", "job"),
    [
        ("threads", BacktrackCount),
        slow_case("threads", HalvesCount),
        slow_case("dask", BacktrackCount),
        long_case("dask", HalvesCount),
    ],
    indirect=["executor"],
)
def test_a_wrong_count_is_named_and_only_it_is_redone(tmp_path, monkeypatch, executor, job):
    right = job.count_unit

    def with_bad_memory(self, unit):
        return [count + (unit == 5) for count in (yield from right(self, unit))]

    with monkeypatch.context() as patch:
        patch.setattr(job, "count_unit", with_bad_memory)
        count(7, method=job.method, out=tmp_path, **executor)
    assert verify(tmp_path).ok
    before, [(shard, _)] = table_of(tmp_path / "shards").to_pylist(), job(7).shards_of(5)
    [problem] = verify(tmp_path, recompute=1, repair=True, **executor).problems
    assert f"shard {shard} " in problem
    assert socket.gethostname() in problem
    assert not status(tmp_path).complete
    assert count(7, out=tmp_path).normalized == published("normalized", 7)
    after = table_of(tmp_path / "shards").to_pylist()
    assert [new["shard"] for old, new in zip(before, after, strict=True) if old != new] == [shard]


@pytest.mark.parametrize(
    ("spoil", "words"), [(np.zeros_like, "is not a seed"), (lambda seeds: seeds[::-1].copy(), "different rows")]
)
def test_wrong_rows_in_a_dataset_are_found_and_repaired(tmp_path, monkeypatch, executor, spoil, words):
    right = listing.square_column
    with monkeypatch.context() as patch:
        patch.setattr(listing, "square_column", lambda seeds: right(spoil(seeds)))
        enumerate_seeds(6, out=tmp_path, **executor)
    assert words in verify(tmp_path, recompute=1, repair=True, **executor).problems[0]
    enumerate_seeds(6, out=tmp_path)
    assert verify(tmp_path, recompute=1).complete


def test_repair_handles_a_copied_block_and_a_damaged_manifest(tmp_path):
    sweep("3-7", out=tmp_path)
    sound = verify(tmp_path, recompute=1)
    shutil.copy(files_of(tmp_path / "walks")[0], tmp_path / "walks" / "copy.parquet")
    (tmp_path / "manifest.json").write_text("{")
    assert "verify --repair" in cli_here("status", tmp_path, status=1).stderr
    named = cli_here("verify", tmp_path, "--repair", status=1).stdout
    assert all(name in named for name in ("copy.parquet", "manifest.json"))
    assert verify(tmp_path, recompute=1) == sound


def test_a_digest_does_not_depend_on_wording(tmp_path, monkeypatch):
    digest = verify(count(5, out=tmp_path)).digest
    monkeypatch.setattr(BacktrackCount, "describe", lambda job: "other words")
    assert verify(tmp_path).digest == digest


def test_verify_recomputes_on_a_cluster(tmp_path, scheduler, monkeypatch):
    count(6, out=tmp_path / "count")
    enumerate_seeds(6, out=tmp_path / "seeds")
    monkeypatch.setattr(BacktrackCount, "count_image", None)  # so that only the workers can recompute
    for run in ("count", "seeds"):
        found = verify(tmp_path / run, recompute=1, scheduler=scheduler)
        assert found.ok
        assert found.recomputed > 0
    with pytest.raises(InputError, match="recompute"):
        verify(tmp_path / "count", scheduler=scheduler)
