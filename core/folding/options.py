"""Lists the options of a trace as top parts and bottom parts, without ever listing whole transversals.

Parts that cover the same folded cells and lines are merged, and their number is a **weight**. Any top part goes with
any bottom part of the same boundary.
"""

from typing import NamedTuple

import numpy as np

from .board import Anchor, Board, Trace
from .profiles import BOTTOM, TOP, Side

_MIN_MERGED = 1000  # fewer partial covers than this cost less to carry along than to sort


class Parts(NamedTuple):
    """The parts on one side, sorted by boundary."""

    boundaries: np.ndarray
    cells: np.ndarray
    weights: np.ndarray


class Options(NamedTuple):
    """The options of one trace. The boundaries are numbered by ascending profile, which is that of their top parts."""

    profiles: np.ndarray
    sides: tuple[Parts, Parts]
    factor: int  # every weight has been divided by this

    def only(self, kept: np.ndarray) -> "Options":
        """Returns the options of some boundaries, which are ascending."""
        top, bottom = (_with_boundaries_of(parts, kept) for parts in self.sides)
        top, bottom = (parts._replace(boundaries=kept.searchsorted(parts.boundaries)) for parts in (top, bottom))
        return Options(self.profiles[kept], (top, bottom), self.factor)


def _run_starts(keys: np.ndarray) -> np.ndarray:
    """Returns where each run of equal keys starts."""
    return np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)])


def _merged(keys: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the distinct keys, ascending, and the total weight of each."""
    by_key = keys.argsort()
    starts = _run_starts(keys[by_key])
    return keys[by_key[starts]], np.add.reduceat(weights[by_key], starts)


def _covers(board: Board, anchor: Anchor, side: Side, first_tag: int) -> Parts:
    """Returns the ways to extend an anchor on one side. In place of a boundary, each has the lines that it uses there.

    A partial cover is one word, with its cells below its lines. The side's own lines must all be used.
    """
    width, bit_of = len(side.cells), np.zeros(len(board.plain), np.int64)
    bit_of[side.cells] = 1 << np.arange(width)
    bits = bit_of[anchor.orbits.cells]
    orbits = (anchor.orbits.lines << width | bits)[(bits != 0) & (anchor.orbits.lines & anchor.lines == 0)]
    is_own = side.own_lines[board.folded_line_of]
    covers, weights = np.zeros(1, np.int64), np.ones(1, np.int64)
    for line in np.lexsort([board.folded_line_of, ~is_own]).tolist():
        if anchor.lines >> line & 1 or not (is_own[line] or len(orbits)):
            continue
        bit = 1 << line + width
        through, orbits = orbits[orbits & bit != 0], orbits[orbits & bit == 0]
        old, new = np.nonzero(covers[:, None] & through == 0)
        unchanged = covers & bit != 0 if is_own[line] else slice(None)
        covers = np.concatenate([covers[unchanged], covers[old] | through[new]])
        weights = np.concatenate([weights[unchanged], weights[old]])
        if len(covers) > _MIN_MERGED:
            covers, weights = _merged(covers, weights)
    covers, weights = _merged(covers, weights)
    return Parts(first_tag + (covers >> width), covers & (1 << width) - 1, weights)


def list_options(board: Board, trace: Trace, top: Side, bottom: Side) -> Options | None:
    """Returns the options of a trace, or None if it has none."""
    found: tuple[list[Parts], list[Parts]] = ([], [])
    for number, anchor in enumerate(board.anchors[trace]):
        tag = number << 2 * board.order  # keeps the parts of different anchors apart
        tops = _covers(board, anchor, top, tag)
        found[TOP].append(tops._replace(boundaries=tops.boundaries ^ anchor.lines ^ (1 << 2 * board.order) - 1))
        found[BOTTOM].append(_covers(board, anchor, bottom, tag))
    tops, bottoms = (Parts(*map(np.concatenate, zip(*parts, strict=True))) for parts in found)
    tops = _with_boundaries_of(tops, bottoms.boundaries)
    if len(tops.boundaries) == 0:
        return None
    return _by_boundary(tops, _with_boundaries_of(bottoms, np.sort(tops.boundaries)), top)


def _with_boundaries_of(parts: Parts, boundaries: np.ndarray) -> Parts:
    """Returns the parts whose boundary is one of some ascending ones."""
    kept = np.append(boundaries, -1)[boundaries.searchsorted(parts.boundaries)] == parts.boundaries
    return Parts(parts.boundaries[kept], parts.cells[kept], parts.weights[kept])


def _by_boundary(tops: Parts, bottoms: Parts, top: Side) -> Options:
    """Merges the sets of free lines whose bottom parts are equal up to a common factor, into one boundary each."""
    starts = _run_starts(bottoms.boundaries)
    sizes, factors = np.diff(starts, append=len(bottoms.boundaries)), np.gcd.reduceat(bottoms.weights, starts)
    weights = bottoms.weights // np.repeat(factors, sizes)
    text, firsts = np.column_stack([bottoms.cells, weights]).tobytes(), dict[bytes, int]()
    lists = (text[16 * at : 16 * (at + size)] for at, size in zip(starts.tolist(), sizes.tolist(), strict=True))
    same_as = np.array([firsts.setdefault(parts, number) for number, parts in enumerate(lists)])

    list_of_top = bottoms.boundaries[starts].searchsorted(tops.boundaries)
    profiles = np.empty(len(starts), np.int64)
    profiles[list_of_top] = top.profile_of(tops.cells)
    kept = np.array(list(firsts.values()))
    kept = kept[profiles[kept].argsort(kind="stable")]
    boundary_of = np.empty(len(starts), np.int64)
    boundary_of[kept] = np.arange(len(kept))

    width = len(top.cells)
    keys, top_weights = _merged(
        boundary_of[same_as[list_of_top]] << width | tops.cells, tops.weights * factors[list_of_top]
    )
    factor, sizes = int(np.gcd.reduce(top_weights)), sizes[kept]
    rows = (starts[kept] + sizes - sizes.cumsum()).repeat(sizes) + np.arange(sizes.sum())
    top_parts = Parts(keys >> width, keys & (1 << width) - 1, top_weights // factor)
    bottom_parts = Parts(np.arange(len(kept)).repeat(sizes), bottoms.cells[rows], weights[rows])
    return Options(profiles[kept], (top_parts, bottom_parts), factor)
