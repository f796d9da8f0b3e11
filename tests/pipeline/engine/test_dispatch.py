"""Dispatching tasks on either executor: retries, and results that arrive twice."""

from collections import Counter

import pytest

from magicseeds.pipeline import RunError, count, status, verify
from magicseeds.pipeline.commands.count.backtrack import BacktrackCount
from magicseeds.pipeline.engine.dispatch import SumCollector

from support import published, table_of


def test_a_shard_that_keeps_failing_is_named_and_the_rest_finish(tmp_path, monkeypatch, executor):
    right, tries = BacktrackCount.count_unit, Counter()

    def failing(job, unit):
        tries[unit] += 1
        if unit == 7 or (unit == 9 and tries[9] < 3):
            raise MemoryError("out of memory")
        return right(job, unit)

    monkeypatch.setattr(BacktrackCount, "count_unit", failing)
    [(shard, _)] = BacktrackCount(7).shards_of(7)
    with pytest.raises(RunError, match=f"shard {shard} keeps failing.*out of memory"):
        count(7, out=tmp_path, **executor)
    assert len(table_of(tmp_path / "shards")) == BacktrackCount(7).plan().units - 1
    assert status(tmp_path).count is None


def test_a_duplicate_result_counts_once(tmp_path, monkeypatch, executor):
    accept = SumCollector.accept

    def twice(collector, outcome):
        accept(collector, outcome)
        collector.flush(force=True)
        return accept(collector, outcome)

    monkeypatch.setattr(SumCollector, "accept", twice)
    assert count(7, out=tmp_path, **executor).normalized == published("normalized", 7)
    assert verify(tmp_path).ok
