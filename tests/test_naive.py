"""The reference implementations in naive.py."""

import naive


def test_the_naive_conditions_can_fail():
    assert not naive.is_pandiagonal([[16, 3, 2, 13], [5, 10, 11, 8], [9, 6, 7, 12], [4, 15, 14, 1]])
    assert not naive.is_associative([[7, 12, 1, 14], [2, 13, 8, 11], [16, 3, 10, 5], [9, 6, 15, 4]])
