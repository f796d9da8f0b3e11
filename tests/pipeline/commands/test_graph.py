"""`graph`: its totals against published ones and naive oracles, its stored runs, and its report."""

import shutil
import subprocess
import sys
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from magicseeds import InputError, analyse, enumerate_seeds, from_string, graph, mates, run, status, to_string, verify
from magicseeds.core.properties import mates as mate_search, orthogonality
from magicseeds.core.published import SEQUENCES
from magicseeds.core.steps import finish
from magicseeds.pipeline import RunError, report
from magicseeds.pipeline.commands.graph import steps
from magicseeds.pipeline.commands.graph.report import shapes_of
from magicseeds.pipeline.store.opening import open_run

import naive
from support import DATA, ROOT, cli_here, cli_json, files_of, long_case, random_seeds, refusal, table_of
from support.squares import PAIR

TEN = DATA / "n10_10_mates.txt"


def self_orthogonal(order):
    return enumerate_seeds(order, kind="self_orthogonal", classes=True)


@pytest.fixture(scope="module")
def order_8():
    return graph(self_orthogonal(8), relatives=True, workers=1)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph") / "run"
    return folder, graph(TEN, relatives=True, out=folder), verify(folder).digest


def test_the_classes_that_are_reached_at_order_8(order_8):
    through_mates = graph(self_orthogonal(8), workers=2)
    assert (through_mates.starts, through_mates.classes, order_8.classes) == (8, 659, 1075)
    assert through_mates.complete and order_8.complete
    assert through_mates.largest_set == 6


def test_the_classes_that_are_reached_at_order_10():
    found = cli_json("graph", TEN)
    assert (found["classes"], found["components"], found["complete"]) == (12, 1, True)
    assert cli_json("graph", TEN, "--relatives")["classes"] == 36


@pytest.mark.long
def test_the_classes_that_are_reached_at_order_9():
    starts = self_orthogonal(9)
    assert [graph(starts, relatives=relatives, workers=1).classes for relatives in (False, True)] == [1147, 52847]


@pytest.mark.parametrize("order", [1, 4, 5, 6, 7, long_case(8)])
def test_the_published_classes_loops_and_largest_sets(order):
    found = graph(enumerate_seeds(order, classes=True, where="mates > 0" if order == 8 else None, workers=1), workers=1)
    published = [SEQUENCES[name].values[order] for name in ("A330391", "A309210", "A328873")]
    assert [found.classes, found.loops, found.largest_set] == published
    assert len(found.without_a_mate) == found.starts - found.classes
    seeds = [from_string(seed).tolist() for seed in found.orthogonal_seeds]
    assert len(seeds) == (found.largest_set if found.classes else 0)
    assert all(map(naive.is_seed, seeds)) and all(naive.are_orthogonal(*pair) for pair in combinations(seeds, 2))


def test_the_tables_against_the_oracle():
    seeds = enumerate_seeds(7, where="mates > 0").columns["square"].tolist()
    names, classes = list(map(to_string, seeds)), {}
    for name, seed in zip(names, seeds, strict=True):
        if name not in classes:
            classes |= dict.fromkeys(members := naive.main_class(seed), members)
    pairs = [(one, other) for one, other in combinations(names, 2) if len(set(zip(one, other, strict=True))) == 49]
    edges = {tuple(sorted(min(classes[name]) for name in pair)) for pair in pairs}
    found = graph(seeds)
    assert list(zip(*found.edge_table().to_pydict().values(), strict=True)) == sorted(edges)
    for row in found.to_arrow().to_pylist():
        assert row["class_size"] == len(classes[row["square"]])
        assert row["mates"] == naive.mates(from_string(row["square"]).tolist())


def test_the_tables_agree_with_the_properties(order_8):
    columns = analyse(order_8, properties="mates,canonical,class_size,extended_self_orthogonal").to_arrow().to_pydict()
    classes, linked = order_8.to_arrow().to_pydict(), order_8.to_networkx()
    assert (columns["canonical"], columns["mates"]) == (classes["square"], classes["mates"])
    assert columns["class_size"] == classes["class_size"]
    assert columns["extended_self_orthogonal"] == [linked.has_edge(each, each) for each in classes["square"]]
    numbers = [{linked.nodes[each]["component"] for each in part} for part in nx.connected_components(linked)]
    assert numbers == [{number} for number in range(order_8.components)]


