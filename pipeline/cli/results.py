"""A job's result, in words or as JSON."""

import json
from collections.abc import Iterator
from typing import Any


def _count(result: Any) -> Iterator[str]:
    if not result.complete:
        yield f"Order {result.order}, by {result.method}. Exact sum of the finished shards: {result.partial_sum:,}"
    elif result.normalized is None:
        yield f"The square of order {result.order} has {result.count:,} completions."
    else:
        counts = f"{result.normalized:,} normalized seeds, {result.count:,} in all"
        yield f"Order {result.order}, by {result.method}: {counts}."


def _seeds(result: Any) -> Iterator[str]:
    yield f"Order {result.order}: {result.rows:,} seeds."


_WORDS = {"CountResult": _count, "SeedsResult": _seeds}


def print_result(result: Any, as_json: bool, folder: str | None) -> None:
    if as_json:
        print(json.dumps(result.to_json()))
        return
    if not result.complete:
        print(f"Unfinished: {result.fraction_done:.2%} done.")
    print(*_WORDS[type(result).__name__](result), sep="\n", flush=True)
    if folder:
        print(f"Stored in {folder}", flush=True)
