"""The report of a dataset of seeds."""

from typing import Any

from magicseeds.core.squares.notation import from_string

from ..store.store import Store
from ..store.survey import Survey
from .distributions import distributions

SAMPLES = 6


def _samples(store: Store, survey: Survey) -> list[dict[str, Any]]:
    """Rows at even distances through the dataset."""
    total, first, samples = survey.tally["rows"], 0, []
    wanted = sorted({(total - 1) * k // (SAMPLES - 1) for k in range(SAMPLES)})
    for block, size in survey.rows.items():
        if here := [number for number in wanted if first <= number < first + size]:
            seen = first
            for rows in store.read_rows([block]):
                for number in (number for number in here if seen <= number < seen + rows.num_rows):
                    [row] = rows.slice(number - seen, 1).to_pylist()
                    samples.append({"number": number, "cells": from_string(row["square"]).tolist()})
                seen += rows.num_rows
        first += size
    return samples


def findings(store: Store, survey: Survey) -> dict[str, Any]:
    return {"samples": _samples(store, survey), "distributions": distributions(store, survey)}
