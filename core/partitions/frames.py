"""Lists of options as bitsets.

A **frame** numbers the options that were open when it was made. Each list has a lane, and word w of its bitset is at
w * lanes + lane, so one vector instruction serves eight lists. A **state** is such a bitset of the open options. The
frame has another for each cell, the cell's **holders**, and a few of those together say what fits an option.
"""

from typing import NamedTuple

import numpy as np

from ..compiler.bits import lowest_bit, popcount, unsigned
from ..compiler.jit import helper, inline
from ..compiler.simd import aligned, and_not, load, splat, store
from .options import COLUMNS, Rule, cell_of, column_of

VECTOR = 8  # words
MAX_LISTS = 2 * VECTOR
DONE = 1 << 30  # the rank of a lane that has no list, or whose option is chosen
SAME_LISTS = -1
_CACHE_WORDS = 1 << 19

# The fields of a level. The first five describe its frame, which it may share with the level above.
FIRST, LANES, WORDS, CACHE, SLOTS, DONE_LANES, LISTS, NEXT_WORD, CHOSEN, TRIED, BRANCHES = range(11)

_RANKS = np.arange(VECTOR) + DONE * ((np.arange(1 << VECTOR)[:, None] >> np.arange(VECTOR)) & 1)


class Workspace(NamedTuple):
    """The whole state of a search, so that one kernel call can go on where another paused."""

    depth: np.ndarray  # [0]: the level in hand, or -1 once the search is over
    levels: np.ndarray  # [level, field]
    states: np.ndarray  # [level, word]
    options: np.ndarray  # [64 * (FIRST + word) + bit]
    holders: np.ndarray  # [cells * FIRST + cell * WORDS + word]
    cache: np.ndarray  # [CACHE, slot * WORDS + word]: the options that fit the one whose number is in `tags`
    tags: np.ndarray  # [CACHE, slot]
    offsets: np.ndarray  # the holders that are about to be read
    relisting: np.ndarray  # [0, list]: its lane in a new frame; [1, list]: its options so far
    ranks: np.ndarray  # [done lanes, lane]: the lane's number, plus DONE if it is done


@inline
def lanes_for(lists: int) -> int:
    return VECTOR if lists <= VECTOR else MAX_LISTS


@inline
def words_for(lists: int, longest: int) -> int:
    return lanes_for(lists) * max((longest + 63) >> 6, 1)


