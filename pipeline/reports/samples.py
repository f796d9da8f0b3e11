"""A few rows that show what a dataset holds."""

from collections.abc import Iterator
from typing import Any

from ..store.store import Store
from ..store.survey import Survey

SAMPLES = 6


def sample_rows(store: Store, survey: Survey) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yields rows at even distances through the dataset, each with its number."""
    total, first = survey.tally["rows"], 0
    wanted = sorted({(total - 1) * k // (SAMPLES - 1) for k in range(SAMPLES)})
    for block, size in survey.rows.items():
        if here := [number for number in wanted if first <= number < first + size]:
            seen = first
            for rows in store.read_rows([block]):
                for number in (number for number in here if seen <= number < seen + rows.num_rows):
                    yield number, rows.slice(number - seen, 1).to_pylist()[0]
                seen += rows.num_rows
        first += size
