"""Progress on standard error: a bar on a terminal, and a plain line now and then in a log.

A thread of its own reports, so no step of the work can keep the user waiting in silence.
"""

import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import NamedTuple

from .amounts import roughly, share_in_words, time_in_words

SECONDS_TO_FIRST_LINE, SECONDS_BETWEEN_LINES = 5, 10
MAX_SILENCE_SECONDS = 300  # lines grow rarer as a run goes on, so that a day's log stays short
SUSPENDED_SECONDS = 20  # a wait that ends so late shows that the process was not running
# Work starts slowly, so in the warm-up a forecast may reach only so many times as far as the time that it rests on.
WARM_UP_SECONDS, MAX_EXTRAPOLATION = 30, 10
# Workers come and go, and machines get busy, so rates are those of the recent past.
RECENT_SECONDS, SECONDS_BETWEEN_MARKS = 900, 60


class _Mark(NamedTuple):
    """How far the work was at some moment."""

    elapsed: float
    fraction: float
    found: int


class Progress:
    """How far some work is. The work calls `update`."""

    def __init__(self, title: str, noun: str, done_before: float) -> None:
        self.title, self._noun = title, noun
        self._began = time.monotonic()
        self._marks = deque([_Mark(0, done_before, 0)])  # rates are measured from the first
        self.fraction: float | None = None
        self._found = 0

    def update(self, fraction: float | None, found: int) -> None:
        """Takes the share of the work that is done, if that is known, and the things found since the start."""
        self.fraction, self._found = fraction, found

    def _mark(self) -> None:
        elapsed, fraction, last = self.elapsed(), self.fraction, self._marks[-1]
        if fraction is not None and fraction > last.fraction and elapsed - last.elapsed >= SECONDS_BETWEEN_MARKS:
            self._marks.append(_Mark(elapsed, fraction, self._found))
            while elapsed - self._marks[1].elapsed >= RECENT_SECONDS:
                self._marks.popleft()

    def elapsed(self) -> float:
        return max(time.monotonic() - self._began, 1e-3)

    def wait(self, over: Event, seconds: float) -> bool:
        """Waits as `over.wait` does. Time spent suspended is left out of the rate, and so of the time left."""
        due = time.monotonic() + seconds
        is_over = over.wait(seconds)
        if (late := time.monotonic() - due) > SUSPENDED_SECONDS:
            self._began += late
        self._mark()
        return is_over

    def _seconds_left(self, elapsed: float, since: _Mark) -> float | None:
        if self.fraction is None or self.fraction <= since.fraction:
            return None
        left = (elapsed - since.elapsed) * max(1 - self.fraction, 0) / (self.fraction - since.fraction)
        is_too_early = elapsed < WARM_UP_SECONDS and left > MAX_EXTRAPOLATION * elapsed
        return None if is_too_early else left

    def outlook(self) -> str:
        elapsed, since = self.elapsed(), self._marks[0]
        found = f"{roughly(self._found)} {self._noun}" if self._noun else "still at work"
        so_far = f"{found} after {time_in_words(max(round(elapsed), 1))}"
        left = self._seconds_left(elapsed, since)
        if left is None:
            return f"{so_far}, time left not yet known"
        newly_found = self._found - since.found
        rate = f"{roughly(newly_found / (elapsed - since.elapsed))} {self._noun}/s" if newly_found else so_far
        return f"{rate}, {time_in_words(max(round(left), 1))} left"

    def line(self) -> str:
        if self.fraction is None:
            return f"{self.title}: {self.outlook()}"
        return f"{self.title}: {share_in_words(self.fraction)} done, {self.outlook()}"


def _log_lines(progress: Progress, over: Event) -> None:
    pause: float = SECONDS_TO_FIRST_LINE
    while not progress.wait(over, pause):
        print(progress.line(), file=sys.stderr, flush=True)
        pause = min(max(SECONDS_BETWEEN_LINES, progress.elapsed() / 20), MAX_SILENCE_SECONDS)


def _draw_bar(progress: Progress, over: Event) -> None:
    if over.wait(0.5):
        return
    from rich import progress as bars
    from rich.console import Console

    title = bars.TextColumn("{task.description}", markup=False)
    outlook = bars.TextColumn("{task.fields[outlook]}", markup=False)
    columns = (title, bars.BarColumn(20), bars.TaskProgressColumn(), outlook)
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(progress.title[:40], total=None, outlook="")
        while not progress.wait(over, 0.25):
            total = None if progress.fraction is None else 1
            bar.update(task, total=total, completed=progress.fraction, outlook=progress.outlook(), refresh=True)


@contextmanager
def show_progress(
    title: str, noun: str = "", *, shown: bool, done_before: float = 0.0, bar: bool = True
) -> Iterator[Progress]:
    """Reports on the work in its `with` block. Work that prints as it goes passes `bar=False`, and gets lines."""
    progress, over = Progress(title, noun, done_before), Event()
    if not shown:
        yield progress
        return
    reporter = Thread(target=_draw_bar if bar and sys.stderr.isatty() else _log_lines, args=(progress, over))
    reporter.daemon = True
    reporter.start()
    try:
        yield progress
    finally:
        over.set()
        reporter.join()
