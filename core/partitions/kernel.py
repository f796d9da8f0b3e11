"""The search kernel, which can pause and resume. `frames` defines its levels, frames and nodes."""

import numpy as np

from ..compiler.bits import as_int64, lowest_bit, popcount, unsigned
from ..compiler.jit import helper, inline, kernel
from ..compiler.simd import load, popcounts, reduce_min_32, splat, store
from .frames import (
    BRANCHES,
    CHOSEN,
    DONE,
    DONE_LANES,
    FIRST,
    LANES,
    LISTS,
    MAX_LISTS,
    NEXT_WORD,
    SAME_LISTS,
    TRIED,
    VECTOR,
    WORDS,
    Workspace,
    fitting_options,
    most_constrained_row,
    open_every_option,
    put_option,
    renumber,
    start_frame,
    words_for,
)
from .options import Rule

_MIN_BRANCHES_TO_RENUMBER = 32  # a level with fewer branches is not worth a new frame


@inline
def _narrow(w: Workspace, level: np.ndarray, source: int, mask: np.ndarray, offset: int, target: int, done: int) -> int:
    """ANDs a node with a mask. Returns the shortest open list of the result, as its size * MAX_LISTS + its lane.

    Args:
        w: The search's buffers.
        level: The row of `w.levels` that describes the frame.
        source: The index of the level whose node is read.
        mask: An array that holds the mask: `w.cache` or `w.nodes`.
        offset: The mask's flat offset in that array.
        target: The index of the level whose node receives the result.
        done: A bit mask of the lanes to ignore.
    """
    nodes, shortest = w.nodes, 2 * DONE
    source, target = source * nodes.shape[1], target * nodes.shape[1]
    for lane in range(0, level[LANES], VECTOR):
        sizes, word = splat(nodes, 0), lane
        while word < level[WORDS]:
            kept = load(nodes, source + word) & load(mask, offset + word)
            store(nodes, target + word, kept)
            sizes, word = sizes + popcounts(kept), word + level[LANES]
        tie_breaks = load(w.tie_breaks, ((done >> lane) & 255) * VECTOR)
        shortest = min(shortest, reduce_min_32(sizes * splat(nodes, MAX_LISTS) + tie_breaks) + lane)
    return shortest


@helper
def _shortest_list(w: Workspace, depth: int) -> int:
    """Returns the shortest open list of level `depth`, encoded as `_narrow` does."""
    level = w.levels[depth]
    return _narrow(w, level, depth, w.nodes, depth * w.nodes.shape[1], depth, level[DONE_LANES])


@helper
def _longest_size(level: np.ndarray, node: np.ndarray) -> int:
    """Returns the size of the longest open list in a level's node."""
    longest = 0
    for lane in range(level[LANES]):
        size = 0
        for word in range(lane, level[WORDS], level[LANES]):
            size += popcount(node[unsigned(word)])
        longest = max(longest, 0 if (level[DONE_LANES] >> lane) & 1 else size)
    return longest


@inline
def _branch_on(level: np.ndarray, shortest: int) -> None:
    """Prepares a level to try each option of a list, which is encoded as `_narrow` returns it."""
    level[NEXT_WORD], level[BRANCHES], level[TRIED] = shortest & (MAX_LISTS - 1), shortest // MAX_LISTS, 0


@inline
def _open_level(w: Workspace, rule: Rule, depth: int, shortest: int) -> None:
    """Starts the level below a choice, and moves it to a smaller frame if that is worthwhile.

    Args:
        w: The search's buffers.
        rule: Which options clash.
        depth: The new level's index. Its node must be ready.
        shortest: Its shortest list, as `_narrow` returned it.
    """
    above, level = w.levels[unsigned(depth - 1)], w.levels[unsigned(depth)]
    for field in range(DONE_LANES):
        level[field] = above[field]
    level[DONE_LANES] = above[DONE_LANES] | (1 << (above[NEXT_WORD] & (above[LANES] - 1)))
    level[LISTS] = above[LISTS] - 1
    if shortest >= _MIN_BRANCHES_TO_RENUMBER * MAX_LISTS and level[LISTS] > 2 and level[WORDS] > VECTOR:
        # With only the identity copy, each open cell needs exactly one option, so any row can define the lists.
        if len(rule.copies) == 1:
            row, longest = most_constrained_row(w, rule.order, depth)
        else:
            row, longest = SAME_LISTS, _longest_size(level, w.nodes[depth])
        if 2 * words_for(level[LISTS], longest) <= level[WORDS]:
            renumber(w, rule.order, depth, longest, row)
            shortest = _shortest_list(w, depth)
    _branch_on(level, shortest)


