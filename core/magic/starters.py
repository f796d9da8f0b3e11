"""Orthogonal pairs of seeds of the orders to 26 that 2 or 3 divides just once. docs/magic.md explains the method.

A **starter** of order n = m + h is a list of tuples (row, column, A, B) modulo m. In each of the four places, h tuples
have a blank. Adding every number modulo m to every tuple fills the board, but for a hole of order h.
`starters.json` has those that `starter_search.py` finds, and whole pairs for orders 10 and 12, which are too small.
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
    return list(_stored())


def hole_order(order: int) -> int:
    """The modulus must be even, so an odd order has a hole of one cell, and an even one a hole of order 4."""
    return 1 if order % 2 else 4


def developed(starter: np.ndarray, in_the_hole: np.ndarray) -> np.ndarray:
    """Makes the pair of a starter. It takes a pair of the hole's order."""
    hole = in_the_hole.shape[1]
    modulus = len(starter) - 2 * hole
    blanks = starter == BLANK
    names = modulus + np.cumsum(blanks, axis=0) - 1
    tuples = np.where(blanks, names, (starter + np.arange(modulus)[:, None, None]) % modulus).reshape(-1, 4)
    pair = np.empty((2, modulus + hole, modulus + hole), np.int64)
    pair[:, tuples[:, 0], tuples[:, 1]] = tuples[:, 2:].T
    pair[:, modulus:, modulus:] = modulus + in_the_hole
    # This puts the tuple whose column − row is m/2 on the anti-diagonal, and the hole in the centre.
    lines = [*range(modulus // 2), *range(modulus, modulus + hole), *reversed(range(modulus // 2, modulus))]
    return pair[:, lines][:, :, lines]


def stored_pair(order: int, in_the_hole: np.ndarray) -> np.ndarray:
    entry = _stored()[order]
    if "pair" in entry:
        return np.array([from_string(text) for text in entry["pair"]])
    return developed(np.array(entry["starter"]), in_the_hole)
