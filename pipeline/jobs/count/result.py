"""The answer of a count."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...display.amounts import counted, with_error
from ..result import Result


@dataclass(frozen=True, repr=False)
class CountResult(Result):
    """The answer of `count`. Its rows are the shards of a stored run.

    Attributes:
        kind: The kind of seed that was counted, or None for all seeds.
        count: All the seeds, or the completions of a given square. It is None until the run is complete.
        normalized: The seeds whose main diagonal ascends. It is None until then too, and with a given square.
        partial_sum: The exact sum of weight × count over the finished shards.
        running_estimate: What the sum of an unfinished run will come to. It has a standard error, and the number
            of units that it is judged by.
    """

    order: int
    method: str
    count: int | None
    normalized: int | None
    partial_sum: int
    running_estimate: float | None = None
    running_estimate_error: float | None = None
    running_estimate_units: int | None = None
    kind: str | None = field(default=None, kw_only=True)

    _in_repr = ("order", "method", "normalized", "count", "complete")

    def to_json(self) -> dict[str, Any]:
        answer = super().to_json()
        exact = {key: str(answer[key]) for key in ("count", "normalized", "partial_sum") if answer[key] is not None}
        if self.kind is None:
            del answer["kind"]
        return answer | exact

    def estimate_basis(self) -> str:
        """Says what the running estimate rests on."""
        return f"{self.running_estimate_units:,} units, taken in a pseudo-random order"

    def findings(self) -> Iterator[str]:
        title = f"Order {self.order}, {self.kind or f'by {self.method}'}"
        of_kind = f" of the kind {self.kind}" if self.kind else ""
        if self.count is None:
            yield f"{title}. Exact sum of the finished shards: {self.partial_sum:,}"
        elif self.normalized is None:
            yield f"The square of order {self.order} has {counted(self.count, 'completion')}{of_kind}."
        else:
            yield f"{title}: {counted(self.normalized, 'normalized seed')}, {self.count:,} in all."
        if self.running_estimate is not None:
            estimate = with_error(self.running_estimate, self.running_estimate_error or 0)
            yield f"Running estimate of the whole sum, from {self.estimate_basis()}: {estimate}"
