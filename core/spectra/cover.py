"""Finds one random solution of an exact cover problem whose options have at most four items.

It is Knuth's Algorithm X on arrays, and branches on the item with the fewest live options. `partitions` is for the
opposite case: every solution, from a few long lists of options.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import as_int64, lowest_bit, unsigned
from ..compiler.jit import helper, inline
from ..compiler.simd import VECTOR_BYTES, aligned, load, splat, zero_lanes
from ..stats import random_below

NO_ITEM = -1
COVERED = 128  # added to an item's count, so that it is never the least
_WIDTH = 4
_ITEMS, _OPTIONS, _DEPTH, _TRAIL = range(4)
_ITEM, _FIRST, _TRIED, _MARK = range(4)


class Cover(NamedTuple):
    """A problem, and the state of its search.

    Attributes:
        sizes: The numbers of items and of options, the depth of the search, and the length of the trail.
        items_of: [option, k]: the items of an option, padded with NO_ITEM.
        options_of, degrees: [item, k]: the options of an item, and their number.
        counts: For each item, its live options, plus COVERED once a chosen option has it.
        is_live: For each option, whether it shares no item with a chosen one.
        trail: The options that are not live, in the order of their removal.
        levels: [depth, field]: the item to cover, the position of its first option to try, the number tried, and the
            length of the trail before the choice.
        chosen: The option that is chosen at each depth.
        work: [0]: the options that were ever removed. It measures the time taken, and is the same on every machine.
    """

    sizes: np.ndarray
    items_of: np.ndarray
    options_of: np.ndarray
    degrees: np.ndarray
    counts: np.ndarray
    is_live: np.ndarray
    trail: np.ndarray
    levels: np.ndarray
    chosen: np.ndarray
    work: np.ndarray


def new_cover(order: int) -> Cover:
    """Returns buffers for up to 3n² items and n³ options, with up to 3n options for an item."""
    items, options = 3 * order**2 + VECTOR_BYTES, order**3
    return Cover(
        sizes=np.zeros(4, np.int64),
        items_of=np.empty((options, _WIDTH), np.int16),
        options_of=np.empty((items, 3 * order), np.int32),
        degrees=np.empty(items, np.uint8),
        counts=aligned(items, np.uint8),
        is_live=np.empty(options, np.bool_),
        trail=np.empty(options, np.int32),
        levels=np.empty((items, _MARK + 1), np.int64),
        chosen=np.empty(items, np.int64),
        work=np.zeros(1, np.int64),
    )


def cost_of(cover: Cover) -> float:
    """Returns the nominal microseconds of all the searches so far."""
    return int(cover.work[0]) / 60


@helper
def clear(cover: Cover, items: int) -> None:
    """Starts a problem with this many items, and no options yet."""
    cover.sizes[_ITEMS], cover.sizes[_OPTIONS] = items, 0
    cover.degrees[:items] = 0


@helper
def add_option(cover: Cover, items: tuple[int, int, int, int]) -> int:
    """Adds an option, and returns its number. An item that is NO_ITEM or a repeat is left out."""
    option, size = cover.sizes[_OPTIONS], 0
    cover.sizes[_OPTIONS] += 1
    cover.items_of[option] = NO_ITEM
    for item in items:
        if item != NO_ITEM and (not cover.degrees[item] or cover.options_of[item, cover.degrees[item] - 1] != option):
            cover.items_of[option, size], cover.options_of[item, cover.degrees[item]] = item, option
            cover.degrees[item] += 1
            size += 1
    return option


@helper
def restart(cover: Cover) -> None:
    """Makes every option live, and every item open."""
    cover.sizes[_DEPTH] = cover.sizes[_TRAIL] = 0
    cover.is_live[: cover.sizes[_OPTIONS]] = True
    for item in range(cover.sizes[_ITEMS]):
        cover.counts[item] = cover.degrees[item]


@inline
def _add_to_counts(cover: Cover, option: int, change: int) -> None:
    for k in range(_WIDTH):
        item = cover.items_of[unsigned(option), k]
        if item != NO_ITEM:
            cover.counts[unsigned(item)] += change


@inline
def remove(cover: Cover, option: int) -> None:
    """Removes a live option."""
    cover.is_live[unsigned(option)], cover.trail[unsigned(cover.sizes[_TRAIL])] = False, option
    cover.sizes[_TRAIL] += 1
    _add_to_counts(cover, option, -1)


@helper
def choose(cover: Cover, option: int) -> None:
    """Adds a live option to the solution."""
    depth = unsigned(cover.sizes[_DEPTH])
    cover.levels[depth, _MARK], cover.chosen[depth] = cover.sizes[_TRAIL], option
    cover.sizes[_DEPTH] += 1
    _add_to_counts(cover, option, COVERED)
    for item in cover.items_of[unsigned(option)]:
        if item == NO_ITEM:
            break
        for k in range(cover.degrees[unsigned(item)]):
            rival = as_int64(cover.options_of[unsigned(item), k])
            if cover.is_live[unsigned(rival)]:
                remove(cover, rival)
    cover.work[0] += cover.sizes[_TRAIL] - cover.levels[depth, _MARK]


@inline
def _undo_choice(cover: Cover) -> None:
    cover.sizes[_DEPTH] -= 1
    level = cover.levels[unsigned(cover.sizes[_DEPTH])]
    _add_to_counts(cover, cover.chosen[unsigned(cover.sizes[_DEPTH])], -COVERED)
    for option in cover.trail[level[_MARK] : cover.sizes[_TRAIL]]:
        cover.is_live[unsigned(option)] = True
        _add_to_counts(cover, as_int64(option), 1)
    cover.sizes[_TRAIL] = level[_MARK]


@inline
def _scarcest_item(cover: Cover) -> int:
    """Returns the first open item with the fewest live options, or NO_ITEM if all are covered."""
    counts, least, first = cover.counts, np.uint8(COVERED), 0
    for item in range(cover.sizes[_ITEMS]):
        least = min(least, counts[item])
    if least == COVERED:
        return NO_ITEM
    while True:
        matches = zero_lanes(load(counts, first) - splat(counts, least))
        if matches:
            return first + lowest_bit(matches)
        first += VECTOR_BYTES


@inline
def _random_live_option(cover: Cover, item: int, stream: np.ndarray) -> int:
    """Returns the position of one of an open item's live options, or 0 if it has none."""
    count, position = as_int64(cover.counts[unsigned(item)]), -1
    skipped = random_below(stream, count) if count > 1 else count - 1
    while skipped >= 0:
        position += 1
        skipped -= cover.is_live[unsigned(cover.options_of[unsigned(item), unsigned(position)])]
    return max(position, 0)


