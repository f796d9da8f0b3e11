"""Looks for the main classes of order 9 that have a mate, of which there are 75,307: python examples/reach.py DIR

It starts from two kinds of seed. Each round hunts among the **neighbours** of the newest classes, and `graph` adds all
that the finds lead to. A neighbour is a Latin mate, or differs by one cycle. The neighbours wait in a backlog, and each
round also hunts among the Latin mates of some of those. When none is left, DIR gets the whole graph.
"""

import sys
import time
from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from magicseeds import enumerate_seeds, graph, hunt, mates

ORDER = 9
MAX_LATIN_MATES = 40  # of one square
CHUNK, BACKLOG_PER_ROUND = 500, 50_000  # in squares
LINES = np.arange(ORDER)
PAIRS = np.array(list(combinations(LINES, 2)))
HAS_LINE = (PAIRS[:, :, None] == LINES).sum(axis=1, dtype=np.uint64)


def conjugates(squares: np.ndarray) -> list[np.ndarray]:
    """Returns the squares as they are, with their columns as rows, and with their symbols as rows."""
    return [squares, squares.swapaxes(1, 2), squares.argsort(axis=1).astype(np.int8)]


def scrambled(values: np.ndarray) -> np.ndarray:
    return (values ^ values >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)


def fingerprints(squares: np.ndarray) -> np.ndarray:
    """Hashes the cycles between each two lines. Squares with the same relatives get one hash, and few others do."""
    total = np.zeros(len(squares), np.uint64)
    for view in conjugates(squares):
        step = np.take_along_axis(view.argsort(axis=2)[:, PAIRS[:, 0]], view[:, PAIRS[:, 1]], axis=2)
        own = np.arange(step.size).reshape(step.shape)
        reached = step = step + own[..., :1]  # as flat indices
        lengths = np.zeros(step.shape[:2], np.uint64)
        for _ in range(3):
            reached = step.take(reached)
            lengths = lengths * np.uint64(10) + (reached == own).sum(axis=2, dtype=np.uint64)
        total += scrambled(scrambled(scrambled(lengths) @ HAS_LINE).sum(axis=1))
    return total


def unseen(squares: np.ndarray, seen: set[int]) -> np.ndarray:
    """Returns one square for each fingerprint that is not in `seen`, and adds those to it."""
    keys = np.concatenate([fingerprints(part) for part in np.array_split(squares, 1 + len(squares) // 200)])
    new = {key: index for index, key in enumerate(keys.tolist()) if key not in seen}
    seen.update(new)
    return squares[list(new.values())]


def switched(squares: np.ndarray) -> Iterator[np.ndarray]:
    """Yields the squares in which two lines have exchanged their symbols along a cycle of up to half the cells."""
    for view in conjugates(squares):
        for upper, lower in PAIRS:
            step = np.take_along_axis(view[:, upper].argsort(axis=1), view[:, lower], axis=1)
            cycle = np.tile(LINES, (len(view), 1))  # it becomes the first column of each column's cycle
            for _ in LINES:
                cycle = np.minimum(cycle, np.take_along_axis(cycle, step, axis=1))
            members = cycle[:, None] == LINES[:, None]
            index, first = np.nonzero(members.any(axis=2) & (members.sum(axis=2) <= ORDER // 2))
            changed, is_moved = view[index], members[index, first]
            changed[:, upper] = np.where(is_moved, view[index, lower], view[index, upper])
            changed[:, lower] = np.where(is_moved, view[index, upper], view[index, lower])
            yield changed


def orthogonal(squares: np.ndarray) -> Iterator[np.ndarray]:
    """Yields Latin mates. A pair's cell has four numbers, so it also yields the squares without its row or column."""
    answers = mates(squares, latin=True, all=True, limit=MAX_LATIN_MATES, workers=1)
    seconds = np.concatenate([answer.examples for answer in answers]).astype(np.int8)
    firsts = squares.repeat([len(answer.examples) for answer in answers], axis=0)
    yield seconds
    for lines in np.indices((ORDER, ORDER)):
        other = np.empty_like(firsts)
        other[np.arange(len(firsts))[:, None, None], lines, firsts] = seconds
        yield other


def neighbours(squares: np.ndarray, step: Callable[[np.ndarray], Iterator[np.ndarray]], seen: set[int]) -> np.ndarray:
    chunks = (squares[first : first + CHUNK] for first in range(0, len(squares), CHUNK))
    return np.concatenate([squares[:0], *(unseen(np.concatenate([*step(chunk)]), seen) for chunk in chunks)])


def main(folder: str) -> None:
    kinds = ("self_orthogonal", "centrally_symmetric")
    finds = np.concatenate(
        [enumerate_seeds(ORDER, kind=kind, classes=True, where="mates > 0").to_numpy() for kind in kinds]
    )
    known, backlog, hunted, expanded = finds[:0], finds[:0], set[int](), set[int]()
    while True:
        reached = graph(finds, relatives=True).to_numpy().reshape(-1, ORDER, ORDER)
        known = np.concatenate([known, reached])
        print(f"{len(known):,} classes after {time.process_time():,.0f} s of CPU time", flush=True)
        if len(reached) + len(backlog) == 0:
            break
        newest, waiting = unseen(reached, expanded), backlog[:BACKLOG_PER_ROUND]
        hunted |= expanded
        near = [neighbours(newest, switched, hunted), neighbours(np.concatenate([newest, waiting]), orthogonal, hunted)]
        backlog = np.concatenate([backlog[BACKLOG_PER_ROUND:], *near])
        finds = hunt(ORDER, source=np.concatenate(near), exclude=known).to_numpy()
    print(graph(known, out=folder))


if __name__ == "__main__":
    main(sys.argv[1])
