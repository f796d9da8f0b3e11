"""Stores lists of options as bitsets.

A **level** is one depth of the search. A **frame** gives a bit to each option that was open when the frame was made,
and deeper levels share it until few options are left. Each list has a lane, and word w of its bitset is at w * lanes +
lane, so one vector instruction handles eight lists. A level's **node** is such a bitset of its open options.

A frame also has a bitset for each cell, of the options that use that cell. Combining a few of those gives the options
that fit a chosen one.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import lowest_bit, popcount, unsigned
from ..compiler.jit import helper, inline
from ..compiler.simd import aligned, and_not, load, splat, store
from .options import COLUMNS, Rule, cell_of, column_of

VECTOR = 8  # words in a vector
MAX_LISTS = 2 * VECTOR
DONE = 1 << 30  # a penalty that sorts a lane last if it has no list, or if its option is chosen
SAME_LISTS = -1
_CACHE_WORDS = 1 << 19

# The fields of a level. The first five describe its frame, which it may share with the level above.
#   FIRST, WORDS    the frame's offset among all frames, and the length of one of its bitsets, in words
#   LANES           8 or 16
#   CACHE, SLOTS    the frame's row of the cache, and the number of entries in that row
#   DONE_LANES      a mask of the lanes that are unused, or whose option is chosen
#   LISTS           the number of lists that are still open
#   NEXT_WORD       the word of the node in which to look for the next option to try
#   CHOSEN          the option that is being tried
#   TRIED, BRANCHES the number of options tried so far, and the number to try in all
FIRST, LANES, WORDS, CACHE, SLOTS, DONE_LANES, LISTS, NEXT_WORD, CHOSEN, TRIED, BRANCHES = range(11)

_TIE_BREAKS = np.arange(VECTOR) + DONE * ((np.arange(1 << VECTOR)[:, None] >> np.arange(VECTOR)) & 1)


class Workspace(NamedTuple):
    """The whole state of a search, so that one kernel call can resume where another paused."""

    depth: np.ndarray  # [0]: the current level, or -1 once the search is over
    levels: np.ndarray  # [level, field]
    nodes: np.ndarray  # [level, word]
    options: np.ndarray  # [64 * (FIRST + word) + bit]
    by_cell: np.ndarray  # [n * n * FIRST + cell * WORDS + word]: the options that use a cell
    cache: np.ndarray  # [CACHE, slot * WORDS + word]: the options that fit the one whose number is in `tags`
    tags: np.ndarray  # [CACHE, slot]
    offsets: np.ndarray  # the offsets in `by_cell` of the bitsets that are about to be read
    renumbering: np.ndarray  # [0, list]: its lane in a new frame; [1, list]: its options so far
    tie_breaks: np.ndarray  # [done lanes, lane]: the lane's index, plus DONE if it is done


@inline
def lanes_for(lists: int) -> int:
    """Returns the number of lanes in a frame with this many lists."""
    return VECTOR if lists <= VECTOR else MAX_LISTS


@inline
def words_for(lists: int, longest: int) -> int:
    """Returns the words in one bitset of a frame, given its number of lists and the size of the longest."""
    return lanes_for(lists) * max((longest + 63) >> 6, 1)


def new_workspace(longest: int) -> Workspace:
    """Returns the buffers for lists of up to `longest` options. Their memory is not committed until it is used."""
    words = MAX_LISTS * (longest // 64 + 1)
    in_all_frames = 2 * words  # each is at most half the size of the one before
    return Workspace(
        depth=np.zeros(1, np.int64),
        levels=np.zeros((MAX_LISTS, BRANCHES + 1), np.int64),
        nodes=aligned((MAX_LISTS, words), np.int64),
        options=np.empty(64 * in_all_frames, np.int64),
        by_cell=aligned(COLUMNS**2 * in_all_frames, np.int64),
        cache=aligned((MAX_LISTS, max(_CACHE_WORDS, words)), np.int64),
        tags=np.empty((MAX_LISTS, _CACHE_WORDS // VECTOR), np.int64),
        offsets=np.zeros(4 * COLUMNS, np.int64),
        renumbering=np.zeros((2, MAX_LISTS), np.int64),
        tie_breaks=_TIE_BREAKS,
    )


@helper
def start_frame(w: Workspace, n: int, depth: int, first: int, lists: int, longest: int) -> None:
    """Gives a level an empty frame of its own. The level's node is not changed.

    Args:
        w: The search's buffers.
        n: The order.
        depth: The level's index.
        first: The frame's offset among all frames, in words.
        lists: The number of lists.
        longest: The size of the longest list.
    """
    level, words, slots = w.levels[depth], words_for(lists, longest), 1
    while 2 * slots * words <= _CACHE_WORDS and slots < 64 * words:
        slots *= 2
    level[FIRST], level[LANES], level[WORDS], level[CACHE], level[SLOTS] = first, lanes_for(lists), words, depth, slots
    level[DONE_LANES], level[LISTS] = (1 << MAX_LISTS) - (1 << lists), lists
    w.tags[depth, :slots] = -1
    w.by_cell[n * n * first : n * n * (first + words)] = 0


@inline
def put_option(w: Workspace, n: int, level: np.ndarray, lane: int, number: int, option: int) -> None:
    """Adds an option to a level's frame.

    Args:
        w: The search's buffers.
        n: The order.
        level: The level's row of `w.levels`.
        lane: The option's list.
        number: The option's index within that list.
        option: The packed option.
    """
    first, words = level[FIRST], level[WORDS]
    word, bit = (number >> 6) * level[LANES] + lane, 1 << (number & 63)
    w.options[unsigned(64 * (first + word) + (number & 63))] = option
    for row in range(n):
        w.by_cell[unsigned(n * n * first + (row * n + column_of(option, row)) * words + word)] |= bit


@helper
def open_every_option(w: Workspace, n: int, depth: int) -> None:
    """Sets the node of level `depth` to all the options of its new frame: those that use a cell of the first row."""
    level, node = w.levels[depth], w.nodes[depth]
    for word in range(0, level[WORDS], VECTOR):
        held = splat(node, 0)
        for cell in range(n):
            held = held | load(w.by_cell, n * n * level[FIRST] + cell * level[WORDS] + word)
        store(node, word, held)


@helper
def renumber(w: Workspace, n: int, depth: int, longest: int, row: int) -> None:
    """Moves a level's open options from the frame of the level above into a new, smaller frame.

    Args:
        w: The search's buffers.
        n: The order.
        depth: The level's index.
        longest: The size of the longest new list.
        row: SAME_LISTS to keep the lists. Otherwise a row, each of whose open cells gets a list of the options that use
            it.
    """
    level, node, new_lanes, numbers = w.levels[depth], w.nodes[depth], w.renumbering[0], w.renumbering[1]
    first, lanes, words, lists = level[FIRST], level[LANES], level[WORDS], 0
    start_frame(w, n, depth, first + words, level[LISTS], longest)
    new_lanes[:], numbers[:] = -1, 0
    for word in range(words):
        bits = node[unsigned(word)]
        while bits:
            option = w.options[unsigned(64 * (first + word) + lowest_bit(bits))]
            key = unsigned(word & (lanes - 1) if row == SAME_LISTS else column_of(option, row))
            if new_lanes[key] < 0:
                new_lanes[key], lists = lists, lists + 1
            put_option(w, n, level, new_lanes[key], numbers[key], option)
            numbers[key] += 1
            bits &= bits - 1
    open_every_option(w, n, depth)


@helper
def most_constrained_row(w: Workspace, n: int, depth: int) -> tuple[int, int]:
    """Returns the row whose open cells have the fewest open options at level `depth`, and its longest list's size.

    The cells with the fewest options count most. A row with an open cell that no option uses is a dead end, so it is
    returned at once.
    """
    level, node = w.levels[depth], w.nodes[depth]
    best_score, best_row, best_longest = np.inf, 0, 0
    for row in range(n):
        score, open_cells, longest = 0.0, 0, 0
        for cell in range(row * n, row * n + n):
            by_cell, size = n * n * level[FIRST] + cell * level[WORDS], 0
            for word in range(level[WORDS]):
                size += popcount(node[unsigned(word)] & w.by_cell[unsigned(by_cell + word)])
            if size:
                score, open_cells, longest = score - 1 / (size * size), open_cells + 1, max(longest, size)
        if open_cells < level[LISTS]:
            return row, longest
        if score < best_score:
            best_score, best_row, best_longest = score, row, longest
    return best_row, best_longest


@inline
def _find_fitting(w: Workspace, rule: Rule, level: np.ndarray, option: int, out: int) -> None:
    """Computes the bitset of a frame's options that fit one option.

    Args:
        w: The search's buffers.
        rule: Which options clash.
        level: The level's row of `w.levels`.
        option: The packed option.
        out: The flat offset in `w.cache` to write the bitset to.
    """
    n, words, offsets, by_cell = rule.order, level[WORDS], w.offsets, w.by_cell
    first, taken = n * n * level[FIRST], n * len(rule.copies)
    for copy in range(len(rule.copies)):
        for row in range(n):
            offsets[unsigned(copy * n + row)] = first + cell_of(option, row, rule.copies[copy]) * words
    for crossing in range(len(rule.crossings)):
        for row in range(n):
            offsets[unsigned(taken + crossing * n + row)] = (
                first + cell_of(option, row, rule.crossings[crossing]) * words
            )
    for word in range(0, words, VECTOR):
        fitting = splat(by_cell, -1)
        for k in range(taken):
            fitting = and_not(fitting, load(by_cell, offsets[unsigned(k)] + word))
        for crossing in range(len(rule.crossings)):
            met = splat(by_cell, 0)
            for row in range(n):
                held = load(by_cell, offsets[unsigned(taken + crossing * n + row)] + word)
                fitting, met = and_not(fitting, met & held), met | held
            fitting = fitting & met
        store(w.cache, out + word, fitting)


@inline
def fitting_options(w: Workspace, rule: Rule, level: np.ndarray, number: int) -> int:
    """Returns the flat offset in `w.cache` of the bitset of the options that fit one. A cache miss computes it.

    Args:
        w: The search's buffers.
        rule: Which options clash.
        level: The level's row of `w.levels`.
        number: The option's bit in the frame: 64 * word + bit.
    """
    slot = number & (level[SLOTS] - 1)
    out = level[CACHE] * w.cache.shape[1] + slot * level[WORDS]
    if w.tags[unsigned(level[CACHE]), unsigned(slot)] != number:
        w.tags[unsigned(level[CACHE]), unsigned(slot)] = number
        _find_fitting(w, rule, level, w.options[unsigned(64 * level[FIRST] + number)], out)
    return out
