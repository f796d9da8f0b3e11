"""The lookup tables that apply moves to sets of cells."""

import numpy as np
import pytest

from magicseeds.core.squares.bit_sets import set_action


@pytest.mark.parametrize(("cells", "dtype"), [(32, np.uint32), (48, np.int64)])
def test_an_image_has_the_moved_cells_or_their_complement(cells, dtype):
    random, everything = np.random.default_rng(cells), 2**cells - 1
    moves, flips = [random.permutation(cells).tolist() for _ in range(3)], [0, everything, 0]
    sets = [0, everything, *random.integers(everything, size=20).tolist()]
    expected = [
        [
            flip ^ sum((own >> cell & 1) << move[cell] for cell in range(cells))
            for move, flip in zip(moves, flips, strict=True)
        ]
        for own in sets
    ]
    action = set_action((1 << np.array(moves)).astype(dtype), np.array(flips, dtype))
    assert action.images(np.array(sets)).tolist() == [action.images(own).tolist() for own in sets] == expected
