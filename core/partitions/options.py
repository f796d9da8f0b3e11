"""Options, the rule by which they clash, and lists of them as ordinary arrays.

An option is packed into one word, with four bits for its column in each row. A **flat cell** is the index row * n +
column. A **map** is a permutation of the cells, such as a reflection.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import inline, kernel

COLUMN_BITS = 4
COLUMNS = 1 << COLUMN_BITS

Lists = list[np.ndarray]


class Rule(NamedTuple):
    """Says which options clash. Each map is a uint8 lookup table from row * COLUMNS + column to a flat cell.

    Attributes:
        order: The order n.
        copies: Maps of shape (k, n * COLUMNS), the identity first. An option occupies its image under each of them,
            and no other option may use those cells.
        crossings: Maps of shape (k, n * COLUMNS). Every other option must meet an option's image under each of them
            in exactly one cell.
    """

    order: int
    copies: np.ndarray
    crossings: np.ndarray


def rule_of(order: int, images: Sequence[np.ndarray] = (), crossings: Sequence[np.ndarray] = ()) -> Rule:
    """Returns the rule with these copies and crossings. Each map is an (n, n) array of the flat cells it leads to."""
    squares = np.array([np.arange(order * order).reshape(order, order), *images, *crossings])
    maps = np.pad(squares, ((0, 0), (0, 0), (0, COLUMNS - order))).reshape(len(squares), -1).astype(np.uint8)
    return Rule(order, maps[: 1 + len(images)], maps[1 + len(images) :])


@inline
def column_of(option: int, row: int) -> int:
    """Returns the column of an option's cell in one row."""
    return (option >> (COLUMN_BITS * row)) & (COLUMNS - 1)


@inline
def cell_of(option: int, row: int, cell_map: np.ndarray) -> int:
    """Returns the flat cell to which one of a rule's maps sends an option's cell in one row."""
    return int(cell_map[unsigned(row * COLUMNS + column_of(option, row))])


def columns_of(options: np.ndarray, order: int) -> np.ndarray:
    """Unpacks an array of options. The result has a new last axis, with the column for each row."""
    return np.asarray((options[..., None] >> (COLUMN_BITS * np.arange(order))) & (COLUMNS - 1))


def moved_options(options: np.ndarray, cell_map: np.ndarray) -> np.ndarray:
    """Returns the images of options under a map, which is an (n, n) array of the flat cells it leads to."""
    order = len(cell_map)
    rows, columns = np.divmod(cell_map[np.arange(order), columns_of(options, order)].astype(np.int64), order)
    return np.asarray((columns << (COLUMN_BITS * rows)).sum(axis=-1))


def least_of_orbits(options: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the least option of each orbit under a group of maps, and the size of that orbit."""
    stabilizer_sizes = np.zeros(len(options), np.int64)
    for cell_map in group:
        images = moved_options(options, cell_map)
        may_be_least = images >= options
        options, stabilizer_sizes = options[may_be_least], (stabilizer_sizes + (images == options))[may_be_least]
    return options, len(group) // stabilizer_sizes


@kernel
def _keep_fitting(rule: Rule, chosen: int, options: np.ndarray, scores: np.ndarray, out: np.ndarray) -> int:
    """Copies the options that fit a chosen one to `out`, and returns how many there are.

    A cell's score has a base-16 digit for each crossing and one for the occupied cells, so one sum tests an option.

    Args:
        rule: Which options clash.
        chosen: The chosen option.
        options: The options to filter, int64 of shape (k,).
        scores: Scratch space, int64 of shape (n * n,).
        out: Receives the options that fit, int64 of shape (k,).
    """
    n, expected, kept = rule.order, 0, 0
    scores[:] = 0
    for k in range(len(rule.crossings)):
        expected += COLUMNS**k
        for row in range(n):
            scores[cell_of(chosen, row, rule.crossings[k])] += COLUMNS**k
    for copy in range(len(rule.copies)):
        for row in range(n):
            scores[cell_of(chosen, row, rule.copies[copy])] += COLUMNS ** len(rule.crossings)
    for option in options:
        total = 0
        for row in range(n):
            total += scores[unsigned(row * n + column_of(option, row))]
        out[unsigned(kept)] = option
        kept += total == expected
    return kept


def after_choosing(rule: Rule, lists: Lists, index: int, chosen: int) -> Lists:
    """Returns the lists other than the one at `index`, with only the options that fit the chosen one."""
    scores, kept = np.empty(rule.order**2, np.int64), []
    for options in lists[:index] + lists[index + 1 :]:
        out = np.empty_like(options)
        kept.append(out[: _keep_fitting(rule, chosen, options, scores, out)])
    return kept


def shortest_of(lists: Lists) -> int:
    """Returns the index of the shortest list."""
    return int(np.argmin([len(options) for options in lists]))


def _list_to_split(lists: Lists, shares: int) -> int:
    """Returns the index of the shortest list that has an option for every share, or else of the longest list."""
    sizes = [len(options) for options in lists]
    return sizes.index(min((size for size in sizes if size >= shares), default=max(sizes)))


def split_round_robin(rule: Rule, lists: Lists, share: int, shares: int) -> Lists:
    """Splits one list round-robin, and returns the lists of one share. This defines stored units: never change it."""
    index = _list_to_split(lists, shares)
    subset = lists[index][share::shares].copy()
    others = after_choosing(rule, lists, index, subset[0]) if len(subset) == 1 else lists[:index] + lists[index + 1 :]
    return [*others[:index], subset, *others[index:]]


@kernel
def _write_squares(rule: Rule, partitions: np.ndarray, names: np.ndarray, out: np.ndarray) -> None:
    """Writes the square of each partition.

    Args:
        rule: The rule, whose copies of each option are written too.
        partitions: The options of each partition, int64 of shape (k, lists).
        names: For each flat cell of the naming line, the symbol of the option that holds it, and 0 for the other cells.
            Its shape is (n * n,).
        out: Receives the squares, int8 of shape (k, n * n).
    """
    for k in range(len(partitions)):
        for option in partitions[k]:
            for copy in range(len(rule.copies)):
                symbol = 0
                for row in range(rule.order):
                    symbol += names[cell_of(option, row, rule.copies[copy])]
                for row in range(rule.order):
                    out[k, cell_of(option, row, rule.copies[copy])] = symbol


def _to_squares(rule: Rule, partitions: np.ndarray, naming_line: np.ndarray) -> np.ndarray:
    """Returns the partitions' squares, with the symbols ascending along the line that a boolean mask marks."""
    names, out = np.zeros(rule.order**2, np.int64), np.empty((len(partitions), rule.order**2), np.int8)
    names[naming_line.ravel()] = np.arange(rule.order)
    _write_squares(rule, np.ascontiguousarray(partitions), names, out)
    return out.reshape(-1, rule.order, rule.order)


def as_seeds(rule: Rule, partitions: np.ndarray) -> np.ndarray:
    """Converts partitions, each a row of options, to seeds. An option's symbol is the row of its main-diagonal cell."""
    return _to_squares(rule, partitions, np.eye(rule.order, dtype=bool))


def as_latin_squares(rule: Rule, partitions: np.ndarray) -> np.ndarray:
    """Converts partitions to Latin squares with any diagonals. An option's symbol is its column in the first row."""
    return _to_squares(rule, partitions, np.indices((rule.order, rule.order))[0] == 0)