def new_workspace(longest: int) -> Workspace:
    """Returns buffers for lists of up to so many options. Their pages cost nothing until they are used."""
    words = MAX_LISTS * (longest // 64 + 1)
    in_all_frames = 2 * words  # each is at most half the size of the one before
    return Workspace(
        depth=np.zeros(1, np.int64),
        levels=np.zeros((MAX_LISTS, BRANCHES + 1), np.int64),
        states=aligned((MAX_LISTS, words), np.int64),
        options=np.empty(64 * in_all_frames, np.int64),
        holders=aligned(COLUMNS**2 * in_all_frames, np.int64),
        cache=aligned((MAX_LISTS, max(_CACHE_WORDS, words)), np.int64),
        tags=np.empty((MAX_LISTS, _CACHE_WORDS // VECTOR), np.int64),
        offsets=np.zeros(4 * COLUMNS, np.int64),
        relisting=np.zeros((2, MAX_LISTS), np.int64),
        ranks=_RANKS,
    )


@helper
def start_frame(w: Workspace, n: int, depth: int, first: int, lists: int, longest: int) -> None:
    """Gives a level an empty frame of its own. Its state is left alone."""
    level, words, slots = w.levels[depth], words_for(lists, longest), 1
    while 2 * slots * words <= _CACHE_WORDS and slots < 64 * words:
        slots *= 2
    level[FIRST], level[LANES], level[WORDS], level[CACHE], level[SLOTS] = first, lanes_for(lists), words, depth, slots
    level[DONE_LANES], level[LISTS] = (1 << MAX_LISTS) - (1 << lists), lists
    w.tags[depth, :slots] = -1
    w.holders[n * n * first : n * n * (first + words)] = 0


@inline
def put_option(w: Workspace, n: int, level: np.ndarray, lane: int, number: int, option: int) -> None:
    first, words = level[FIRST], level[WORDS]
    word, bit = (number >> 6) * level[LANES] + lane, 1 << (number & 63)
    w.options[unsigned(64 * (first + word) + (number & 63))] = option
    for row in range(n):
        w.holders[unsigned(n * n * first + (row * n + column_of(option, row)) * words + word)] |= bit


@helper
def open_every_option(w: Workspace, n: int, depth: int) -> None:
    """Makes the state of a new frame. Every option holds some cell of the first row."""
    level, state = w.levels[depth], w.states[depth]
    for word in range(0, level[WORDS], VECTOR):
        held = splat(state, 0)
        for cell in range(n):
            held = held | load(w.holders, n * n * level[FIRST] + cell * level[WORDS] + word)
        store(state, word, held)


@helper
def renumber(w: Workspace, n: int, depth: int, longest: int, row: int) -> None:
    """Moves a level's open options out of the frame of the level above, and into a smaller one.

    They stay in their lists if `row` is SAME_LISTS. Otherwise the new lists are those of that row's open cells.
    """
    level, state, new_lanes, numbers = w.levels[depth], w.states[depth], w.relisting[0], w.relisting[1]
    first, lanes, words, lists = level[FIRST], level[LANES], level[WORDS], 0
    start_frame(w, n, depth, first + words, level[LISTS], longest)
    new_lanes[:], numbers[:] = -1, 0
    for word in range(words):
        bits = state[unsigned(word)]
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
def rarest_row(w: Workspace, n: int, depth: int) -> tuple[int, int]:
    """Returns the row whose open cells have the fewest open options, and the most that one of those cells has.

    The rarest cells weigh most. A row with an open cell that no option holds ends the search, and so is best of all.
    """
    level, state = w.levels[depth], w.states[depth]
    best_score, best_row, best_longest = np.inf, 0, 0
    for row in range(n):
        score, open_cells, longest = 0.0, 0, 0
        for cell in range(row * n, row * n + n):
            holders, size = n * n * level[FIRST] + cell * level[WORDS], 0
            for word in range(level[WORDS]):
                size += popcount(state[unsigned(word)] & w.holders[unsigned(holders + word)])
            if size:
                score, open_cells, longest = score - 1 / (size * size), open_cells + 1, max(longest, size)
        if open_cells < level[LISTS]:
            return row, longest
        if score < best_score:
            best_score, best_row, best_longest = score, row, longest
    return best_row, best_longest


@inline
def _find_fitting(w: Workspace, rule: Rule, level: np.ndarray, option: int, out: int) -> None:
    n, words, offsets, holders = rule.order, level[WORDS], w.offsets, w.holders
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
        fitting = splat(holders, -1)
        for k in range(taken):
            fitting = and_not(fitting, load(holders, offsets[unsigned(k)] + word))
        for crossing in range(len(rule.crossings)):
            met = splat(holders, 0)
            for row in range(n):
                held = load(holders, offsets[unsigned(taken + crossing * n + row)] + word)
                fitting, met = and_not(fitting, met & held), met | held
            fitting = fitting & met
        store(w.cache, out + word, fitting)


@inline
def fitting_options(w: Workspace, rule: Rule, level: np.ndarray, number: int) -> int:
    """Returns where in the flat cache the bitset lies of the options that fit one. It is made when first wanted."""
    slot = number & (level[SLOTS] - 1)
    out = level[CACHE] * w.cache.shape[1] + slot * level[WORDS]
    if w.tags[unsigned(level[CACHE]), unsigned(slot)] != number:
        w.tags[unsigned(level[CACHE]), unsigned(slot)] = number
        _find_fitting(w, rule, level, w.options[unsigned(64 * level[FIRST] + number)], out)
    return out
