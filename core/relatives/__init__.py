"""Finds the relatives of a Latin square that have a mate (see docs/hunting.md).

A cell of a Latin square is a row, a column and a symbol. Any two of those can be its place, which gives three
**conjugates**. In one of them, two transversals can be moved onto the diagonals if they **pair the rows off**: the
second takes in row r the column that the first takes in row r′, and the reverse. In an odd order they meet in the one
row that is left over. The seeds that arise so are the square's **relatives**. A. Belyshev's programs use this idea too.

All the relatives share the square's transversals, so those are listed once. A relative's diagonal transversals are the
ones that meet each of its two diagonals once.
"""
