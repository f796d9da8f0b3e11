"""Progress on standard error: a bar on a terminal, a plain line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .amounts import roughly, share_in_words, time_in_words

SECONDS_BETWEEN_LINES = 10

# Takes the fraction of the work that is done, and how many things were found since the start.
Update = Callable[[float, int], None]


@contextmanager
def show_progress(title: str, noun: str, done_before: float = 0.0, shown: bool = True) -> Iterator[Update]:
    began = last_line = time.monotonic()

    def outlook(fraction: float, found: int) -> str:
        elapsed = max(time.monotonic() - began, 1e-3)
        if fraction <= done_before:
            return "time left not yet known"
        left = elapsed * max(1 - fraction, 0) / (fraction - done_before)
        return f"{roughly(found / elapsed)} {noun}/s, {time_in_words(max(round(left), 1))} left"

    def log_line(fraction: float, found: int) -> None:
        nonlocal last_line
        if shown and time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            print(f"{title}: {share_in_words(fraction)} done, {outlook(fraction, found)}", file=sys.stderr, flush=True)

    if not (shown and sys.stderr.isatty()):
        yield log_line
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    name, rest = (TextColumn(f"{{task.{part}}}", markup=False) for part in ("description", "fields[outlook]"))
    columns = (name, BarColumn(20), TaskProgressColumn(), rest)
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(title[:30], total=1, completed=0, outlook="")
        yield lambda fraction, found: bar.update(task, completed=fraction, outlook=outlook(fraction, found))
