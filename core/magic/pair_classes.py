"""All the pairs of a main class. A move that is applied to both seeds of an orthogonal pair gives another."""

from collections.abc import Iterator

import numpy as np

from ..kinds.table import KINDS
from ..squares.symmetry import images, moves, normalize

_ROWS_AT_ONCE = 50_000


def class_of(seed: np.ndarray, kind: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Returns the normalized seeds of a seed's main class, sorted and perhaps only of one kind, and a move to each."""
    every = images(seed)
    _, chosen = np.unique(every.reshape(len(every), -1).view(f"V{seed.size}").ravel(), return_index=True)
    if kind:
        chosen = chosen[KINDS[kind].holds(every[chosen])]
    return every[chosen], moves(len(seed))[chosen]


def moved_pairs(
    firsts: np.ndarray, to_firsts: np.ndarray, mates: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Takes what `class_of` gives for a seed, and some mates of that seed. Yields the class's pairs in batches."""
    count, order, _ = mates.shape
    size = max(_ROWS_AT_ONCE // max(count, 1), 1)
    for start in range(0, len(firsts), size):
        seconds = mates.reshape(count, order * order)[:, to_firsts[start : start + size]].swapaxes(0, 1)
        yield firsts[start : start + size].repeat(count, axis=0), normalize(seconds.reshape(-1, order, order))
