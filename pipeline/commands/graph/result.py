"""The result of `graph`, and its export to networkx and GraphML."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Self

import pyarrow as pa

from ... import checks
from ...display.amounts import pluralize
from ...display.checksums import XML
from ...display.outputs import check_output, write_output
from ...job.base import RunTable
from ...job.result import Result
from ...options import Location
from ...store.digest import UNIQUE

if TYPE_CHECKING:
    import networkx as nx

CLASSES = pa.schema(
    [
        pa.field("square", pa.string(), metadata=UNIQUE),
        *(pa.field(name, pa.int64()) for name in ("class_size", "mates", "component")),
    ]
)
EDGES = pa.schema({"first": pa.string(), "second": pa.string()})
_POSITIONS_SHOWN = 10


class GraphTables(NamedTuple):
    classes: pa.Table
    edges: pa.Table


def checked_graphml(file: Location) -> str:
    """Returns the file to export to, after checking that it may be written."""
    check_output(name := checks.path_or_name("graphml", file), XML)
    return name


@dataclass(frozen=True, repr=False)
class GraphResult(Result):
    """The result of `graph`. Its rows are the classes: `square`, `class_size`, `mates` and `component`.

    Attributes:
        complete: Whether nothing more can be reached. It is False if the limit stopped the search.
        fraction_done: 1 once the run is finished, and until then a rough fraction of the work that is known so far.
        order: The order of the seeds, or None if the source has none.
        starts: How many squares the source has.
        without_a_mate: The positions in the source, from 1, of those that have no mate.
        classes: How many main classes with a mate were reached.
        edges: How many pairs of them hold orthogonal seeds. A loop is one edge.
        components: How many connected components they form.
        loops: How many classes hold a mate of their own seeds.
        largest_set: The greatest number of mutually orthogonal seeds that include one of these classes or starts.
        orthogonal_seeds: Such a set, as strings. It is empty if there are no classes.
        waiting: How many more classes were seen, and not searched.
    """

    order: int | None
    starts: int
    without_a_mate: list[int]
    classes: int
    edges: int
    components: int
    loops: int
    largest_set: int
    orthogonal_seeds: list[str]
    waiting: int

    _in_repr = ("classes", "edges", "components", "complete")

    @property
    def _is_finished(self) -> bool:
        return self.fraction_done == 1

    def _with_graph(self, tables: GraphTables) -> Self:
        vars(self)["_tables"] = tables
        return self

    def _with_table(self, table: RunTable) -> Self:
        """Its rows are the classes, and not the steps that the run's blocks hold."""
        return super()._with_table(replace(table, size=self.classes, read=partial(iter, [self.to_arrow()])))

    def to_arrow(self) -> pa.Table:
        """Returns the classes as an Arrow table."""
        return vars(self)["_tables"].classes

    def edge_table(self) -> pa.Table:
        """Returns the edges as an Arrow table. `first` and `second` are the canonical seeds of their two classes."""
        return vars(self)["_tables"].edges

    def to_networkx(self) -> "nx.Graph":
        """Returns the graph. A node is the string of a canonical seed, and has the other columns as attributes."""
        import networkx as nx  # slow to import

        graph = nx.Graph()
        graph.add_nodes_from((row.pop("square"), row) for row in self.to_arrow().to_pylist())
        graph.add_edges_from(zip(*self.edge_table().to_pydict().values(), strict=True))
        return graph

    def write_graphml(self, file: Location) -> None:
        """Writes the graph as GraphML. It replaces only a file that is exactly as magicseeds wrote it."""
        import networkx as nx

        name, content = checked_graphml(file), io.BytesIO()
        nx.write_graphml_xml(self.to_networkx(), content, named_key_ids=True)
        write_output(name, content.getvalue(), XML)

    def _describe_starts(self) -> str:
        count, shown = len(self.without_a_mate), ", ".join(map(str, self.without_a_mate[:_POSITIONS_SHOWN]))
        if self.starts == 1:
            return "The start has no mate."
        which = f"square {shown}" if count == 1 else f"squares {shown}{', ...' if count > _POSITIONS_SHOWN else ''}"
        return f"{count:,} of the {self.starts:,} starts {'has' if count == 1 else 'have'} no mate: {which}."

    def _findings(self) -> Iterator[str]:
        if self.order is None:
            yield "The source has no squares, so the graph is empty."
            return
        yield (
            f"Order {self.order}: {pluralize(self.classes, 'main class', 'main classes')} with a mate, in "
            f"{pluralize(self.components, 'component')}, with {pluralize(self.edges, 'edge')} "
            f"({pluralize(self.loops, 'loop')})."
        )
        if self.classes:
            bound = "" if self.complete else "at least "
            yield f"The largest set of mutually orthogonal seeds has {bound}{self.largest_set}."
        if self.without_a_mate:
            yield self._describe_starts()
        if self.complete:
            yield "The graph is complete: nothing more can be reached from this source."
        elif self._is_finished:
            waiting = pluralize(self.waiting, "more class", "more classes")
            yield f"The graph is incomplete: the limit stopped the search, with {waiting} waiting."
