"""The progress line and its estimate of the time left."""

from types import SimpleNamespace

import pytest

from magicseeds.pipeline.display import progress as module
from magicseeds.pipeline.options import Selection, Settings


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0)
    clock.event = SimpleNamespace(wait=lambda seconds: setattr(clock, "now", clock.now + seconds))
    monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


@pytest.mark.parametrize(
    ("waited", "outlook"), [(60, "10 shards/s, 3 min"), (61, "590 shards/min, 3.05 min"), (3660, "10 shards/s, 3 min")]
)
def test_suspended_time_does_not_lower_the_rate(clock, waited, outlook):
    progress = module.Progress("count", "shards", done_before=0)
    progress.wait(SimpleNamespace(wait=lambda seconds: setattr(clock, "now", waited)), 60)
    progress.update(0.25, 600)
    assert progress.line() == f"count: 25.0% done, {outlook} left"


@pytest.mark.parametrize(("found", "rate"), [(9000, "15 shards/s"), (200, "20 shards/min"), (1, "6 shards/hour")])
def test_a_slow_rate_is_not_rounded_to_zero(clock, found, rate):
    progress = module.Progress("count", "shards", done_before=0)
    clock.now = 600
    progress.update(0.5, found)
    assert progress.line() == f"count: 50.0% done, {rate}, 10 min left"


def test_the_time_left_is_given_before_the_first_unit_ends(clock):
    progress = module.Progress("count", "shards", done_before=0.5)
    clock.now = 30
    progress.update(0.6, 0)
    assert progress.line() == "count: 60.0% done, 0 shards after 30 s, 2 min left"


@pytest.mark.parametrize(
    ("seconds", "fraction", "ending"),
    [
        (5, 0.0001, "time left not yet known"),
        (5, 1 / 298, "time left not yet known"),
        (5, 0.2, "20 s left"),
        (36, 1 / 201, "2 hours left"),
    ],
)
def test_the_first_seconds_give_no_long_forecast(clock, seconds, fraction, ending):
    progress = module.Progress("count", "shards", done_before=0)
    clock.now = seconds
    progress.update(fraction, 0)
    assert progress.line().endswith(f", {ending}")


def test_the_rate_follows_recent_work(clock):
    progress, found = module.Progress("count", "shards", done_before=0), 0
    for shards_in_a_minute in [60] * 60 + [600] * 20:
        found += shards_in_a_minute
        progress.update(found / 21_600, found)
        progress.wait(clock.event, 60)
    assert progress.line() == "count: 72.2% done, 10 shards/s, 10 min left"


def test_work_that_seldom_reports_keeps_its_time_left(clock):
    progress = module.Progress("count", "shards", done_before=0)
    for hour in range(1, 4):
        progress.update(hour / 10, 0)
        progress.wait(clock.event, 3600)
    assert progress.line().endswith(", 7 hours left")


@pytest.mark.parametrize(
    ("part", "selection", "title"),
    [
        (None, None, "count 10"),
        (None, Selection("pattern 0", (0,)), "Pattern 0 of count 10"),
        ("1/4", Selection("pattern 2", (2,)), "Part 1/4 of pattern 2 of count 10"),
    ],
)
def test_the_title_names_the_part_and_pattern(part, selection, title):
    settings = Settings(part=part)
    settings.selection = selection
    assert settings.title_for("count 10") == title
