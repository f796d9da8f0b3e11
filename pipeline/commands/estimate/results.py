"""The results of `estimate`."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...choices import CountMethod, Kind, MagicKind
from ...display.amounts import format_duration, format_size, format_with_error, pluralize
from ...display.answers import Answer


@dataclass(frozen=True, repr=False, kw_only=True)
class _Estimate(Answer):
    """What the estimates of seeds and of completions share."""

    order: int
    samples: int
    count: float
    count_error: float | None
    exact: bool
    method: CountMethod | None = None
    timed_samples: int = 0
    core_seconds: float | None = None
    core_seconds_error: float | None = None
    worker_bytes: float | None = None
    worker_bytes_error: float | None = None
    storage_bytes: float | None = None
    storage_bytes_error: float | None = None
    kind: Kind | MagicKind | None = None

    @abstractmethod
    def _findings(self) -> Iterator[str]:
        """Yields the lines about the count, and the reason if there is no cost."""

    def _lines(self) -> Iterator[str]:
        yield from self._findings()
        if self.method is not None:
            yield f"Counting them by {self.method}, projected from {self.timed_samples:,} of its units on this machine:"
            yield f"  CPU time           {format_duration(self.core_seconds or 0, self.core_seconds_error or 0)}"
            yield f"  memory per worker  {format_size(self.worker_bytes or 0, self.worker_bytes_error or 0)}"
            yield f"  storage            {format_size(self.storage_bytes or 0, self.storage_bytes_error or 0)}"
        if self.method is not None or not (self.exact or self.count_error is None):
            yield "Each ± is one standard error."


_NO_METHOD = "No method can count this order exactly, so there is no cost estimate."


@dataclass(frozen=True, repr=False, kw_only=True)
class Estimate(_Estimate):
    """The result of `estimate` for an order. Each `_error` is one standard error.

    Attributes:
        order, kind: What was estimated. `kind` is None for all seeds.
        samples, timed_samples: The number of samples behind the count, and behind the costs.
        normalized: The estimated number of normalized seeds.
        normalized_error: It is None if a few samples dominate the estimate, which may then be far off.
        count, count_error: The same for all the seeds, which are n! times as many.
        exact: Whether the samples covered the whole search, so that the numbers of seeds are exact.
        method: The method whose cost is projected. It and the costs are None where no method can count the order.
        core_seconds, worker_bytes, storage_bytes: The CPU time, the memory of a worker, and the run's size.
        core_seconds_error, worker_bytes_error, storage_bytes_error: Their errors.
    """

    normalized: float
    normalized_error: float | None

    _in_repr = ("order", "normalized", "normalized_error", "core_seconds")
    _noun = "seed"

    def _findings(self) -> Iterator[str]:
        title = f"Order {self.order}, {self.kind}" if self.kind else f"Order {self.order}"
        samples, noun = pluralize(self.samples, "sample"), self._noun
        if self.exact:
            yield f"{title}: exactly {pluralize(round(self.normalized), f'normalized {noun}')}, from the whole search."
        elif (error := self.normalized_error) is not None:
            yield f"{title}: about {format_with_error(self.normalized, error)} normalized {noun}s, from {samples}."
        elif self.normalized:
            yield f"{title}: there are some {noun}s, but {samples} found too few of them to estimate their number."
        else:
            yield f"{title}: {samples} found no {noun}, so {noun}s are rare or there are none."
        if self.method is None:
            yield _NO_METHOD


@dataclass(frozen=True, repr=False, kw_only=True)
class MagicEstimate(Estimate):
    """The result of `estimate` with `magic`. It is of magic squares, and a normalized one stands for 8."""

    _noun = "magic square"


@dataclass(frozen=True, repr=False, kw_only=True)
class CompletionsEstimate(_Estimate):
    """The result of `estimate` with `given`. Each `_error` is one standard error.

    Attributes:
        order, kind: What was estimated. `kind` is None for all completions.
        samples, timed_samples: The number of samples behind the count, and behind the costs.
        count: The estimated number of completions.
        count_error: It is None if a few samples dominate the estimate, which may then be far off.
        exact: Whether a short search found all the completions, so that `count` is exact.
        method: The method whose cost is projected. It and the costs are None above the orders that can be counted.
            Without a `kind`, they are also None if `count` is exact already, or has no error.
        core_seconds, worker_bytes, storage_bytes: The CPU time, the memory of a worker, and the run's size.
        core_seconds_error, worker_bytes_error, storage_bytes_error: Their errors.
    """

    _in_repr = ("order", "count", "count_error", "core_seconds")

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"normalized": None, "normalized_error": None}  # as `count` gives with `given`

    def _findings(self) -> Iterator[str]:
        square, samples = f"The square of order {self.order}", pluralize(self.samples, "sample")
        of_kind = f" of the kind {self.kind}" if self.kind else ""
        if self.exact:
            found = f"exactly {pluralize(round(self.count), 'completion')}" if self.count else "no completions"
            yield f"{square} has {found}{of_kind}, as a complete search shows."
        elif (error := self.count_error) is not None:
            yield f"{square} has about {format_with_error(self.count, error)} completions{of_kind}, from {samples}."
            if self.method is None:
                yield _NO_METHOD
        elif self.count:
            yield f"{square} has completions{of_kind}, but {samples} found too few of them to estimate their number."
            yield "More samples may give an estimate."
        else:
            yield f"{square} may have no completions{of_kind}, or they are hard to find: {samples} found none."
