"""Lists the options of each symbol, for a search from one start."""

import numpy as np

from ..compiler.bits import lowest_bit, unsigned
from ..compiler.jit import helper, kernel
from ..errors import InputError
from ..partitions.options import COLUMN_BITS, COLUMNS, Lists, Rule, cell_of, column_of, rule_of
from ..squares.board import EMPTY
from .table import Kind, broken_diagonals, mirror

MAX_OPTIONS = 8_000_000  # a search among so many needs about a gigabyte
_ON_THE_ANTI_DIAGONAL = 1 << (3 * COLUMNS)


@helper
def _is_valid_option(rule: Rule, option: int, given: np.ndarray, given_sizes: np.ndarray) -> bool:
    """Returns whether an option is consistent with its own images and with the given cells.

    It must meet each of its crossings in exactly one cell. Each of its copies must equal it or be disjoint from it, and
    must hold either no given cell or all the cells of one given symbol.

    Args:
        rule: The kind's rule.
        option: The packed option.
        given: The flat partial square that the seeds must complete after renaming, of shape (n * n,).
        given_sizes: The number of cells that each symbol has in `given`, of shape (n,).
    """
    n = rule.order
    for crossing in range(len(rule.crossings)):
        shared = 0
        for row in range(n):
            cell = cell_of(option, row, rule.crossings[crossing])
            shared += column_of(option, cell // n) == cell % n
        if shared != 1:
            return False
    for copy in range(1, len(rule.copies)):
        shared, symbol, held = 0, EMPTY, 0
        for row in range(n):
            cell = cell_of(option, row, rule.copies[copy])
            shared += column_of(option, cell // n) == cell % n
            if given[cell] != EMPTY:
                if held and given[cell] != symbol:
                    return False
                symbol, held = given[cell], held + 1
        if 0 < shared < n or (held and held != given_sizes[symbol]):
            return False
    return True


@kernel
def _list_options(
    rule: Rule,
    allowed: np.ndarray,
    lines: np.ndarray,
    given: np.ndarray,
    given_sizes: np.ndarray,
    stack: np.ndarray,
    out: np.ndarray,
) -> int:
    """Lists the valid options within the allowed cells until `out` is full, and returns how many it wrote.

    Args:
        rule: The kind's rule.
        allowed: A bit mask of the allowed columns of each row, of shape (n,).
        lines: For each cell, a bit mask of the lines through it that an option may meet only once, of shape (n, n). The
            lowest bits are the columns.
        given: The flat partial square that the seeds must complete after renaming, of shape (n * n,).
        given_sizes: The number of cells that each symbol has in `given`, of shape (n,).
        stack: Scratch space, int64 of shape (2, n).
        out: Receives the packed options, int64 of shape (k,).
    """
    untried, used, option, row, size = stack[0], stack[1], 0, 0, 0
    untried[0], used[0] = allowed[0], 0
    while row >= 0 and size < len(out):
        if untried[unsigned(row)] == 0:
            row -= 1
            continue
        column = lowest_bit(untried[unsigned(row)])
        untried[unsigned(row)] ^= 1 << column
        if used[unsigned(row)] & lines[unsigned(row), unsigned(column)]:
            continue
        option = (option & ((1 << (COLUMN_BITS * row)) - 1)) | (column << (COLUMN_BITS * row))
        now_used = used[unsigned(row)] | lines[unsigned(row), unsigned(column)]
        if row + 1 < rule.order:
            row += 1
            untried[unsigned(row)], used[unsigned(row)] = allowed[unsigned(row)] & ~now_used, now_used
        elif (now_used & _ON_THE_ANTI_DIAGONAL) and _is_valid_option(rule, option, given, given_sizes):
            out[unsigned(size)] = option
            size += 1
    return size


def _line_masks(kind: Kind, order: int) -> np.ndarray:
    """Returns the `lines` argument of `_list_options`: columns, the anti-diagonal, and perhaps broken diagonals."""
    numbers = [np.indices((order, order))[1], *(broken_diagonals(order) if kind.toroidal else [])]
    lines = sum(1 << (number + COLUMNS * direction) for direction, number in enumerate(numbers))
    return np.asarray(lines + _ON_THE_ANTI_DIAGONAL * mirror(np.eye(order, dtype=np.int64)))


def _cells_for(square: np.ndarray, symbol: int) -> np.ndarray:
    """Returns a mask of the cells that are open to one symbol's option. For EMPTY, those are all the empty cells."""
    own = (square == symbol) & (square != EMPTY)
    return np.asarray(own | ((square == EMPTY) & ~own.any(axis=0) & ~own.any(axis=1)[:, None]))


def kind_rule(kind: Kind, order: int) -> Rule:
    """Returns the rule by which a kind's options clash."""
    cells = np.arange(order * order).reshape(order, order)
    return rule_of(order, *([reflect(cells) for reflect in group] for group in (kind.renamings, kind.orthogonal_to)))


def option_lists(kind: Kind, start: np.ndarray, given: np.ndarray) -> Lists:
    """Returns a sorted list of options for each symbol of a normalized start.

    A symbol that an earlier one's copies place needs no list. The seeds are those that complete the start, and
    that can be renamed to complete `given`. So `given` only says which cells have the same symbol, and which do not.
    """
    order = len(start)
    rule, lines, flat = kind_rule(kind, order), _line_masks(kind, order), given.ravel()
    given_sizes, stack = np.bincount(flat[flat != EMPTY], minlength=order), np.empty((2, order), np.int64)
    masks = [_cells_for(given, symbol) for symbol in set(np.where(given_sizes, range(order), EMPTY))]
    out, size, lists, placed = np.empty(MAX_OPTIONS, np.int64), 0, [], set[int]()
    for symbol in range(order):
        if symbol not in placed:
            placed.update(reflect(start)[symbol, symbol] for reflect in kind.renamings)
            list_start = size
            for mask in masks:
                if mask[symbol, symbol]:
                    allowed = (mask & _cells_for(start, symbol)) @ (1 << np.arange(order))
                    size += _list_options(rule, allowed, lines, flat, given_sizes, stack, out[size:])
            if size == MAX_OPTIONS:
                raise InputError(
                    f"at order {order} this search has over {MAX_OPTIONS:,} transversals to choose from: "
                    "fill more cells of `given`, or search all the seeds of the kind, with symmetry"
                )
            lists.append(np.sort(out[list_start:size]))
    return lists
