"""Brown's, cyclic and semicyclic seeds, against their definitions."""

from itertools import permutations

import numpy as np

from magicseeds import enumerate_seeds, to_string
from magicseeds.core.properties import structured
from magicseeds.core.squares.symmetry import normalize
from magicseeds.core.steps import finish

import naive


def test_the_families_against_their_definitions():
    def shifts(rows):
        return [next((d for d in range(len(rows)) if row == rows[0][d:] + rows[0][:d]), None) for row in rows]

    seeds = enumerate_seeds(8, kind="horizontally_symmetric", classes=True).columns["square"][::10]
    browns = [all(row[::-1] in rows for row in rows) for rows in seeds.tolist()]
    assert structured.are_horizontal_browns(seeds).tolist() == browns
    assert 0 < sum(browns) < len(browns)

    offsets = np.array([0, 2, 4, 9, 7, 12, 3, 11, 6, 1, 5, 10, 8])  # the example of A342990
    semicyclic, cyclic = ((rows[:, None] + np.arange(13)) % 13 for rows in (offsets, 2 * np.arange(13)))
    seeds = np.array([cyclic, semicyclic, semicyclic.T])
    assert [None not in shifts(rows) for rows in seeds.tolist()] == [True, True, False]
    assert structured.are_horizontally_semicyclic(seeds).tolist() == [True, True, False]
    assert structured.are_cyclic(seeds).tolist() == [True, False, False]
    assert structured.are_semicyclic(seeds).tolist() == [False, True, True]


def test_diagonalizing_reaches_every_seed_that_permuting_lines_does():
    lines = list(permutations(range(5)))
    squares = ([[(r + c) % 5 for c in columns] for r in rows] for rows in lines for columns in lines)
    seeds = normalize(np.array([square for square in squares if naive.is_seed(square)]))
    found = finish(structured.diagonalized_cyclic(5)).tolist()
    assert set().union(*map(naive.main_class, found)) == set(map(to_string, seeds))
