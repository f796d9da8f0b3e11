"""The properties of Latin squares, for many squares of one order at once."""

from collections.abc import Callable, Collection, Generator
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..squares.board import MAX_SEARCH_ORDER
from ..squares.main_classes import main_classes, move_count
from . import cover, transversals
from .mates import count_in_batches, count_mates


class Property(NamedTuple):
    kind: type  # int, bool, or str for a square
    highest_order: int = transversals.MAX_ORDER
    needs_seed: bool = False
    constant_on_a_class: bool = True


PROPERTIES = {
    "transversals": Property(int),
    "diagonal_transversals": Property(int),
    "intercalates": Property(int),
    "mates": Property(int, cover.MAX_ORDER),
    "class_size": Property(int, MAX_SEARCH_ORDER, needs_seed=True),
    "self_orthogonal": Property(bool, constant_on_a_class=False),
    "pandiagonal": Property(bool, constant_on_a_class=False),
    "centrally_symmetric": Property(bool),
    "canonical": Property(str, MAX_SEARCH_ORDER, needs_seed=True),
}


def _intercalates(squares: np.ndarray) -> np.ndarray:
    """Two rows have one for each two columns in which they exchange their symbols."""
    count, order, _ = squares.shape
    cells = np.ascontiguousarray(squares.transpose(1, 2, 0))  # with the squares last, each test is one long vector
    total = np.zeros(count, np.int64)
    for top in range(order - 1):
        same = cells[top, None, :, None] == cells[top + 1 :, None, :]  # [other row, column, other column, square]
        total += (same & same.transpose(0, 2, 1, 3)).sum(axis=(0, 1, 2), dtype=np.uint8)
    return total // 2


def _distinct_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    count, order, _ = first.shape
    seen = np.zeros((count, order * order), bool)
    seen[np.arange(count)[:, None, None], first.astype(np.int16) * order + second] = True
    return seen.sum(axis=1)


def _pandiagonal(squares: np.ndarray) -> np.ndarray:
    order = squares.shape[1]
    rows, bits = np.arange(order)[:, None], np.left_shift(np.int16(1), squares)
    sheared = [bits[:, rows, (rows.T + slope * rows) % order] for slope in (1, -1)]
    return (np.bitwise_or.reduce(sheared, axis=2) == (1 << order) - 1).all(axis=(0, 2))


_PLAIN: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "intercalates": _intercalates,
    "self_orthogonal": lambda squares: _distinct_pairs(squares, squares.transpose(0, 2, 1)) == squares.shape[1] ** 2,
    "pandiagonal": _pandiagonal,
    "centrally_symmetric": lambda squares: _distinct_pairs(squares, squares[:, ::-1, ::-1]) == squares.shape[1],
}


def compute_in_steps(squares: np.ndarray, names: Collection[str]) -> Generator[None, None, dict[str, np.ndarray]]:
    found = {name: compute(squares) for name, compute in _PLAIN.items() if name in names}
    if "transversals" in names:
        found["transversals"], _ = yield from count_in_batches(squares, diagonal=False)
    if "mates" in names:
        found["diagonal_transversals"], found["mates"] = yield from count_mates(squares)
    elif "diagonal_transversals" in names:
        found["diagonal_transversals"], _ = yield from count_in_batches(squares, diagonal=True)
    if "canonical" in names or "class_size" in names:
        found["canonical"], found["class_size"] = yield from main_classes(squares)
    return {name: found[name] for name in names}


def rough_seconds(order: int, names: Collection[str]) -> float:
    """For one square, to within a few times. Plans rest on it, so it is a formula and no measurement."""
    search = 3e-9 * transversals.most_halves(order)
    costs = dict.fromkeys(("transversals", "diagonal_transversals", "mates"), search)
    costs["mates"] += {11: 1e-3, 12: 0.5}.get(order, 0)
    costs["canonical"] = costs["class_size"] = 4e-9 * move_count(order)
    return 1e-9 + sum(costs.get(name, 0) + 1e-8 * order**2 for name in names)


def check_order(order: int, names: Collection[str]) -> None:
    for name in names:
        if order > PROPERTIES[name].highest_order:
            raise InputError(f"order {order} is past the limit for {name}, order {PROPERTIES[name].highest_order}")


def need_seeds(names: Collection[str]) -> bool:
    return any(PROPERTIES[name].needs_seed for name in names)
