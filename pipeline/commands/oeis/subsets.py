"""The subsets of seeds that sequences are about, and the jobs that count and list them.

A **subset** is some of the seeds of each order: all of them, those of a kind, those with a mate, and so on. Many
sequences need the same job, so each job's summary is cached for the life of the process.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np
import pyarrow as pa

from magicseeds.core.kinds.table import transpose
from magicseeds.core.properties import structured
from magicseeds.core.properties.orthogonality import are_extended_self_orthogonal
from magicseeds.core.properties.registry import compute_in_steps
from magicseeds.core.squares.main_classes import main_classes
from magicseeds.core.steps import Steps, Value

from ...choices import Kind
from ...display.progress import show_progress
from ...formats.columns import squares_of
from ..count.command import count
from ..enumerate.command import enumerate_seeds
from ..pairs import pairs

Spectrum = dict[int, np.ndarray]  # each value that a property takes, with a seed that has it
_BATCH_SEEDS = 500


@dataclass(frozen=True)
class Request:
    """The order of a term, and how to run its jobs. With `out`, each job is stored in its own folder below that."""

    order: int
    out: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict, compare=False)  # they change no result

    def options_of(self, command: str, *details: str | None) -> dict[str, Any]:
        name = "-".join([command, str(self.order), *filter(None, details)])
        return {**self.options, "out": self.out and f"{self.out.rstrip('/')}/{name}"}

    def finish(self, title: str, steps: Steps[Value]) -> Value:
        """Runs a computation outside the engine, and shows its progress."""
        with show_progress(f"Order {self.order}, {title}", shown=bool(self.options.get("progress"))) as progress:
            while True:
                try:
                    progress.update(next(steps), 0)
                except StopIteration as end:
                    return cast(Value, end.value)


def _read_rows(job: Callable[..., Any], on_rows: Callable[[pa.Table], object], **arguments: Any) -> Any:
    """Runs a job that makes a dataset, and passes on its rows without holding them all. Returns its result."""
    if arguments["out"] is None:
        return job(**arguments, on_rows=on_rows)
    result = job(**arguments)
    for rows in result._table.pieces():
        on_rows(rows)
    return result


def _list_seeds(request: Request, *details: str, **selection: Any) -> np.ndarray:
    pieces, options = [np.empty((0, request.order, request.order), np.int8)], request.options_of("enumerate", *details)

    def keep(rows: pa.Table) -> None:
        pieces.append(squares_of(rows["square"], request.order))

    _read_rows(enumerate_seeds, keep, order=request.order, **selection, **options)
    return np.concatenate(pieces)


@cache
def count_seeds(request: Request, kind: Kind | None = None) -> int:
    """Counts the normalized seeds, of all or of one kind."""
    return cast(int, count(request.order, kind=kind, **request.options_of("count", kind)).normalized)


@cache
def count_classes(request: Request, kind: Kind | None = None) -> int:
    """Counts the main classes, of all seeds or those that hold a seed of one kind."""
    found = count(request.order, kind=kind, classes=True, **request.options_of("count", "classes", kind))
    return cast(int, found.main_classes)


@cache
def count_pairs(request: Request) -> tuple[int, int]:
    """Counts the ordered normalized orthogonal pairs, and those whose first seed represents its main class."""
    found = _read_rows(pairs, len, order=request.order, classes=True, **request.options_of("pairs", "classes"))
    return found.pairs, found.rows


def _add_values(spectrum: Spectrum, values: np.ndarray, seeds: np.ndarray) -> None:
    for value, first in zip(*np.unique(values, return_index=True), strict=True):
        spectrum.setdefault(int(value), seeds[first].copy())


class Subset(NamedTuple):
    """A subset, with the functions that measure it at the order of a request.

    Attributes:
        name: Its seeds, in the plural.
        seeds: Counts its normalized seeds.
        classes: Counts the main classes that hold one.
        spectrum: Returns the values that a property takes on it. The property must be constant on a main class.
    """

    name: str
    seeds: Callable[[Request], int]
    classes: Callable[[Request], int]
    spectrum: Callable[[Request, str], Spectrum]


def of_kind(name: str, kind: Kind | None) -> Subset:
    """Returns the subset of a kind, or of all seeds. It is counted without holding its seeds."""

    @cache
    def spectrum(request: Request, column: str) -> Spectrum:
        found: Spectrum = {}

        def add(rows: pa.Table) -> None:
            _add_values(found, rows[column].to_numpy(), squares_of(rows["square"], request.order))

        options = request.options_of("enumerate", "classes", kind, None if column == "class_size" else column)
        properties = None if column == "class_size" else column  # a listing of classes has that column anyway
        _read_rows(enumerate_seeds, add, order=request.order, kind=kind, classes=True, properties=properties, **options)
        return found

    return Subset(
        name, lambda request: count_seeds(request, kind), lambda request: count_classes(request, kind), spectrum
    )


class Members(NamedTuple):
    """A subset's seeds of one order."""

    representatives: np.ndarray  # one from each main class that holds any
    seeds: int  # the number of normalized ones