@inline
def _choose_next(cover: Cover) -> bool:
    """Chooses the next live option of the deepest level's item, and returns whether there was one."""
    level = cover.levels[unsigned(cover.sizes[_DEPTH])]
    options, degree = cover.options_of[unsigned(level[_ITEM])], cover.degrees[unsigned(level[_ITEM])]
    while level[_TRIED] < degree:
        position = level[_FIRST] + level[_TRIED]
        option = as_int64(options[unsigned(position - degree * (position >= degree))])
        level[_TRIED] += 1
        if cover.is_live[unsigned(option)]:
            choose(cover, option)
            return True
    return False


@helper
def solve(cover: Cover, stream: np.ndarray, max_backtracks: int) -> int:
    """Extends the `chosen` options to a solution. Returns its size, or 0 if so many backtracks find none."""
    given = cover.sizes[_DEPTH]
    while True:
        item = _scarcest_item(cover)
        if item == NO_ITEM:
            return int(cover.sizes[_DEPTH])
        level = cover.levels[unsigned(cover.sizes[_DEPTH])]
        level[_ITEM], level[_TRIED] = item, 0
        level[_FIRST] = _random_live_option(cover, item, stream)
        while not _choose_next(cover):
            if cover.sizes[_DEPTH] == given or not max_backtracks:
                return 0
            max_backtracks -= 1
            _undo_choice(cover)
