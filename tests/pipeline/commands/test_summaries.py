"""The summaries of listings, samples and graphs state only what the run establishes."""

import pytest

from magicseeds.pipeline import analyse, enumerate_seeds, graph, mates, status

from support import cli_here, cli_json, messages


@pytest.mark.parametrize(
    ("command", "summary"),
    [
        ("enumerate 7 --sample 10 --where mates>9", "Order 7: 0 of the 10 draws met the condition."),
        ("enumerate 7 --sample 10 --where mates<9", "Order 7: 10 of the 10 draws met the condition."),
        (
            "enumerate 7 --sample 10 --where mates<9 --limit 2",
            "Order 7: 2 of at most 10 draws met the condition, stopped at the limit.",
        ),
        ("enumerate 5 --where mates>9", "Order 5: 0 squares."),
        (
            "enumerate 7 --classes --limit 1",
            "Order 7: 1 main class, standing for 192 normalized seeds, stopped at the limit.",
        ),
        ("pairs 5 --limit 1", "Order 5: 1 ordered normalized pair, stopped at the limit."),
        ("pairs 5 --limit 5", "Order 5: 4 ordered normalized pairs."),
        ("pairs 5 --part 1/2", "This part alone. Order 5: 0 ordered normalized pairs."),
    ],
)
def test_the_summary_after_printed_rows(command, summary):
    assert messages(cli_here(*command.split())) == [summary]


def test_the_draws_of_a_stored_sample_and_of_its_analysis(tmp_path):
    sample = enumerate_seeds(7, sample=20, properties="intercalates", out=tmp_path / "all")
    met = sum(value > 6 for value in sample.to_arrow()["intercalates"].to_pylist())
    enumerate_seeds(7, sample=20, where="intercalates > 6", out=tmp_path / "some")
    for result in (status(tmp_path / "some"), analyse(sample, where="intercalates > 6")):
        assert f"{met} of the 20 draws met the condition." in str(result)
    assert (sample.draws, cli_json("status", tmp_path / "some")["draws"]) == (None, 20)
    unfinished = enumerate_seeds(7, sample=20, where="mates < 9", part="1/2", out=tmp_path / "none")
    assert "0 of the 20 draws are known to meet the condition." in str(unfinished)


def test_a_run_of_mates_says_what_it_did_not_search(tmp_path):
    cyclic = [[(row + column) % 13 for column in range(13)] for row in range(13)]
    mates([cyclic, "0231310213202013"], out=tmp_path / "large")
    assert "1 mate of 1 square. It did not search 1 more, whose order is too high." in str(status(tmp_path / "large"))
    assert "at most 1 of each" in str(mates("0231310213202013", limit=1, out=tmp_path / "limit").run)


def test_an_incomplete_graph_gives_a_bound_on_the_largest_set():
    starts = enumerate_seeds(7, classes=True, where="mates > 0")
    assert "seeds has at least" in str(graph(starts, limit=1))
    assert "seeds has 4." in str(graph(starts))


def test_a_run_of_classes_ends_with_its_classes_and_seeds(tmp_path):
    words = "Order 7: 972 main classes, standing for 171,200 normalized seeds."
    assert words in cli_here("enumerate", 7, "--classes").stderr
    assert words in cli_here("enumerate", 7, "--classes", "--out", tmp_path).stdout
    assert cli_json("status", tmp_path)["seeds"] == "171200"
