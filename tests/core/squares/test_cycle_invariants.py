"""The cycle invariant of a Latin square."""

from random import Random

import numpy as np

from magicseeds.core.squares.main_classes import cycle_invariants

from support import random_seeds


def test_the_invariant_is_shared_by_isotopes_and_conjugates():
    (seed, other), rng = random_seeds(9, 2), Random(0)
    rows, columns, symbols = (np.array(rng.sample(range(9), 9)) for _ in range(3))
    same = [seed, seed.T, seed.argsort(axis=0), seed.argsort(axis=1), symbols[seed[rows][:, columns]]]
    *keys, last = cycle_invariants(np.array([*same, other], np.int8)).tolist()
    assert len(set(keys)) == 1 and last not in keys