def test_the_fast_and_slow_paths_list_the_same_mates(order_8):
    seeds = np.array([from_string(each) for each in order_8.to_arrow()["square"].to_pylist()[::25]], np.int8)
    expected = [sorted(map(to_string, found.examples)) for found in mates(seeds, all=True)]
    assert [sorted(map(to_string, own)) for own in finish(mate_search.list_mates(seeds, 1000))] == expected
    assert [sorted(map(to_string, finish(mate_search._list_slowly(seed, 1000)))) for seed in seeds] == expected


def test_a_largest_set_against_the_oracle(order_8):
    [found] = mates(order_8.orthogonal_seeds[0], all=True)
    seeds = np.array([*map(from_string, order_8.orthogonal_seeds[1:4]), *found.examples[::8]], np.int8)
    seeds = np.unique(seeds, axis=0)
    linked = nx.Graph(
        [(i, j) for i, j in combinations(range(len(seeds)), 2) if naive.are_orthogonal(*seeds[[i, j]].tolist())]
    )
    best = finish(orthogonality.largest_orthogonal_set(seeds))
    assert len(best) == max(map(len, nx.find_cliques(linked))) >= 3
    assert np.array_equal(best, finish(orthogonality.largest_orthogonal_set(seeds[::-1])))


def test_a_start_without_a_mate_is_reported():
    without_a_mate = random_seeds(10, 1)[0]
    assert "The start has no mate." in cli_here("graph", "-", input=to_string(without_a_mate)).stdout
    found = graph([np.loadtxt(TEN), without_a_mate])
    assert (found.classes, found.without_a_mate, found.complete) == (12, [2], True)
    assert "1 of the 2 starts has no mate: square 2." in str(found)


def test_a_start_without_a_mate_can_have_relatives_with_one():
    starts = enumerate_seeds(7, classes=True, where="mates == 0")
    assert graph(starts).classes == 0 < graph(starts, relatives=True).classes


def test_no_squares_give_an_empty_graph(tmp_path):
    found = graph([], relatives=True, out=tmp_path)
    assert (found.classes, found.largest_set, found.complete) == (0, 0, True)
    assert verify(tmp_path, recompute=1).complete
    assert report(tmp_path).result == found


@pytest.mark.parametrize("limit", [1, 5, 12, 35, 36, 37])
def test_a_limit_gives_an_induced_subgraph(tmp_path, stored, limit):
    found, whole = graph(TEN, relatives=True, limit=limit, out=tmp_path), stored[1].to_networkx()
    assert (found.classes, found.complete) == (min(limit, 36), limit >= 36)
    assert ("is incomplete" in str(found)) == (limit < 36)
    assert nx.utils.edges_equal(found.to_networkx().edges, whole.subgraph(found.to_networkx()).edges)
    assert status(tmp_path) == found == graph(TEN, relatives=True, limit=limit)
    assert len(mates(tmp_path)) == found.classes  # the run is finished, so it serves as a source


def test_the_stored_tables(stored):
    folder, found, _ = stored
    assert table_of(folder / "classes").equals(found.to_arrow())
    assert table_of(folder / "edges").equals(found.edge_table())
    assert found.to_arrow().column_names == ["square", "class_size", "mates", "component"]
    assert cli_json("status", folder).items() > found.to_json().items()
    checked = verify(folder, recompute=1)
    assert checked.ok and checked.complete and checked.recomputed == len(files_of(folder / "search"))


def test_a_cluster_gives_the_same_run(tmp_path, stored, scheduler):
    assert graph(TEN, relatives=True, out=tmp_path, scheduler=scheduler) == stored[1]
    assert verify(tmp_path).digest == stored[2]


@pytest.mark.parametrize("fault", ["lost", "damaged"])
def test_a_run_resumes_after_any_one_file_is_lost_or_damaged(tmp_path, stored, fault):
    folder, found, digest = stored
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    files = sorted(tmp_path.glob("*/*.parquet"))
    for file in files:
        others = {other: other.read_bytes() for other in files if other != file and other.parent.name == "search"}
        if fault == "lost":
            file.unlink()
            assert not status(tmp_path).complete and "Unfinished" in str(status(tmp_path))
        else:
            file.write_bytes(file.read_bytes()[:-9])
        checked = verify(tmp_path)
        assert (checked.ok, checked.complete) == (fault == "lost", False)
        assert graph(TEN, relatives=True, out=tmp_path) == found == status(tmp_path)
        assert all(other.read_bytes() == content for other, content in others.items())
    assert verify(tmp_path).digest == digest


