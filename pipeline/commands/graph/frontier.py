"""The client's side of `graph`: the classes that are known, and the choice of each round's work.

The search is breadth-first: each round finds the mates of the queued classes. When the queue is empty, a round
**expands** classes, by finding their relatives. All of this defines stored blocks, so a change needs a new plan name.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, islice

import pyarrow as pa

from magicseeds.core.squares.main_classes import cycle_invariants

from ...engine.rounds import Frontier
from ...formats.columns import squares_of
from .result import CLASSES, EDGES, GraphResult, GraphTables
from .steps import MATES, RELATIVES, ROWS, START, work_of

# The size of a unit, by order: its classes in a round of mates, or its groups of possible relatives.
_CLASSES_PER_UNIT, _GROUPS_PER_UNIT = {9: 1000, 10: 250, 11: 4, 12: 1}, {9: 64, 10: 32, 11: 1, 12: 1}
_PER_SMALL_UNIT = 250


class GraphFrontier(Frontier[GraphResult]):
    """Classes are held as the strings of their canonical seeds. A dict with no values serves as an ordered set."""

    def __init__(self, order: int, squares: int, relatives: bool, limit: int | None) -> None:
        self._order, self._squares, self._relatives, self._limit = order, squares, relatives, limit
        self._starts: list[str] = []
        self._waiting: dict[str, None] = {}
        self._nodes: dict[str, tuple[int, int]] = {}  # class -> its size and its number of mates
        self._without_a_mate: set[str] = set()
        self._edges: list[tuple[str, str]] = []  # each is added with the later of its two classes
        self._unexpanded: dict[str, None] = {}
        self._largest_set: list[str] = []

    def found(self) -> int:
        return len(self._nodes)

    def _is_full(self) -> bool:
        return len(self._nodes) == self._limit

    def _reach(self, classes: Iterable[str]) -> None:
        for square in classes:
            if square not in self._nodes and square not in self._waiting:
                self._waiting[square] = None
                if self._relatives:
                    self._unexpanded[square] = None

    def absorb(self, rows: pa.Table) -> None:
        for step, square, size, mates, reached, orthogonal in zip(*rows.to_pydict().values(), strict=True):
            if step == START:
                self._starts.append(square)
                self._reach([square])
            elif step == RELATIVES:
                self._reach(reached)
                for relative in (square, *reached):
                    self._unexpanded.pop(relative, None)
            elif not mates:
                del self._waiting[square]
                self._without_a_mate.add(square)
            elif not self._is_full():
                del self._waiting[square]
                self._nodes[square] = size, mates
                self._reach(reached)
                known = filter(self._nodes.__contains__, reached)
                self._edges += [(square, other) if square < other else (other, square) for other in known]
                if len(members := list(dict.fromkeys([square, *orthogonal]))) > len(self._largest_set):
                    self._largest_set = members  # the seed of order 1 is its own mate, and counts once

    def next_round(self) -> list[pa.Table]:
        if self._waiting and self._is_full():
            return []
        return self._round_of_mates() if self._waiting else self._round_of_relatives()

    def _round_of_mates(self) -> list[pa.Table]:
        size = _CLASSES_PER_UNIT.get(self._order, _PER_SMALL_UNIT)
        squares = list(islice(self._waiting, self._limit and max(self._limit - len(self._nodes), size)))
        return [work_of(MATES, squares[first : first + size]) for first in range(0, len(squares), size)]

    def _round_of_relatives(self) -> list[pa.Table]:
        """Classes that may be relatives of one another go to the same unit, which then expands only one of them."""
        if not self._unexpanded:
            return []
        by_key, squares = defaultdict(list), squares_of(pa.chunked_array([list(self._unexpanded)]), self._order)
        for square, key in zip(self._unexpanded, cycle_invariants(squares).tolist(), strict=True):
            by_key[key].append(square)
        groups, size = list(by_key.values()), _GROUPS_PER_UNIT.get(self._order, _PER_SMALL_UNIT)
        return [work_of(RELATIVES, list(chain(*groups[first : first + size]))) for first in range(0, len(groups), size)]

    def replay(self, pieces: Iterable[pa.Table]) -> None:
        """Absorbs stored rows, as far as each is the one that the search asks for next."""
        rows = pa.concat_tables([ROWS.empty_table(), *pieces])
        if rows["step"][: self._squares].to_pylist() != [START] * self._squares:
            return
        self.absorb(rows[: self._squares])
        done = self._squares
        for units in iter(self.next_round, []):
            for work in units:
                if not (own := rows.slice(done, len(work))).select(work.column_names).equals(work):
                    return
                self.absorb(own)
                done += len(work)

    def is_over(self) -> bool:
        return len(self._starts) == self._squares and not self.next_round()

    @cached_property
    def _tables(self) -> GraphTables:
        """Components are numbered from the largest."""
        import networkx as nx  # slow to import

        joined = nx.utils.UnionFind(self._nodes)  # far lighter than a Graph
        for edge in self._edges:
            joined.union(*edge)
        components = sorted(map(sorted, joined.to_sets()), key=lambda each: (-len(each), each[0]))
        rows = [(square, *self._nodes[square], number) for number, each in enumerate(components) for square in each]
        return GraphTables(_table_of(rows, CLASSES), _table_of(sorted(self._edges), EDGES))

    def tables(self) -> dict[str, pa.Table]:
        return self._tables._asdict()

    def result(self, finished: bool) -> GraphResult:
        classes, edges = self._tables
        done, left = len(self._nodes) + len(self._without_a_mate), len(self._waiting) + len(self._unexpanded)
        return GraphResult(
            complete=finished and not self._waiting,
            fraction_done=1.0 if finished else done / (done + left + 1),
            order=self._order or None,
            starts=self._squares,
            without_a_mate=[place for place, square in enumerate(self._starts, 1) if square in self._without_a_mate],
            classes=len(classes),
            edges=len(edges),
            components=len(classes["component"].unique()),
            loops=sum(first == second for first, second in self._edges),
            largest_set=len(self._largest_set) or int(bool(self._without_a_mate)),
            orthogonal_seeds=self._largest_set,
            waiting=len(self._waiting),
        )._with_graph(self._tables)


def _table_of(rows: Sequence[Sequence[object]], schema: pa.Schema) -> pa.Table:
    return pa.table([[row[column] for row in rows] for column in range(len(schema))], schema=schema)
