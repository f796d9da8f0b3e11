"""Results as tables: their rows, conversions and HTML."""

import pickle

import pyarrow as pa
import pytest

from magicseeds import pipeline
from magicseeds.pipeline import (
    InputError,
    analyse,
    count,
    enumerate_seeds,
    graph,
    hunt,
    inspect,
    loubere,
    magic,
    mates,
    sweep,
)

from support.squares import PAIR


@pytest.mark.parametrize(
    ("make", "rows", "column"),
    [
        (lambda out: enumerate_seeds(6, properties="mates"), 128, "mates"),
        (lambda out: enumerate_seeds(6, out=out), 128, "square"),
        (lambda out: enumerate_seeds(3), 0, "square"),
        (lambda out: analyse(PAIR, properties="intercalates"), 2, "position"),
        (lambda out: count(5, out=out), 4, "weight"),
        (lambda out: count(5), 4, "weight"),
        (lambda out: count(6, method="quarters"), 8, "sums"),
        (lambda out: sweep(3), 36, "magic"),
        (lambda out: sweep(3, out=out), 36, "magic"),
        (lambda out: mates(PAIR * 3), 6, "mates"),
        (lambda out: inspect(PAIR * 3), 6, "seed"),
    ],
)
def test_a_result_with_rows_is_a_table(tmp_path, make, rows, column):
    result = make(tmp_path)
    assert result
    assert type(result).__name__ in pipeline.__all__
    assert len(result) == result.to_arrow().num_rows == len(result.to_pandas()[column]) == rows
    assert len(repr(result)) < 100
    assert (f"<th>{column}</th>" in result._repr_html_()) == (rows > 0)
    assert pickle.loads(pickle.dumps(result)).to_arrow() == result.to_arrow()


def test_rows_that_were_not_kept_say_how_to_keep_them():
    with pytest.raises(InputError, match="give a folder as `out`"):
        enumerate_seeds(5, on_rows=len).to_arrow()


def test_rows_can_be_streamed():
    pieces = []
    assert enumerate_seeds(7, on_rows=pieces.append).rows == 171200
    assert pa.concat_tables(pieces) == enumerate_seeds(7).to_arrow()


def test_user_text_is_escaped_in_html(tmp_path):
    (tmp_path / "<b>.txt").write_text(PAIR[0])
    found = inspect(tmp_path / "<b>.txt")
    assert "<b>" not in found._repr_html_() + found[0]._repr_html_()


def test_every_result_with_squares_has_to_numpy(tmp_path):
    results = {
        (8, 5, 5): [enumerate_seeds(5), enumerate_seeds(5, out=tmp_path / "a"), inspect(enumerate_seeds(5))],
        (2, 4, 4): [analyse(PAIR, properties="mates"), mates(PAIR), mates(PAIR, out=tmp_path / "b").run],
        (1, 4, 4): [hunt(source=PAIR), graph(PAIR), mates(PAIR)[0]],
        (5, 5): [magic(5), loubere(5), inspect(magic(5))[0]],
        (0, 3, 3): [enumerate_seeds(3)],
    }
    assert all(result.to_numpy().shape == shape for shape, own in results.items() for result in own)
    with pytest.raises(InputError, match="orders 1 and 4"):
        analyse(["0", *PAIR], properties="mates").to_numpy()
    with pytest.raises(InputError, match="no squares"):
        count(4).to_numpy()