def test_a_wrong_round_is_found_and_later_rounds_are_recomputed(tmp_path, stored, monkeypatch):
    original = steps._classes_of_relatives

    def truncated(square):
        return (yield from original(square))[:1]

    with monkeypatch.context() as patched:
        patched.setattr(steps, "_classes_of_relatives", truncated)
        graph(TEN, relatives=True, out=tmp_path)
    assert verify(tmp_path).ok
    assert not verify(tmp_path, recompute=1, repair=True).ok
    assert graph(TEN, relatives=True, out=tmp_path) == stored[1]
    assert verify(tmp_path).digest == stored[2]


def test_a_table_that_does_not_follow_from_the_search_is_found(tmp_path, stored):
    shutil.copytree(stored[0], tmp_path, dirs_exist_ok=True)
    store = open_run(str(tmp_path))
    store.put_derived("edges", stored[1].edge_table()[1:], store.survey().last_block)
    [problem] = verify(tmp_path, repair=True).problems
    assert problem == "edges/00000000.parquet: it does not follow from the rows in search/"
    graph(TEN, relatives=True, out=tmp_path)
    assert verify(tmp_path).complete


def test_bad_arguments_for_graph_are_refused(tmp_path, stored, monkeypatch):
    assert "--part" in refusal("graph", TEN, "--part", "0/2", "--out", tmp_path)
    assert "--out" in refusal("graph", TEN, "--config", DATA / "local_cluster.toml")
    (tmp_path / "edges").mkdir()
    (tmp_path / "edges" / "mine.txt").write_text("mine")
    for folder, cause in [(stored[0], "holds another job"), (tmp_path, "edges/ has files")]:
        with pytest.raises(InputError, match=cause):
            graph(TEN, out=folder)
    for source, cause in [
        ([PAIR[0], np.loadtxt(TEN)], "square 2: it has order 10"),
        (np.add.outer(range(5), range(5)) % 5, "no seed"),
        (np.add.outer(range(13), range(0, 26, 2)) % 13, "past the limit"),
    ]:
        with pytest.raises(InputError, match=cause):
            graph(source)
    monkeypatch.setattr(steps, "MAX_MATES", 9)
    with pytest.raises(RunError, match="past the limit of 9 mates"):
        graph(TEN)


def test_graphml_and_printed_classes(tmp_path, stored):
    file, found = tmp_path / "mates.graphml", stored[1]
    for _ in range(2):
        done = cli_here("graph", TEN, "--relatives", "--graphml", file, "--format", "line")
    assert done.stdout.split() == found.to_arrow()["square"].to_pylist()
    read = nx.read_graphml(file)
    assert dict(read.nodes(data=True)) == dict(found.to_networkx().nodes(data=True))
    assert nx.utils.edges_equal(read.edges, found.to_networkx().edges)
    file.write_text("mine")
    assert "no checksum of ours" in refusal("graph", TEN, "--graphml", file)
    assert file.read_text() == "mine"


def test_shapes_are_the_isomorphism_classes_of_components(order_8):
    linked, expected = order_8.to_networkx(), []
    for component in (linked.subgraph(each).copy() for each in nx.connected_components(linked)):
        if same := next((each for each in expected if nx.is_isomorphic(each[0], component)), None):
            same.append(component)
        else:
            expected.append([component])
    found = [(len(shape.graph), shape.graph.size(), shape.count) for shape in shapes_of(order_8)]
    assert sorted(found) == sorted((len(same[0]), same[0].size(), len(same)) for same in expected)


def test_a_config_and_its_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    job = f'command = "graph"\nsource = "{TEN}"\nrelatives = true\nout = "run"\nreport = true'
    (tmp_path / "jobs.toml").write_text(f"[[job]]\n{job}")
    [found] = run("jobs.toml")
    page = (tmp_path / "run" / "report.html").read_text()
    assert page.count("<svg") == len(shapes_of(found))
    assert page.count('<table class="square"') == found.largest_set == 2


@pytest.mark.slow
def test_the_reach_example_runs(tmp_path):
    script = (ROOT / "examples" / "reach.py").read_text().replace("ORDER = 9", "ORDER = 7")
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    assert "Order 7: 5 main classes with a mate" in printed
