"""Counts the completions of a partial square by halves, up to order 9 (see docs/halves.md).

A completion partitions the empty cells into one **option** for each symbol: the rest of a diagonal transversal that
holds the symbol's given cells. Two halves of four symbols and one **middle** symbol give

    count = Σ over sets S and middle options t that are disjoint:  f₁(S) · f₂(the other cells),

where f(S) is the number of ways for a half to cover exactly S. Some of the empty cells are **key** cells. A
**colouring** is the key cells that the second half covers, and the halves are tabulated for one colouring at a time.

`prefixes` splits a count into squares that this takes, `lists` and `tables` prepare the join in `kernel`,
and `counter` drives it.
"""
