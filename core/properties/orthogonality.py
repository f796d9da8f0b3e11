"""Tests squares for orthogonality in bulk: a seed against its own main class, and some seeds against each other."""

from collections.abc import Generator

import numpy as np

from ..compiler.bits import unsigned
from ..compiler.jit import inline, kernel
from ..squares.symmetry import moves

_TESTS_PER_CALL = 10_000_000


@inline
def _are_orthogonal(first: np.ndarray, second: np.ndarray, cells: np.ndarray, seen: np.ndarray, stamp: int) -> bool:
    """Returns whether two squares show no pair of symbols twice.

    Args:
        first: A flat square, int8 of shape (n * n,).
        second: Another, which is read through `cells`.
        cells: For each cell of `first`, the cell of `second` that lies on it.
        seen: For each pair of symbols, the stamp of the last test that saw it. It is int64 of shape (256,).
        stamp: A number that `seen` does not hold, which saves clearing it.
    """
    for cell in range(len(first)):
        pair = unsigned(16 * first[cell] + second[unsigned(cells[cell])])
        if seen[pair] == stamp:
            return False
        seen[pair] = stamp
    return True


@kernel
def _test_images(seeds: np.ndarray, every_move: np.ndarray, seen: np.ndarray, out: np.ndarray) -> None:
    """Finds out which seeds are orthogonal to one of their images.

    Args:
        seeds: Flat seeds, int8 of shape (k, n * n).
        every_move: `moves(n)`.
        seen: Scratch space, int64 of shape (256,).
        out: Receives the answers, bool of shape (k,).
    """
    seen[:], stamp = 0, 0
    for i in range(len(seeds)):
        seed, out[i] = seeds[i], False
        for move in range(len(every_move)):
            stamp += 1
            if _are_orthogonal(seed, seed, every_move[move], seen, stamp):
                out[i] = True
                break


def are_extended_self_orthogonal(seeds: np.ndarray) -> Generator[None, None, np.ndarray]:
    """Returns whether each seed has a mate in its own main class (ESODLS). It tests the images, and lists no mates."""
    count, order, _ = seeds.shape
    flat, every_move = np.ascontiguousarray(seeds).reshape(count, order * order), moves(order)
    seen, out, size = np.empty(256, np.int64), np.empty(count, bool), _TESTS_PER_CALL // len(every_move)
    for first in range(0, count, size):
        _test_images(flat[first : first + size], every_move, seen, out[first : first + size])
        yield
    return out


@kernel
def _find_pairs(
    seeds: np.ndarray, first: int, zeros: np.ndarray, ends: np.ndarray, seen: np.ndarray, out: np.ndarray
) -> tuple[int, int]:
    """Lists the orthogonal pairs (i, j) with first <= i < j, for as many i as fit one call.

    The cells of one symbol in j must be a transversal of i. So one test rules out a group of consecutive seeds that
    have symbol 0 in the same cells. Returns the next i, and the number of pairs.

    Args:
        seeds: Flat seeds, int8 of shape (k, n * n).
        first: The first i.
        zeros: The cells of each seed's symbol 0, of shape (k, n).
        ends: For each seed, the index after its group.
        seen: Scratch space, int64 of shape (256,).
        out: Receives the pairs, int64 of shape (at least k, 2).
    """
    seen[:], tests, found = 0, 0, 0
    for i in range(first, len(seeds)):
        if tests > _TESTS_PER_CALL or found + len(seeds) > len(out):
            return i, found
        seed, start = seeds[i], i + 1
        while start < len(seeds):
            symbols, tests = 0, tests + 1
            for cell in zeros[start]:
                symbols |= 1 << seed[unsigned(cell)]
            if symbols == (1 << zeros.shape[1]) - 1:
                for j in range(start, ends[start]):
                    other, tests, cell = seeds[j], tests + 1, 0
                    while cell < len(seed) and seen[unsigned(16 * seed[cell] + other[cell])] != tests:
                        seen[unsigned(16 * seed[cell] + other[cell])] = tests
                        cell += 1
                    out[found, 0], out[found, 1] = i, j
                    found += cell == len(seed)
            start = ends[start]
    return len(seeds), found


def largest_orthogonal_set(seeds: np.ndarray) -> Generator[None, None, np.ndarray]:
    """Returns a largest set of mutually orthogonal seeds (MODLS) among these distinct int8 ones.

    The choice does not depend on their order. Runs of `graph` store it, so never change it.
    """
    count, order, _ = seeds.shape
    if count < 2:
        return seeds
    flat = seeds.reshape(count, -1)
    zeros = (flat == 0).nonzero()[1].astype(np.uint8).reshape(count, order)
    by_group = np.concatenate([zeros, flat.view(np.uint8)], axis=1).view(f"S{order + order**2}").ravel().argsort()
    flat, zeros = flat[by_group], zeros[by_group]
    keys = zeros.view(f"S{order}").ravel()
    ends = keys.searchsorted(keys, side="right")
    seen, out, pairs, first = np.empty(256, np.int64), np.empty((4 * count, 2), np.int64), [], 0
    while first < count:
        first, found = _find_pairs(flat, first, zeros, ends, seen, out)
        pairs += out[:found].tolist()
        yield
    best = [0]
    if pairs:
        import networkx as nx  # slow to import, and most seeds have no orthogonal mates

        for clique in nx.find_cliques(nx.Graph(pairs)):
            best = min(best, sorted(clique), key=lambda members: (-len(members), members))
            yield
    return seeds[by_group[best]]
