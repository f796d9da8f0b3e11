"""Options, the rule by which they clash, and plain lists of them.

An option is a transversal in one word, with four bits for the column that it takes in each row.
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
    """Each map takes row * COLUMNS + column to a cell of the flat square."""

    order: int
    copies: np.ndarray  # the maps under which an option takes cells, the identity first; no other may take those
    crossings: np.ndarray  # the maps whose image of an option every other must meet in exactly one cell


def rule_of(order: int, images: Sequence[np.ndarray] = (), crossings: Sequence[np.ndarray] = ()) -> Rule:
    """Takes each map as a square of the flat cells that its cells go to."""
    squares = np.array([np.arange(order * order).reshape(order, order), *images, *crossings])
    maps = np.pad(squares, ((0, 0), (0, 0), (0, COLUMNS - order))).reshape(len(squares), -1).astype(np.uint8)
    return Rule(order, maps[: 1 + len(images)], maps[1 + len(images) :])


@inline
def column_of(option: int, row: int) -> int:
    return (option >> (COLUMN_BITS * row)) & (COLUMNS - 1)


@inline
def cell_of(option: int, row: int, cell_map: np.ndarray) -> int:
    """Returns the flat cell to which a map takes an option's cell of one row."""
    return int(cell_map[unsigned(row * COLUMNS + column_of(option, row))])


def columns_of(options: np.ndarray, order: int) -> np.ndarray:
    """Unpacks options, which gain a last axis of rows."""
    return np.asarray((options[..., None] >> (COLUMN_BITS * np.arange(order))) & (COLUMNS - 1))


def moved_options(options: np.ndarray, cell_map: np.ndarray) -> np.ndarray:
    """Takes options through a map, which is a square of the flat cells that its cells go to."""
    order = len(cell_map)
    rows, columns = np.divmod(cell_map[np.arange(order), columns_of(options, order)].astype(np.int64), order)
    return np.asarray((columns << (COLUMN_BITS * rows)).sum(axis=-1))


def least_of_orbits(options: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the least option of each orbit under a group of maps, and the size of that orbit."""
    fixing = np.zeros(len(options), np.int64)
    for cell_map in group:
        images = moved_options(options, cell_map)
        may_be_least = images >= options
        options, fixing = options[may_be_least], (fixing + (images == options))[may_be_least]
    return options, len(group) // fixing


@kernel
def _keep_fitting(rule: Rule, chosen: int, options: np.ndarray, marks: np.ndarray, out: np.ndarray) -> int:
    """Marks cells with one digit for each crossing and one for the taken cells, so that one sum judges an option."""
    n, wanted, kept = rule.order, 0, 0
    marks[:] = 0
    for k in range(len(rule.crossings)):
        wanted += COLUMNS**k
        for row in range(n):
            marks[cell_of(chosen, row, rule.crossings[k])] += COLUMNS**k
    for copy in range(len(rule.copies)):
        for row in range(n):
            marks[cell_of(chosen, row, rule.copies[copy])] += COLUMNS ** len(rule.crossings)
    for option in options:
        total = 0
        for row in range(n):
            total += marks[unsigned(row * n + column_of(option, row))]
        out[unsigned(kept)] = option
        kept += total == wanted
    return kept


def after_choosing(rule: Rule, lists: Lists, place: int, chosen: int) -> Lists:
    """Returns the lists other than the one at `place`, with only the options that fit the chosen one."""
    marks, kept = np.empty(rule.order**2, np.int64), []
    for options in lists[:place] + lists[place + 1 :]:
        out = np.empty_like(options)
        kept.append(out[: _keep_fitting(rule, chosen, options, marks, out)])
    return kept


def shortest_of(lists: Lists) -> int:
    return int(np.argmin([len(options) for options in lists]))


def _list_to_deal(lists: Lists, shares: int) -> int:
    """Picks the shortest list that has an option for every share, or else the longest."""
    sizes = [len(options) for options in lists]
    return sizes.index(min((size for size in sizes if size >= shares), default=max(sizes)))


def dealt(rule: Rule, lists: Lists, share: int, shares: int) -> Lists:
    """Deals one list out like cards, and returns the search that is left to one share. Stored runs rest on this."""
    place = _list_to_deal(lists, shares)
    hand = lists[place][share::shares].copy()
    others = after_choosing(rule, lists, place, hand[0]) if len(hand) == 1 else lists[:place] + lists[place + 1 :]
    return [*others[:place], hand, *others[place:]]


def as_seeds(rule: Rule, partitions: np.ndarray) -> np.ndarray:
    """Spells out partitions, each a row of options. A transversal's symbol is the row of its main-diagonal cell."""
    return _spelled(rule, partitions, np.eye(rule.order, dtype=bool))


def as_latin_squares(rule: Rule, partitions: np.ndarray) -> np.ndarray:
    """Spells out partitions whose diagonals are free. A transversal's symbol is its column in the first row."""
    return _spelled(rule, partitions, np.indices((rule.order, rule.order))[0] == 0)


@kernel
def _spell(rule: Rule, partitions: np.ndarray, names: np.ndarray, out: np.ndarray) -> None:
    for k in range(len(partitions)):
        for option in partitions[k]:
            for copy in range(len(rule.copies)):
                symbol = 0
                for row in range(rule.order):
                    symbol += names[cell_of(option, row, rule.copies[copy])]
                for row in range(rule.order):
                    out[k, cell_of(option, row, rule.copies[copy])] = symbol


def _spelled(rule: Rule, partitions: np.ndarray, naming_line: np.ndarray) -> np.ndarray:
    names, out = np.zeros(rule.order**2, np.int64), np.empty((len(partitions), rule.order**2), np.int8)
    names[naming_line.ravel()] = np.arange(rule.order)
    _spell(rule, np.ascontiguousarray(partitions), names, out)
    return out.reshape(-1, rule.order, rule.order)
