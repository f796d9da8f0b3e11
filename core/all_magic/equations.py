"""Orders the empty cells of a partial square for the search by cells.

The sums of the lines are linear equations. Some cells are **free**, and Gaussian elimination gives each of the others
as a function of those: it is **forced**. A **level** of the search is one free cell, with the cells that it forces.
"""

from typing import NamedTuple

import numpy as np

from ..stats import shuffled


class Levels(NamedTuple):
    """The levels of a search. A **position** is an index into `cells`, and the sums are equations first, then lines.

    Attributes:
        square: The flat square, with the given numbers, those that they force, and 0 elsewhere.
        cells: The empty cells, level by level. The free cell of a level comes first.
        starts: The position at which each level starts, and then the number of cells.
        divisors: For each position that is forced, the coefficient of its own number in its equation.
        factors: For each position, the coefficient of its number in each other sum. The k-th forced position has the
            k-th equation, and the lines are in the order in which they fill up.
        targets: What the empty cells must add up to in each sum.
        empty: For each level, the number of cells in each sum that are empty before it. It is 0 for an equation.
        first_open: For each level, the first line that has any.
        ascending: Rows of two cells whose numbers must ascend, and the level that fills the later of them.
    """

    square: np.ndarray
    cells: np.ndarray
    starts: np.ndarray
    divisors: np.ndarray
    factors: np.ndarray
    targets: np.ndarray
    empty: np.ndarray
    first_open: np.ndarray
    ascending: np.ndarray

    @property
    def depth(self) -> int:
        """The number of levels."""
        return len(self.starts) - 1


def _greedy_sequence(lines: np.ndarray, is_empty: np.ndarray, variant: int) -> list[int]:
    """Orders the empty cells so that lines fill up early. The next cell is the one whose lines lack the fewest.

    Any variant but 0 weights the lines at random, which gives another good sequence.
    """
    sequence, is_empty = [], is_empty.copy()
    weights = len(lines) + shuffled(np.arange(len(lines)), len(lines), variant) * bool(variant)
    while is_empty.any():
        lacking = lines @ is_empty
        urgency = weights * (3 - variant % 2) ** (lacking.max() - lacking)
        sequence.append(int(np.argmax(urgency @ lines * is_empty)))
        is_empty[sequence[-1]] = False
    return sequence


def _eliminate(equations: np.ndarray) -> dict[int, np.ndarray] | None:
    """Reduces an augmented integer matrix from its last unknown back. Returns None if it has no solution.

    Otherwise it returns the equation of each forced unknown, which involves no others but earlier free ones.
    """
    equations, pivots = equations.astype(object), dict[int, int]()
    for unknown in reversed(range(equations.shape[1] - 1)):
        involved = np.flatnonzero(equations[:, unknown]).tolist()
        if unused := [row for row in involved if row not in pivots.values()]:
            pivots[unknown], pivot = unused[0], equations[unused[0]]
            for row in set(involved) - {unused[0]}:
                combined = equations[row] * pivot[unknown] - pivot * equations[row, unknown]
                equations[row] = combined // max(np.gcd.reduce(combined), 1)
    if any(row[-1] % divisor if (divisor := np.gcd.reduce(row[:-1], initial=0)) else row[-1] for row in equations):
        return None
    return {
        unknown: (equations[row] * np.sign(equations[row, unknown])).astype(np.int64) for unknown, row in pivots.items()
    }


def levels_of(
    square: np.ndarray, lines: np.ndarray, sums: np.ndarray, ascending: np.ndarray, variant: int = 0
) -> Levels | None:
    """Returns the levels for a flat partial square, or None if the equations alone show that it has no completion.

    Args:
        square: The given numbers, all different, with 0 in each empty cell.
        lines, sums: As `Query.lines` gives them.
        ascending: Pairs of empty cells whose numbers must ascend.
        variant: Chooses one of many sequences of the cells.
    """
    sequence = np.array(_greedy_sequence(lines, square == 0, variant), np.int64)
    forced = _eliminate(np.column_stack([lines[:, sequence], sums - lines @ square]))
    if forced is None:
        return None
    owners = np.arange(len(sequence))  # the free unknown of each one's level
    for unknown, equation in forced.items():
        owners[unknown] = np.flatnonzero(equation[:unknown]).max(initial=-1)
    if constants := np.flatnonzero(owners < 0).tolist():
        numbers = [forced[unknown][-1] // forced[unknown][unknown] for unknown in constants]
        if len(set(numbers) & set(range(1, len(square) + 1)) - set(square.tolist())) < len(numbers):
            return None
        square = square.copy()
        square[sequence[constants]] = numbers
        return levels_of(square, lines, sums, ascending, variant)
    unknowns = np.argsort(owners, kind="stable")
    cells, is_free = sequence[unknowns], owners[unknowns] == unknowns
    starts, divisors = np.append(np.flatnonzero(is_free), len(cells)), np.ones(len(cells), np.int64)
    divisors[~is_free] = [forced[unknown][unknown] for unknown in unknowns[~is_free]]
    equations = np.array([forced[unknown] for unknown in unknowns[~is_free]], np.int64).reshape(-1, len(cells) + 1)
    by_end = np.argsort((lines[:, cells] * np.arange(1, len(cells) + 1)).max(axis=1, initial=0), kind="stable")
    lines, sums = lines[by_end], sums[by_end]
    empty = np.array([lines[:, cells[start:]].sum(axis=1) for start in starts])
    level_of = np.zeros(len(square), np.int64)
    level_of[cells] = np.cumsum(is_free) - 1
    return Levels(
        square,
        cells,
        starts,
        divisors,
        factors=np.ascontiguousarray(np.vstack([equations[:, unknowns] * is_free, lines[:, cells]]).T),
        targets=np.concatenate([equations[:, -1], sums - lines @ square]),
        empty=np.pad(empty, ((0, 0), (len(equations), 0))),
        first_open=len(equations) + (empty == 0).sum(axis=1),
        ascending=np.column_stack([ascending, level_of[ascending].max(axis=1)]),
    )