def _listed(name: str, list_members: Callable[[Request], Members]) -> Subset:
    """Returns a subset that has few enough main classes to hold in memory."""
    members = cache(list_members)

    def spectrum(request: Request, column: str) -> Spectrum:
        found: Spectrum = {}
        if request.order and len(seeds := members(request).representatives):  # A379665 starts at order 0
            _add_values(found, request.finish(column, compute_in_steps(seeds, [column]))[column], seeds)
        return found

    return Subset(
        name, lambda request: members(request).seeds, lambda request: len(members(request).representatives), spectrum
    )


def _one_of_each_class(request: Request, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the first of the seeds from each main class, and the size of that whole class."""

    def in_batches() -> Steps[tuple[np.ndarray, np.ndarray]]:
        least, sizes = np.empty_like(seeds), np.empty(len(seeds), np.int64)
        for first in range(0, len(seeds), _BATCH_SEEDS):
            batch = slice(first, first + _BATCH_SEEDS)
            least[batch], sizes[batch] = yield from main_classes(seeds[batch])
            yield first / len(seeds)
        return least, sizes

    least, sizes = request.finish("main classes", in_batches())
    firsts = np.sort(np.unique(least, axis=0, return_index=True)[1])
    return seeds[firsts], sizes[firsts]


def _whole_classes(request: Request, seeds: np.ndarray) -> Members:
    """Returns the members of a subset that is made of the main classes of these seeds."""
    representatives, sizes = _one_of_each_class(request, seeds)
    return Members(representatives, int(sizes.sum()))


@cache
def classes_with_a_mate(request: Request) -> np.ndarray:
    return _list_seeds(request, "classes", "with_a_mate", classes=True, where="mates > 0")


def _with_a_mate(request: Request) -> Members:
    return _whole_classes(request, classes_with_a_mate(request))


def _extended_self_orthogonal(request: Request) -> Members:
    seeds = classes_with_a_mate(request)
    return _whole_classes(request, seeds[request.finish("loops", are_extended_self_orthogonal(seeds))])


@cache
def _horizontally_symmetric_classes(request: Request) -> np.ndarray:
    kind = "horizontally_symmetric"
    return _list_seeds(request, "classes", kind, classes=True, kind=kind)


def _horizontal_browns(request: Request) -> Members:
    """Only the moves that do not transpose preserve this subset, so each orientation contributes class_size / 2."""
    seeds = _horizontally_symmetric_classes(request)
    orientations = np.concatenate([seeds, transpose(seeds)])
    browns = orientations[structured.are_horizontal_browns(orientations)]
    representatives, sizes = _one_of_each_class(request, browns)
    halves = 1 + structured.are_horizontal_browns(transpose(representatives))
    return Members(representatives, int(sizes @ halves) // 2)


def _browns(request: Request) -> Members:
    return _whole_classes(request, _horizontal_browns(request).representatives)


@cache
def _pandiagonal_seeds(request: Request) -> np.ndarray:
    return _list_seeds(request, "pandiagonal", kind="pandiagonal")


def _among_pandiagonal(name: str, test: Callable[[np.ndarray], np.ndarray]) -> Subset:
    def members(request: Request) -> Members:
        seeds = _pandiagonal_seeds(request)
        seeds = seeds[test(seeds)]
        return Members(_one_of_each_class(request, seeds)[0], len(seeds))

    return _listed(name, members)


def _diagonalized_cyclic(request: Request) -> Members:
    return _whole_classes(request, request.finish("diagonalizing", structured.diagonalized_cyclic(request.order)))


ALL = of_kind("seeds", None)
SELF_ORTHOGONAL = of_kind("self-orthogonal seeds", "self_orthogonal")
DOUBLY_SELF_ORTHOGONAL = of_kind("doubly self-orthogonal seeds", "doubly_self_orthogonal")
HORIZONTALLY_SYMMETRIC = of_kind("horizontally symmetric seeds", "horizontally_symmetric")
DOUBLY_SYMMETRIC = of_kind("doubly symmetric seeds", "doubly_symmetric")
CENTRALLY_SYMMETRIC = of_kind("centrally symmetric seeds", "centrally_symmetric")
PANDIAGONAL = of_kind("pandiagonal seeds", "pandiagonal")
# Transposing turns the horizontally symmetric seeds into the vertically symmetric ones, within their main classes.
ONE_PLANE_SYMMETRIC = HORIZONTALLY_SYMMETRIC._replace(
    name="horizontally or vertically symmetric seeds",
    seeds=lambda request: 2 * HORIZONTALLY_SYMMETRIC.seeds(request) - DOUBLY_SYMMETRIC.seeds(request),
)
WITH_A_MATE = _listed("seeds with a mate", _with_a_mate)
EXTENDED_SELF_ORTHOGONAL = _listed("extended self-orthogonal seeds", _extended_self_orthogonal)
BROWNS = _listed("Brown's seeds", _browns)
HORIZONTAL_BROWNS = _listed("horizontal Brown's seeds", _horizontal_browns)
CYCLIC = _among_pandiagonal("cyclic seeds", structured.are_cyclic)
HORIZONTALLY_SEMICYCLIC = _among_pandiagonal("horizontally semicyclic seeds", structured.are_horizontally_semicyclic)
SEMICYCLIC = _among_pandiagonal("semicyclic pandiagonal seeds", structured.are_semicyclic)
DIAGONALIZED_CYCLIC = _listed("diagonalized cyclic seeds", _diagonalized_cyclic)
