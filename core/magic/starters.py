"""Stored orthogonal pairs of seeds, for the orders up to 26 that have 2 or 3 as a factor exactly once.

A **starter** of order n = m + h is a list of tuples (row, column, A, B) modulo m. In each of the four positions, h
tuples have a blank. **Developing** it, by adding every number modulo m to every tuple, fills the board except for a
subsquare of order h, the **hole**. See docs/magic.md.

`starters.json` has the starters that `starter_search` finds, and whole pairs for orders 10 and 12, which are too small
for a hole.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..squares.notation import from_string

BLANK = -1
_FILE = Path(__file__).with_name("starters.json")


@cache
def _stored() -> dict[int, dict[str, Any]]:
    return {int(order): entry for order, entry in json.loads(_FILE.read_text()).items()}


def stored_orders() -> list[int]:
    """Returns the orders that have a stored starter or pair."""
    return list(_stored())


def hole_order(order: int) -> int:
    """Returns the order of the hole: 1 for an odd order and 4 for an even one, since the modulus must be even."""
    return 1 if order % 2 else 4


def developed(starter: np.ndarray, hole_pair: np.ndarray) -> np.ndarray:
    """Returns the pair that a starter develops into. `hole_pair` is a pair of the hole's order."""
    hole = hole_pair.shape[1]
    modulus = len(starter) - 2 * hole
    blanks = starter == BLANK
    names = modulus + np.cumsum(blanks, axis=0) - 1
    tuples = np.where(blanks, names, (starter + np.arange(modulus)[:, None, None]) % modulus).reshape(-1, 4)
    pair = np.empty((2, modulus + hole, modulus + hole), np.int64)
    pair[:, tuples[:, 0], tuples[:, 1]] = tuples[:, 2:].T
    pair[:, modulus:, modulus:] = modulus + hole_pair
    # This puts the tuple whose column − row is m/2 on the anti-diagonal, and the hole in the centre.
    lines = [*range(modulus // 2), *range(modulus, modulus + hole), *reversed(range(modulus // 2, modulus))]
    return pair[:, lines][:, :, lines]


def stored_pair(order: int, hole_pair: np.ndarray) -> np.ndarray:
    """Returns the stored pair of an order. `hole_pair` fills the hole if that order is stored as a starter."""
    entry = _stored()[order]
    if "pair" in entry:
        return np.array([from_string(text) for text in entry["pair"]])
    return developed(np.array(entry["starter"]), hole_pair)
