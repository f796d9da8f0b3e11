"""The answer of a job that makes a dataset of squares."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...display.amounts import counted
from ..result import Result


@dataclass(frozen=True, repr=False)
class SeedsResult(Result):
    """The answer of `enumerate_seeds` and `analyse`.

    Attributes:
        order: The order of the squares, or None if they have several.
        rows: How many squares there are.
        seeds: If each row is a main class, the normalized seeds that the rows stand for: with `where`, only those
            that meet it. Otherwise it is None.
        kind: The kind of seed that was searched for, or None.
    """

    order: int | None
    rows: int
    seeds: int | None = field(default=None, kw_only=True)
    kind: str | None = field(default=None, kw_only=True)

    _in_repr = ("order", "rows", "complete")

    def to_json(self) -> dict[str, Any]:
        answer = super().to_json()
        seeds = answer.pop("seeds")
        if self.kind is None:
            del answer["kind"]
        return answer if seeds is None else answer | {"seeds": str(seeds)}

    def findings(self) -> Iterator[str]:
        orders = f"Order {self.order}" if self.order else "Several orders"
        if self.kind:
            orders += f", {self.kind}"
        if self.seeds is None:
            yield f"{orders}: {counted(self.rows, 'square')}."
        else:
            classes = counted(self.rows, "main class", "main classes")
            yield f"{orders}: {classes}, standing for {counted(self.seeds, 'normalized seed')}."


@dataclass(frozen=True, repr=False)
class SeedsInMemory(SeedsResult):
    """The answer of `enumerate_seeds` and `analyse` without `out`, which holds its rows.

    Attributes:
        columns: Each column as a NumPy array. Squares have the shape (k, n, n) and the type int8, to save memory:
            widen them before arithmetic. If their orders differ, they are strings.
    """

    columns: dict[str, np.ndarray]

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"columns": {name: values.tolist() for name, values in self.columns.items()}}
