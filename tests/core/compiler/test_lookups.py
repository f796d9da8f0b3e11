"""Each way to look up a vector that this processor can run, and not only the one that the kernels use."""

import numpy as np
import pytest
from numba import njit

from magicseeds.core.compiler import lookups
from magicseeds.core.compiler.simd import FEATURES, load, load_16_bytes, load_32_bytes, store


@pytest.mark.parametrize("way", [way for way in lookups._WAYS if way.features <= FEATURES])
@pytest.mark.parametrize(("lanes", "load_lanes"), [(16, load_16_bytes), (32, load_32_bytes), (64, load)])
def test_a_lookup_takes_its_indices_modulo_the_lanes(monkeypatch, way, lanes, load_lanes):
    monkeypatch.setattr(lookups, "_WAY", way)

    @njit
    def look_up(table, indices, out):
        store(out, 0, lookups.look_up(load_lanes(table, 0), load_lanes(indices, 0)))

    rng, out = np.random.default_rng(0), np.empty(lanes, np.uint8)
    table = rng.permutation(256)[:lanes].astype(np.uint8)
    for indices in rng.permutation(256).astype(np.uint8).reshape(-1, lanes):
        look_up(table, indices, out)
        assert np.array_equal(out, table[indices % lanes])


@pytest.mark.parametrize("way", [way for way in lookups._WAYS if way.features <= FEATURES])
def test_a_lookup_in_a_word_gives_its_bytes(monkeypatch, way):
    monkeypatch.setattr(lookups, "_WAY", way)

    @njit
    def look_up(word, indices, out):
        store(out, 0, lookups.look_up_in_word(word, load(indices, 0)))

    rng, out = np.random.default_rng(0), np.empty(64, np.uint8)
    table, indices = rng.permutation(256)[:8].astype(np.uint8), rng.integers(8, size=64, dtype=np.uint8)
    look_up(table.view(np.int64)[0], indices, out)
    assert np.array_equal(out, table[indices])
