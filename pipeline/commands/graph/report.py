"""The report of `graph`. It groups the components by **shape**: two have the same if they are isomorphic."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from magicseeds.core.squares.notation import from_string

from ...store.store import Store
from ...store.survey import Survey
from .job import GraphSearch
from .result import GraphResult

MAX_SHAPES = 1000  # that are drawn
MAX_DRAWN = 300  # classes of one component


@dataclass
class Shape:
    """The first component of a shape, and how many there are. Each node's `colour` is an isomorphism invariant."""

    graph: nx.Graph
    component: int
    count: int = 1


class Drawing(NamedTuple):
    """A shape as SVG draws it, in a square of side 100."""

    shape: Shape
    loops: int
    points: list[tuple[float, float, bool]]  # x, y, and whether the class has a loop
    path: str  # the edges
    radius: float


def _components(result: GraphResult) -> list[nx.Graph]:
    """Returns each component as a graph on the row numbers of its classes."""
    graphs, places = [nx.Graph() for _ in range(result.components)], {}
    columns = result.to_arrow().select(["square", "component"]).to_pydict().values()
    for row, (square, component) in enumerate(zip(*columns, strict=True)):
        places[square] = graphs[component], row
        graphs[component].add_node(row, loop=False)
    for first, second in zip(*result.edge_table().to_pydict().values(), strict=True):
        graph, row = places[first]
        graph.add_edge(row, places[second][1])
        graph.nodes[row]["loop"] |= first == second
    return graphs


def shapes_of(result: GraphResult) -> list[Shape]:
    """Returns the shapes, the most frequent first. Only components with the same colours are tested for isomorphism."""
    by_colours = defaultdict[frozenset[tuple[str, int]], list[Shape]](list)
    for component, graph in enumerate(_components(result)):
        hashes = nx.weisfeiler_lehman_subgraph_hashes(graph, node_attr="loop")
        colours = {node: own[-1] for node, own in hashes.items()}
        nx.set_node_attributes(graph, colours, "colour")
        similar = by_colours[frozenset(Counter(colours.values()).items())]
        if same := next((each for each in similar if nx.vf2pp_is_isomorphic(graph, each.graph, "colour")), None):
            same.count += 1
        else:
            similar.append(Shape(graph, component))
    shapes = [shape for similar in by_colours.values() for shape in similar]
    return sorted(shapes, key=lambda shape: (-shape.count, len(shape.graph), shape.graph.size(), shape.component))


def _drawing(shape: Shape) -> Drawing:
    graph = shape.graph
    if len(graph) > MAX_DRAWN:
        hub = max(graph, key=graph.degree)
        graph = graph.subgraph([hub, *(node for _, node in islice(nx.bfs_edges(graph, hub), MAX_DRAWN - 1))])
    graph = nx.Graph(graph)
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    layout = nx.spring_layout(graph, iterations=200 if len(graph) < 60 else 60, seed=0)
    scale = min(44, 16 * len(graph) ** 0.5)
    at = {node: np.round(50 + scale * place, 1).tolist() for node, place in layout.items()}
    path = "".join("M{} {}L{} {}".format(*at[one], *at[other]) for one, other in graph.edges)
    points = [(at[node][0], at[node][1], loop) for node, loop in graph.nodes(data="loop")]
    radius = round(min(3.5, 13 / len(graph) ** 0.5), 1)
    return Drawing(shape, nx.number_of_selfloops(shape.graph), points, path, radius)


def page_values(job: GraphSearch, store: Store, survey: Survey, result: GraphResult) -> dict[str, Any]:
    shapes = shapes_of(result)
    return {
        "template": "graph/report.html",
        "shapes": len(shapes),
        "drawings": [_drawing(shape) for shape in shapes[:MAX_SHAPES]],
        "undrawn": shapes[MAX_SHAPES:],
        "seeds": [from_string(seed).tolist() for seed in result.orthogonal_seeds],
    }
