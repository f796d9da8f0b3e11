"""The kernel of the search by cells: backtracking that can pause and resume. `equations` defines its levels.

A **prefix** is a flat square in which the first few levels are filled. Its other empty cells hold anything.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import inline, kernel
from .equations import Levels

_PREFIX, _LEVEL, _PLACED = range(3)
_STEPS_PER_CALL = 2**20
_BATCH = 4096


class _Workspace(NamedTuple):
    """The state of a search.

    Attributes:
        state: The index of the next prefix, the current level or -1, and the number of positions that are filled.
        square: The flat square so far.
        is_unused: Whether each number from 0 to n² + 1 is still to be placed. Those two never are.
        unused: For each level, the unused numbers before it, ascending.
        left: For each level, what the cells that are empty before it must add to each sum.
        choices, untried: For each level, the numbers for its free cell, and how many are left. The last is next.
        scratch: Room for one level's choices, and for the least and the greatest sum of each number of cells.
    """

    state: np.ndarray
    square: np.ndarray
    is_unused: np.ndarray
    unused: np.ndarray
    left: np.ndarray
    choices: np.ndarray
    untried: np.ndarray
    scratch: np.ndarray


def _new_workspace(levels: Levels) -> _Workspace:
    size, rows = len(levels.square), levels.depth + 1
    numbers, is_unused = np.setdiff1d(np.arange(1, size + 1), levels.square), np.zeros(size + 2, np.bool_)
    is_unused[numbers] = True
    unused, choices = np.zeros((2, rows, size + 1), np.int64)
    unused[0, : len(numbers)] = numbers
    left, scratch = np.tile(levels.targets, (rows, 1)), np.zeros((3, size + 1), np.int64)
    state, untried = np.array([0, -1, 0]), np.zeros(rows, np.int64)
    return _Workspace(state, levels.square.copy(), is_unused, unused, left, choices, untried, scratch)


@inline
def _forced_number(w: _Workspace, multiple: int, divisor: int) -> int:
    """Returns `multiple` / `divisor` if that is one of the square's numbers, and otherwise one that is never unused."""
    if divisor > 1:
        multiple = multiple // divisor if multiple % divisor == 0 else 0
    return min(max(multiple, 0), len(w.is_unused) - 1)


@inline
def _free_range(levels: Levels, w: _Workspace, level: int) -> tuple[int, int]:
    """Returns the range of numbers for a level's free cell. Unused numbers must be able to fill each line."""
    position, unused, least, most = levels.starts[level], w.unused[level], w.scratch[1], w.scratch[2]
    count, known, low, high = len(levels.cells) - position, 0, 1, len(w.square)
    for line in range(levels.first_open[level], len(levels.targets)):
        empty, left = levels.empty[level, unsigned(line)], w.left[level, unsigned(line)]
        while known < empty:
            least[known + 1], most[known + 1] = least[known] + unused[known], most[known] + unused[count - 1 - known]
            known += 1
        if left < least[unsigned(empty)] or left > most[unsigned(empty)]:
            return 1, 0
        if levels.factors[position, unsigned(line)]:
            low, high = max(low, left - most[unsigned(empty - 1)]), min(high, left - least[unsigned(empty - 1)])
    return low, high


@inline
def _list_choices(levels: Levels, w: _Workspace, level: int, guide: np.ndarray) -> None:
    """Lists the numbers for a level's free cell under which its forced cells get unused ones."""
    position, kept, size = levels.starts[level], w.scratch[0], 0
    low, high = _free_range(levels, w, level)
    for number in w.unused[level, : len(levels.cells) - position if low <= high else 0]:
        kept[unsigned(size)] = number
        size += (number >= low) & (number <= high)
    for forced in range(position + 1, levels.starts[level + 1]):
        equation, divisor = forced - level - 1, levels.divisors[forced]
        left, factor, before, size = w.left[level, equation], levels.factors[position, equation], size, 0
        for number in kept[:before]:
            kept[unsigned(size)] = number
            size += w.is_unused[unsigned(_forced_number(w, left - factor * number, divisor))]
    low, high, twice_the_guide = 0, size - 1, 2 * guide[levels.cells[position]]
    for index in range(size):  # the farthest from the guide is at one end or the other
        is_low = kept[unsigned(low)] + kept[unsigned(high)] < twice_the_guide
        w.choices[level, index] = kept[unsigned(low if is_low else high)]
        low, high = low + is_low, high - 1 + is_low
    w.untried[level] = size


