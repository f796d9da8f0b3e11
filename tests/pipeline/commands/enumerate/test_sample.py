"""`enumerate --sample`: weighted random seeds."""

import numpy as np
import pytest

from magicseeds.core import from_string, to_string
from magicseeds.pipeline import enumerate_seeds, status
from magicseeds.pipeline.commands.enumerate import sample

import naive
from support import files_of, long_case, random_seeds, table_of


@pytest.mark.slow
def test_a_weighted_sample_matches_the_population_distribution():
    names, size = ["transversals", "diagonal_transversals", "intercalates", "class_size"], 20_000
    order7 = enumerate_seeds(7, properties=names).columns
    drawn_rows = enumerate_seeds(7, sample=size, properties=names).columns
    assert len(drawn_rows["weight"]) == size
    for name in names:
        shares = np.bincount(order7[name]) / len(order7[name])
        drawn = np.bincount(drawn_rows[name], drawn_rows["weight"], len(shares)) / drawn_rows["weight"].sum()
        assert (
            np.abs(np.cumsum(drawn - shares)).max() < 1.95 / size**0.5
        )  # the Kolmogorov-Smirnov critical value at the 0.1% level


def test_a_sample_depends_only_on_its_random_seed(tmp_path):
    enumerate_seeds(12, sample=20, seed=5, out=tmp_path, workers=2)
    stored = table_of(tmp_path / "seeds")["square"].to_pylist()
    assert stored == list(map(to_string, random_seeds(12, 20, 5)))
    assert all(naive.is_seed(from_string(square).tolist()) for square in stored)
    assert len({*stored, *map(to_string, random_seeds(12, 20, 6))}) == 40


@pytest.mark.slow
@pytest.mark.parametrize(
    ("order", "size", "columns", "scale"),
    [(8, 780, {"properties": "canonical"}, 0.1), long_case(10, 1940, {"where": "mates >= 0"}, 1)],
)
def test_properties_do_not_change_which_seeds_a_sample_has(tmp_path, monkeypatch, order, size, columns, scale):
    """The sample just fits one block without the properties, and would not with them."""
    monkeypatch.setattr(sample, "BLOCK_SECONDS", scale * sample.BLOCK_SECONDS)
    plain = enumerate_seeds(order, sample=size, seed=1).to_arrow()
    assert enumerate_seeds(order, sample=size, seed=1, **columns).to_arrow().select([0, 1]) == plain
    assert enumerate_seeds(order, sample=size, seed=1, out=tmp_path, **columns).to_arrow().select([0, 1]) == plain
    assert status(tmp_path)._table.job.fixed_streams


@pytest.mark.slow
def test_a_sample_with_slow_properties_is_cut_into_more_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "BLOCK_SECONDS", 0.2)
    monkeypatch.setattr(sample, "_SEGMENT_SECONDS", 0.001)
    stored = enumerate_seeds(8, sample=781, seed=1, properties="canonical", out=tmp_path)
    assert len(files_of(tmp_path / "seeds")) > 3
    assert stored.to_arrow().select([0, 1]) == enumerate_seeds(8, sample=781, seed=1).to_arrow()
