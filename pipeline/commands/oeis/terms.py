"""The rules by which terms are computed: counts, classes, extremes and spectra, most of them for any subset."""

from collections.abc import Callable
from functools import cache
from math import factorial
from typing import NamedTuple

import numpy as np

from magicseeds.core.squares.fillings import each_filling_class
from magicseeds.core.squares.main_classes import move_count
from magicseeds.core.squares.symmetry import moves
from magicseeds.core.steps import Steps

from ...choices import MagicKind
from ..count.command import count
from ..enumerate.command import enumerate_seeds
from ..graph.command import graph
from .subsets import ALL, WITH_A_MATE, Request, Spectrum, Subset, classes_with_a_mate, count_pairs

_FIRST_SAMPLED_ORDER, _SAMPLE_SIZE = 8, 100
_BATCH_MOVES = 4096


class Computed(NamedTuple):
    """A term's value, with the seeds that attain it."""

    value: int
    square: np.ndarray | None = None  # of an extreme
    spectrum: Spectrum | None = None  # of a number of distinct values


class Rule(NamedTuple):
    """What a sequence's terms are, and the function that computes one."""

    name: str
    compute: Callable[[Request], Computed]
    has_squares: bool = False


def _count(name: str, function: Callable[[Request], int]) -> Rule:
    return Rule(name, lambda request: Computed(function(request)))


def labelled(rule: Rule, squares: int = 1) -> Rule:
    """Turns a count of normalized seeds, or tuples of `squares` seeds, into the count over all labellings."""

    def compute(request: Request) -> Computed:
        found = rule.compute(request)
        return found._replace(value=found.value * factorial(request.order) ** squares)

    return rule._replace(name=rule.name.replace("normalized ", ""), compute=compute)


def normalized(subset: Subset) -> Rule:
    return _count(f"normalized {subset.name}", subset.seeds)


def classes(subset: Subset) -> Rule:
    return _count(f"main classes of {subset.name}", subset.classes)


def magic_squares(kind: MagicKind | None) -> Rule:
    def compute(request: Request) -> int:
        return count(request.order, magic=True, kind=kind, **request.options_of("count", "magic", kind)).normalized or 0

    return _count(f"{kind or ''} magic squares, up to rotation and reflection".lstrip(), compute)


def _extreme(name: str, pick: Callable[[Spectrum], int], column: str, subset: Subset) -> Rule:
    def compute(request: Request) -> Computed:
        spectrum = subset.spectrum(request, column)
        return Computed(pick(spectrum), spectrum[pick(spectrum)]) if spectrum else Computed(0)  # as the OEIS has it

    return Rule(name, compute, has_squares=True)


def fewest(column: str, subset: Subset) -> Rule:
    return _extreme(f"fewest {column.replace('_', ' ')} among {subset.name}", min, column, subset)


def most(column: str, subset: Subset) -> Rule:
    return _extreme(f"most {column.replace('_', ' ')} among {subset.name}", max, column, subset)


def distinct(column: str, subset: Subset) -> Rule:
    def compute(request: Request) -> Computed:
        spectrum = subset.spectrum(request, column)
        return Computed(len(spectrum), spectrum=spectrum)

    return Rule(f"distinct numbers of {column.replace('_', ' ')} among {subset.name}", compute, has_squares=True)


def _largest_class(request: Request) -> Computed:
    """No class has more seeds than there are moves, so one random seed whose class has that many settles the term."""
    if request.order >= _FIRST_SAMPLED_ORDER:
        progress = request.options.get("progress")
        sample = enumerate_seeds(request.order, sample=_SAMPLE_SIZE, properties="class_size", progress=progress)
        columns = sample.columns
        best = columns["class_size"].argmax()
        if columns["class_size"][best] == move_count(request.order):
            return Computed(int(columns["class_size"][best]), columns["square"][best])
    return most("class_size", ALL).compute(request)


def _largest_set(request: Request) -> int:
    """Where no seed has a mate, any one seed is a largest set."""
    if len(seeds := classes_with_a_mate(request)) == 0:
        return min(ALL.seeds(request), 1)
    return graph(seeds, **request.options_of("graph")).largest_set


@cache
def _filling_class_sizes(request: Request) -> list[int]:
    def steps() -> Steps[list[int]]:
        sizes = []
        for _, size in each_filling_class(request.order):
            sizes.append(size)
            yield None
        return sizes

    return request.finish("fillings", steps()) if request.order else [1]  # the empty board has one filling


def _cycle_types(order: int) -> Steps[int]:
    """Counts the distinct multisets of cycle lengths that the moves have, as permutations of the cells."""
    every, types = moves(order), set[bytes]()
    for first in range(0, len(every), _BATCH_MOVES):
        batch = every[first : first + _BATCH_MOVES]
        power, lengths, exponent = batch, np.zeros(batch.shape, np.int16), 1
        while not lengths.all():
            lengths[(power == np.arange(order * order)) & (lengths == 0)] = exponent
            power, exponent = np.take_along_axis(batch, power, axis=1), exponent + 1
        types.update(map(bytes, np.sort(lengths, axis=1)))
        yield first / len(every)
    return len(types)


SMALLEST_CLASS = _extreme("normalized seeds in the smallest main class", min, "class_size", ALL)
LARGEST_CLASS = Rule("normalized seeds in the largest main class", _largest_class, has_squares=True)
WITHOUT_A_MATE = _count(
    "normalized seeds without a mate", lambda request: ALL.seeds(request) - WITH_A_MATE.seeds(request)
)
CLASSES_WITHOUT_A_MATE = _count(
    "main classes of seeds without a mate", lambda request: ALL.classes(request) - WITH_A_MATE.classes(request)
)
PAIRS = _count("ordered normalized orthogonal pairs", lambda request: count_pairs(request)[0])
PAIRS_BY_CLASS = _count("mates of one seed of each main class, in total", lambda request: count_pairs(request)[1])
LARGEST_SET = _count("seeds in a largest mutually orthogonal set", _largest_set)
FILLINGS = _count("normalized fillings of the diagonals", lambda request: sum(_filling_class_sizes(request)))
FILLING_CLASSES = _count("classes of fillings of the diagonals", lambda request: len(_filling_class_sizes(request)))
MOVE_CYCLE_TYPES = _count(
    "cycle types of the moves, as permutations of the cells",
    lambda request: request.finish("cycle types", _cycle_types(request.order)),
)
