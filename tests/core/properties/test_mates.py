"""The search for one square's mates, split into pieces."""

import numpy as np
import pytest

from magicseeds.core.magic.pairs import self_orthogonal_seed
from magicseeds.core.partitions.sizes import Size, pieces
from magicseeds.core.properties.mates import MateSearch, fraction_of
from magicseeds.core.steps import finish

import naive


def test_the_pieces_of_a_search_hold_each_mate_once():
    seed = self_orthogonal_seed(8)
    search = MateSearch(seed)
    every = [path for path, _ in pieces(search.rule, search.lists, Size(choices=20, partitions=20))]
    mates = np.concatenate([finish(search.mates(path)) for path in every]).tolist()
    assert len(every) > 100
    assert sum(map(fraction_of, every)) == pytest.approx(1)
    assert sum(finish(search.count(path)) for path in every) == len(mates)
    assert len(set(map(str, mates))) == len(mates) == naive.mates(seed.tolist())
    assert all(naive.is_seed(mate) and naive.are_orthogonal(seed.tolist(), mate) for mate in mates)
