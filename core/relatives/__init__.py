"""Finds the relatives of a Latin square that have a mate (see docs/hunting.md).

An entry of a Latin square is a triple (row, column, symbol). Permuting those roles gives its **conjugates**, or
parastrophes: three, up to transposition. In one of them, two transversals can be moved onto the diagonals if they are
**symmetrically placed**: they differ by an involution, with one fixed point in an odd order and none in an even one.
This is diagonalization, as in A. Belyshev's programs, and the seeds that it gives are the square's **relatives**.

All the relatives share the square's transversals, so those are listed once. A relative's diagonal transversals are the
ones that meet each of its two diagonals once.
"""
