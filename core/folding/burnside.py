"""Burnside's lemma: a group's number of orbits is the mean, over its moves, of the number of seeds that a move fixes.

For the main classes that hold a seed of a symmetric kind, the seeds are those of that kind, and the moves are those
that preserve it. Conjugate moves fix equally many, so the sum needs one summand for each conjugacy class.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from math import factorial, prod
from typing import NamedTuple

from ..kinds.table import KINDS
from ..squares.symmetry import EVERY_VIEW, PLAIN, TRANSPOSED, with_opposites
from .moves import Move, compose, generated_group, kind_moves, may_fix_seeds, move_of, parts_of

# A cycle of pairs of opposite lines: its length, and whether one circuit exchanges the lines of a pair.
Cycle = tuple[int, bool]


class Summand(NamedTuple):
    """One conjugacy class of moves: a representative `move` and its size `moves`, acting on the seeds of a kind."""

    kind: str | None
    move: Move
    moves: int

    def generators(self) -> tuple[Move, ...]:
        return (*kind_moves(len(self.move) // 2, self.kind), self.move)


class Sum(NamedTuple):
    """An orbit count by Burnside's lemma, over a group of `moves` moves. It adds to the main classes with `sign`.

    The first summand is the identity's, which fixes every seed of the kind. Those that can fix no seed are left out.
    """

    sign: int
    moves: int
    summands: list[Summand]


def _cycle_types(pairs: int, highest: Cycle) -> Iterator[tuple[Cycle, ...]]:
    """Yields the conjugacy classes of permutations of `pairs` pairs, as descending cycles. The identity's is first."""
    if pairs == 0:
        yield ()
    for cycle in [(length, turns) for length in range(1, pairs + 1) for turns in (False, True)]:
        if cycle <= highest:
            yield from ((cycle, *rest) for rest in _cycle_types(pairs - cycle[0], cycle))


def _permutation(order: int, cycles: tuple[Cycle, ...]) -> list[int]:
    """Returns a permutation of the lines that has these cycles."""
    upper: list[int] = []
    for length, turns in reversed(cycles):
        first = len(upper)
        upper += [*range(first + 1, first + length), order - 1 - first if turns else first]
    return with_opposites(order, upper)


def _cycle_type(lines: list[int]) -> list[tuple[int, bool]]:
    """Returns a key that two permutations share exactly if they are conjugate."""

    def cycle_of(line: int) -> tuple[int, bool]:
        cycle = [line]
        while lines[cycle[-1]] != line:
            cycle.append(lines[cycle[-1]])
        return len(cycle), len(lines) - 1 - line in cycle

    return sorted(map(cycle_of, range(len(lines))))


def _sum(order: int, kind: str | None) -> Sum:
    """Returns the sum over the moves that preserve a kind. Moves that differ by its symmetries share a summand."""
    views, pairs = KINDS[kind].views if kind else EVERY_VIEW, order // 2
    own, permutations = generated_group(order, kind_moves(order, kind)), 2**pairs * factorial(pairs)

    def labels(move: Move) -> Iterator[tuple[object, ...]]:
        for lines, view in (parts_of(compose(member, move)) for member in own):
            yield view, *_cycle_type(lines)
            if view != PLAIN and views == EVERY_VIEW:  # conjugating by another view multiplies it by the half turn
                yield view, *_cycle_type(lines[::-1])

    summands: dict[frozenset[object], Summand] = {}
    for view in views:
        for cycles in _cycle_types(pairs, (pairs, True)):
            centralizer = prod(
                (2 * length) ** times * factorial(times) for (length, _), times in Counter(cycles).items()
            )
            move = move_of(_permutation(order, cycles), view)
            summand = summands.setdefault(key := frozenset(labels(move)), Summand(kind, move, 0))
            summands[key] = summand._replace(moves=summand.moves + permutations // centralizer)
    identity, *others = summands.values()
    possible = [summand for summand in others if may_fix_seeds(order, generated_group(order, summand.generators()))]
    return Sum(1, len(views) * permutations, [identity, *possible])


@cache
def burnside_sums(order: int, kind: str | None) -> list[Sum]:
    """Returns the sums that give the main classes of all seeds, or those that hold a seed of a symmetric kind.

    Transposing does not preserve the horizontally symmetric seeds. Two orbits of them lie in one main class only if
    they are doubly symmetric, so the orbits of those seeds are subtracted, and their main classes added.
    """
    if kind != "horizontally_symmetric":
        return [_sum(order, kind)]
    double = _sum(order, "doubly_symmetric")
    upright = [summand for summand in double.summands if not parts_of(summand.move)[1] & TRANSPOSED]
    return [_sum(order, kind), Sum(-1, double.moves // 2, upright), double]