@inline
def _choose_next(w: Workspace, rule: Rule, depth: int) -> int:
    """Tries a level's options until one leaves no list empty. Returns what `_narrow` does, or 0 if none is left."""
    level, node = w.levels[unsigned(depth)], w.nodes[unsigned(depth)]
    word = level[NEXT_WORD]
    done = level[DONE_LANES] | (1 << (word & (level[LANES] - 1)))
    while level[TRIED] < level[BRANCHES]:
        while node[unsigned(word)] == 0:
            word += level[LANES]
        bits = node[unsigned(word)]
        number = 64 * word + lowest_bit(bits)
        level[TRIED] += 1
        shortest = _narrow(w, level, depth, w.cache, fitting_options(w, rule, level, number), depth + 1, done)
        node[unsigned(word)] = bits & (bits - 1)
        if shortest >= MAX_LISTS:
            level[NEXT_WORD], level[CHOSEN] = word, w.options[unsigned(64 * level[FIRST] + number)]
            return shortest
    return 0


@inline
def _count_last_two(w: Workspace, rule: Rule, depth: int) -> int:
    """Returns the number of partitions below level `depth`, which has exactly two open lists."""
    level, node, total = w.levels[unsigned(depth)], w.nodes[unsigned(depth)], 0
    lanes, words, lane = level[LANES], level[WORDS], level[NEXT_WORD]
    other = lowest_bit(~(level[DONE_LANES] | (1 << lane)))
    for word in range(lane, words, lanes):
        bits = node[unsigned(word)]
        while bits:
            fitting, other_word = fitting_options(w, rule, level, 64 * word + lowest_bit(bits)), other
            while other_word < words:
                total += popcount(node[unsigned(other_word)] & w.cache.flat[unsigned(fitting + other_word)])
                other_word += lanes
            bits &= bits - 1
    return total


@kernel
def begin(w: Workspace, rule: Rule, options: np.ndarray, sizes: np.ndarray) -> None:
    """Starts a search, which `advance` then runs.

    Args:
        w: Buffers that are large enough for the longest list. They are overwritten.
        rule: Which options clash.
        options: All the lists, concatenated, int64 of shape (sum(sizes),).
        sizes: The size of each list, int64 of shape (lists,), for at most MAX_LISTS lists.
    """
    longest, first = 0, 0
    for size in sizes:
        longest = max(longest, size)
    start_frame(w, rule.order, as_int64(0), as_int64(0), len(sizes), longest)
    for lane in range(len(sizes)):
        for number in range(sizes[lane]):
            put_option(w, rule.order, w.levels[0], lane, number, options[first + number])
        first += sizes[lane]
    open_every_option(w, rule.order, as_int64(0))
    _branch_on(w.levels[0], _shortest_list(w, as_int64(0)))
    w.depth[0] = 0


@kernel
def advance(w: Workspace, rule: Rule, budget: int, out: np.ndarray) -> int:
    """Resumes a search until it ends, uses up its budget or fills `out`. Returns the number of partitions found.

    Args:
        w: The search's state, from `begin`. `w.depth[0]` becomes -1 when the search ends.
        rule: Which options clash.
        budget: Roughly the most words of bitsets that the call may read.
        out: Receives each partition as a row of options, int64 of shape (k, lists). If it has no rows, the partitions
            are only counted, which is faster.
    """
    depth, found, listing = w.depth[0], 0, len(out) > 0
    while depth >= 0 and budget > 0 and not (listing and found == len(out)):
        level = w.levels[unsigned(depth)]
        tried = level[TRIED]
        if level[LISTS] == 2 and not listing:
            found += _count_last_two(w, rule, depth)
            level[TRIED], shortest = level[BRANCHES], 0
        else:
            shortest = _choose_next(w, rule, depth)
        budget -= (level[TRIED] - tried) * level[WORDS] + VECTOR
        if shortest == 0:
            depth -= 1
        elif shortest < DONE:
            depth += 1
            _open_level(w, rule, depth, shortest)
        else:
            for above in range(depth + 1 if listing else 0):
                out[found, above] = w.levels[above, CHOSEN]
            found += 1
    w.depth[0] = depth
    return found
