"""The kernel of the search: a walk among Latin squares that computes the key of each."""

from typing import NamedTuple

import numpy as np

from ..chain.moves import fill_cube
from ..compiler.bits import as_int64, lowest_bit, unsigned
from ..compiler.jit import helper, inline, kernel
from ..properties.intercalates import count_intercalates, new_row_tables
from ..properties.transversals import TransversalBuffers, find_transversals, new_transversal_buffers
from ..stats import random_below
from .orbits import ALL_KEPT, Orbits, complete, new_orbits
from .trades import MAX_MOVES, Trade, draw_excursion, draw_switch, make_trade, new_trade, twist_blocks

SHORT_TRADES, ANY_SWITCHES, REDRAWS, TWISTS = range(4)
RARE_KEYS = -1
MAX_KEY = (1 << 23) - 1  # larger keys share its count of visits
_TRADE_TRIES, _TRIES_PER_SIZE = 512, 64
_REDRAW_TRIES, _REDRAW_BACKTRACKS = 12, 30


class Route(NamedTuple):
    """How a walk goes.

    Attributes:
        step: The kind of its steps: SHORT_TRADES, ANY_SWITCHES, REDRAWS of some orbits, or TWISTS of blocks.
        block: The order of the blocks, for TWISTS.
        target: The key that it moves towards. With RARE_KEYS it moves towards those that have had few visits.
        slack: It accepts any key that is at most this much further from the target than its best.
        patience: It ends after so many steps without progress.
    """

    step: int
    block: int
    target: int
    slack: int
    patience: int


class Walker(NamedTuple):
    """The buffers for walks of one order.

    Attributes:
        by_intercalates: Whether a key is the number of intercalates, or else of transversals.
        visits: For each key, the number of squares that had it.
        squares, keys: The **trace** of the last walk: each square that it evaluated, and its key.
        earlier_visits: For each of those, the visits to its key before it.
    """

    by_intercalates: bool
    visits: np.ndarray
    squares: np.ndarray
    keys: np.ndarray
    earlier_visits: np.ndarray
    trade: Trade
    orbits: Orbits
    row_tables: np.ndarray
    transversals: TransversalBuffers


def new_walker(order: int, by_intercalates: bool, max_steps: int) -> Walker:
    return Walker(
        by_intercalates=by_intercalates,
        visits=np.zeros(MAX_KEY + 1, np.int64),  # only the pages of the keys that occur are ever touched
        squares=np.empty((max_steps, order, order), np.int8),
        keys=np.empty(max_steps, np.int64),
        earlier_visits=np.empty(max_steps, np.int64),
        trade=new_trade(order),
        orbits=new_orbits(order),
        row_tables=new_row_tables(order),
        transversals=new_transversal_buffers(2 if by_intercalates else order, diagonal=False),
    )


@inline
def _copy(source: np.ndarray, out: np.ndarray) -> None:
    for cell in range(source.size):
        out.flat[cell] = source.flat[cell]


@helper
def _evaluate(w: Walker, index: int) -> int:
    """Computes the key of one square of the trace, and counts the visit. Returns the key."""
    if w.by_intercalates:
        key = count_intercalates(w.row_tables, w.squares[index])
    else:
        key = min(find_transversals(w.transversals, w.squares[index], w.keys[:0]), MAX_KEY)
    w.keys[index], w.earlier_visits[index] = key, w.visits[unsigned(key)]
    w.visits[unsigned(key)] += 1
    return key


@inline
def _trade(w: Walker, square: np.ndarray, group: np.ndarray, step: int, stream: np.ndarray, out: np.ndarray) -> bool:
    """Makes a trade in `out`, a copy of the square. A short one gets longer while none is found."""
    moves = 1 + lowest_bit(random_below(stream, 256) | 256)
    by_switch = step == ANY_SWITCHES or random_below(stream, 2) == 0
    for attempt in range(_TRADE_TRIES):
        limit = min(moves + attempt // _TRIES_PER_SIZE, MAX_MOVES)
        if by_switch or (limit == 1 and attempt < _TRADE_TRIES // 2):
            size = draw_switch(w.trade, stream, len(square) if step == ANY_SWITCHES else limit + 1)
        else:
            size = draw_excursion(w.trade, square, stream, limit)
        if size:
            if make_trade(w.trade, size, group, out):
                return True
            _copy(square, out)
        by_switch &= attempt < _TRADE_TRIES // 2
    return False


@inline
def _step(w: Walker, square: np.ndarray, group: np.ndarray, route: Route, stream: np.ndarray, out: np.ndarray) -> bool:
    """Writes a neighbour of a square to `out`, and returns whether it found one."""
    if route.step == REDRAWS:
        kept = ALL_KEPT - random_below(stream, ALL_KEPT // 2)
        for _ in range(_REDRAW_TRIES):
            kept -= kept // 4
            if complete(w.orbits, group, square, kept, stream, as_int64(_REDRAW_BACKTRACKS), out):
                return True
        return False
    _copy(square, out)
    if route.step == TWISTS:
        twist_blocks(square, route.block, stream, out)
        return True
    return _trade(w, square, group, route.step, stream, out)


@kernel
def walk(w: Walker, group: np.ndarray, route: Route, stream: np.ndarray, max_steps: int) -> tuple[int, int]:
    """Walks on from the first square of the trace. Returns the trace's length, and the index of its best square.

    Args:
        w: The buffers. For REDRAWS, its `orbits` must be set to the group.
        group: The symmetries to keep, uint8 of shape (k, 256).
        route: How to walk.
        stream: The random generator's state. It is advanced.
        max_steps: The most squares to evaluate, the first included.
    """
    here = best = idle = as_int64(0)
    key, size = _evaluate(w, here), as_int64(1)
    fill_cube(w.trade.cube, w.squares[here])
    while (
        size < max_steps and idle < route.patience and _step(w, w.squares[here], group, route, stream, w.squares[size])
    ):
        next_key = _evaluate(w, size)
        if route.target == RARE_KEYS:
            is_best = w.earlier_visits[size] == 0 or w.earlier_visits[size] < w.visits[w.keys[best]] // 2
            is_taken = random_below(stream, w.visits[next_key]) < w.visits[key] and random_below(stream, 2) == 0
        else:
            distance, least = abs(next_key - route.target), abs(w.keys[best] - route.target)
            is_best, is_taken = distance < least, distance <= least + route.slack
        if is_best:
            best, idle = size, 0
        if is_taken:
            here, key = size, next_key
            if route.step <= ANY_SWITCHES:
                fill_cube(w.trade.cube, w.squares[here])
        size, idle = size + 1, idle + (w.earlier_visits[size] > 0)
    return size, best
