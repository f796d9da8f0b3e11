"""A job's result, in words or as JSON."""

import json
from collections.abc import Iterator
from typing import Any

from ..display.amounts import share_in_words, size_in_words, time_in_words, with_error


def _count(result: Any) -> Iterator[str]:
    if not result.complete:
        yield f"Order {result.order}, by {result.method}. Exact sum of the finished shards: {result.partial_sum:,}"
        if result.running_estimate is not None:
            estimate = with_error(result.running_estimate, result.running_estimate_error)
            yield f"Running estimate of the whole sum, from {result.running_estimate_units:,} random units: {estimate}"
    elif result.normalized is None:
        yield f"The square of order {result.order} has {result.count:,} completions."
    else:
        counts = f"{result.normalized:,} normalized seeds, {result.count:,} in all"
        yield f"Order {result.order}, by {result.method}: {counts}."


def _seeds(result: Any) -> Iterator[str]:
    orders = f"Order {result.order}" if result.order else "Several orders"
    yield f"{orders}: {result.rows:,} square{'s' * (result.rows != 1)}."


def _sweep(result: Any) -> Iterator[str]:
    columns = [[name, *(f"{row[name]:,}" for row in result.orders)] for name in result.orders[0]]
    widths = [max(map(len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        yield "  ".join(map(str.rjust, row, widths))


_WORDS = {"SweepResult": _sweep, "CountResult": _count, "SeedsResult": _seeds}


def print_result(result: Any, as_json: bool, folder: str | None, report: str | None = None) -> None:
    if as_json:
        print(json.dumps(result.to_json()))
        return
    if not result.complete:
        print(f"Unfinished: {share_in_words(result.fraction_done)} done.")
    print(*_WORDS[type(result).__name__](result), sep="\n", flush=True)
    if folder:
        print(f"Stored in {folder}", flush=True)
    if report:
        print(f"Report: {report}", flush=True)


def print_estimate(found: Any) -> None:
    seeds = with_error(found.normalized, found.normalized_error)
    print(f"Order {found.order}: about {seeds} normalized seeds, from {found.samples:,} samples.")
    if found.method is None:
        print("No method here counts this order exactly, so there is no cost to give.")
    else:
        print(f"Counting them by {found.method}, projected from {found.timed_samples:,} of its units on this machine:")
        print(f"  core time        {time_in_words(found.core_seconds)} ± {time_in_words(found.core_seconds_error)}")
        print(f"  memory a worker  {size_in_words(found.worker_bytes)} ± {size_in_words(found.worker_bytes_error)}")
        print(f"  storage          {size_in_words(found.storage_bytes)} ± {size_in_words(found.storage_bytes_error)}")
    print("Each ± is one standard error.")


def print_square(square: Any, empty: int | None = None) -> None:
    """Cells that are masked, or that hold `empty`, are dots."""
    rows = square.tolist()
    rows = [["." if cell in (None, empty) else cell for cell in row] if {None, empty} & {*row} else row for row in rows]
    width = max(len(str(square.max())), len(str(square.min())))
    layout = " ".join([f"%{width}s"] * len(rows))
    print(*(layout % tuple(row) for row in rows), sep="\n")
