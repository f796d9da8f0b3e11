"""Shows progress on standard error: a bar on a terminal, and an occasional line in a log.

A background thread does the reporting, so a slow step of the work never leaves the user without output.
"""

import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import NamedTuple

from .amounts import format_approx, format_duration, format_percent

SECONDS_TO_FIRST_LINE, SECONDS_BETWEEN_LINES = 5, 10
MAX_SILENCE_SECONDS = 300  # the interval grows as a run goes on, so that a day's log stays short
SUSPENDED_SECONDS = 20  # a wait that overruns by this much means that the process was suspended
# Work starts slowly, so during the warm-up the time left is shown only up to this multiple of the elapsed time.
WARM_UP_SECONDS, MAX_EXTRAPOLATION = 30, 10
# Workers come and go, and machines get busy, so rates are measured over a sliding window.
RECENT_SECONDS, CHECKPOINT_SECONDS = 900, 60
_RATE_UNITS = [("s", 1), ("min", 60), ("hour", 3600)]


class _Checkpoint(NamedTuple):
    """The progress at one moment."""

    elapsed: float
    fraction: float
    found: int


class Progress:
    """Tracks the progress of some work, and estimates the time left. The work calls `update`."""

    def __init__(self, title: str, noun: str, done_before: float) -> None:
        self.title, self._noun = title, noun
        self._started = time.monotonic()
        self._checkpoints = deque([_Checkpoint(0, done_before, 0)])  # rates are measured from the first
        self.fraction: float | None = None
        self._found, self.note = 0, ""

    def update(self, fraction: float | None, found: int) -> None:
        """Records the fraction that is done (None if unknown), and the number of items found since the start."""
        self.fraction, self._found = fraction, found

    def _add_checkpoint(self) -> None:
        elapsed, fraction, last = self.elapsed(), self.fraction, self._checkpoints[-1]
        if fraction is not None and fraction > last.fraction and elapsed - last.elapsed >= CHECKPOINT_SECONDS:
            self._checkpoints.append(_Checkpoint(elapsed, fraction, self._found))
            while elapsed - self._checkpoints[1].elapsed >= RECENT_SECONDS:
                self._checkpoints.popleft()

    def elapsed(self) -> float:
        return max(time.monotonic() - self._started, 1e-3)

    def wait(self, finished: Event, seconds: float) -> bool:
        """Waits like `finished.wait`. Time spent suspended is excluded from the rate and the time left."""
        due = time.monotonic() + seconds
        is_finished = finished.wait(seconds)
        if (late := time.monotonic() - due) > SUSPENDED_SECONDS:
            self._started += late
        self._add_checkpoint()
        return is_finished

    def _seconds_left(self, elapsed: float, since: _Checkpoint) -> float | None:
        if self.fraction is None or self.fraction <= since.fraction:
            return None
        left = (elapsed - since.elapsed) * max(1 - self.fraction, 0) / (self.fraction - since.fraction)
        is_too_early = elapsed < WARM_UP_SECONDS and left > MAX_EXTRAPOLATION * elapsed
        return None if is_too_early else left

    def details(self) -> str:
        """Returns the rate and the time left, and any note, as text."""
        return "; ".join(filter(None, [self._rate_and_eta(), self.note]))

    def _rate(self, per_second: float) -> str:
        """Formats a rate per second, minute or hour: the first that gives two digits."""
        unit, seconds = next((unit for unit in _RATE_UNITS if per_second * unit[1] >= 10), _RATE_UNITS[-1])
        return f"{format_approx(per_second * seconds)} {self._noun}/{unit}"

    def _rate_and_eta(self) -> str:
        elapsed, since = self.elapsed(), self._checkpoints[0]
        found = f"{format_approx(self._found)} {self._noun}" if self._noun else "still working"
        so_far = f"{found} after {format_duration(max(round(elapsed), 1))}"
        left = self._seconds_left(elapsed, since)
        if left is None:
            return f"{so_far}, time left not yet known"
        newly_found = self._found - since.found
        rate = self._rate(newly_found / (elapsed - since.elapsed)) if newly_found else so_far
        return f"{rate}, {format_duration(max(round(left), 1))} left"

    def line(self) -> str:
        done = "" if self.fraction is None else f"{format_percent(self.fraction)} done, "
        return f"{self.title}: {done}{self.details()}"


def _log_lines(progress: Progress, finished: Event) -> None:
    pause: float = SECONDS_TO_FIRST_LINE
    while not progress.wait(finished, pause):
        print(progress.line(), file=sys.stderr, flush=True)
        pause = min(max(SECONDS_BETWEEN_LINES, progress.elapsed() / 20), MAX_SILENCE_SECONDS)


def _draw_bar(progress: Progress, finished: Event) -> None:
    if finished.wait(0.5):
        return
    from rich import progress as bars
    from rich.console import Console

    title = bars.TextColumn("{task.description}", markup=False)
    details = bars.TextColumn("{task.fields[details]}", markup=False)
    columns = (title, bars.BarColumn(20), bars.TaskProgressColumn(), details)
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(progress.title[:40], total=None, details="")
        while not progress.wait(finished, 0.25):
            total = None if progress.fraction is None else 1
            bar.update(task, description=progress.title[:40])
            bar.update(task, total=total, completed=progress.fraction, details=progress.details(), refresh=True)


@contextmanager
def show_progress(
    title: str, noun: str = "", *, shown: bool, done_before: float = 0.0, bar: bool = True
) -> Iterator[Progress]:
    """Shows the progress of its `with` block. Work that prints as it goes passes `bar=False`, to get log lines."""
    progress, finished = Progress(title, noun, done_before), Event()
    if not shown:
        yield progress
        return
    reporter = Thread(target=_draw_bar if bar and sys.stderr.isatty() else _log_lines, args=(progress, finished))
    reporter.daemon = True
    reporter.start()
    try:
        yield progress
    finally:
        finished.set()
        reporter.join()