@inline
def _fill_level(levels: Levels, w: _Workspace, level: int, free: int) -> bool:
    """Takes back this level and any later ones, and fills it anew. Returns False if a number clashes."""
    start, end = levels.starts[level], levels.starts[level + 1]
    for position in range(start, w.state[_PLACED]):
        w.is_unused[unsigned(w.square[unsigned(levels.cells[unsigned(position)])])] = True
    number = free
    for position in range(start, end):
        if position > start:
            equation = unsigned(position - level - 1)
            multiple = w.left[level, equation] - levels.factors[start, equation] * free
            number = _forced_number(w, multiple, levels.divisors[unsigned(position)])
        if not w.is_unused[unsigned(number)]:
            w.state[_PLACED] = position
            return False
        w.is_unused[unsigned(number)], w.square[unsigned(levels.cells[unsigned(position)])] = False, number
    w.state[_PLACED], is_valid = end, True
    for low, high, filled_at in levels.ascending:
        is_valid &= (filled_at != level) | (w.square[low] < w.square[high])
    return is_valid


@inline
def _descend(levels: Levels, w: _Workspace, level: int) -> None:
    """Works out the sums and the unused numbers that a filled level leaves for the next."""
    start, end, size = levels.starts[level], levels.starts[level + 1], 0
    left, below, free = w.left[level], w.left[level + 1], w.square[levels.cells[start]]
    for equation in range(end - level - 1, len(levels.cells) - len(levels.starts) + 1):
        below[unsigned(equation)] = left[unsigned(equation)] - levels.factors[start, unsigned(equation)] * free
    for line in range(levels.first_open[level + 1], len(left)):
        below[unsigned(line)] = left[unsigned(line)]
    for position in range(start, end):
        number, factors = w.square[levels.cells[position]], levels.factors[position]
        for line in range(levels.first_open[level + 1], len(left)):
            below[unsigned(line)] -= factors[unsigned(line)] * number
    for number in w.unused[level, : len(levels.cells) - start]:
        w.unused[level + 1, unsigned(size)] = number
        size += w.is_unused[unsigned(number)]


@kernel
def _search(
    levels: Levels, w: _Workspace, guide: np.ndarray, prefixes: np.ndarray, given: int, wanted: int, out: np.ndarray
) -> int:
    """Extends prefixes until they are done, `out` is full or it is time to pause. Returns the number written.

    Args:
        levels: The levels of the search.
        w: Its state.
        guide: The flat square whose numbers are tried first.
        prefixes: The prefixes to extend, int16 of shape (k, n²).
        given: The number of levels that they have filled.
        wanted: The number of levels to fill, which is more.
        out: Receives the longer prefixes, int16 of shape (m, n²).
    """
    level, size = w.state[_LEVEL], 0
    for _ in range(_STEPS_PER_CALL):
        if level < 0:
            if w.state[_PREFIX] == len(prefixes):
                break
            w.state[_PREFIX] += 1
        elif w.untried[level] == 0:
            level -= 1
            continue
        else:
            w.untried[level] -= 1
            if not _fill_level(levels, w, level, w.choices[level, w.untried[level]]):
                continue
            if level + 1 == wanted:
                for cell, number in enumerate(w.square):
                    out[size, cell] = number
                size += 1
                if size == len(out):
                    break
                continue
            _descend(levels, w, level)
        level += 1
        if level < given:
            w.choices[level, 0], w.untried[level] = (
                prefixes[w.state[_PREFIX] - 1, levels.cells[levels.starts[level]]],
                1,
            )
        else:
            _list_choices(levels, w, level, guide)
    w.state[_LEVEL] = level
    return size


def extensions(
    levels: Levels, guide: np.ndarray, prefixes: np.ndarray, given: int, wanted: int
) -> Iterator[np.ndarray]:
    """Yields, in batches that may be empty, the prefixes of `wanted` levels that extend those of `given` levels."""
    if given == wanted:
        yield prefixes
        return
    w, out = _new_workspace(levels), np.empty((_BATCH, len(guide)), np.int16)
    while True:
        yield out[: _search(levels, w, guide, prefixes, given, wanted, out)].copy()
        if w.state[_LEVEL] < 0 and w.state[_PREFIX] == len(prefixes):
            return
