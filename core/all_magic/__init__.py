"""Counts, lists, completes and draws all the magic squares of the numbers 1 to n² (see docs/all-magic.md).

Two searches answer the same `Query`. That of `series` chooses whole lines, and is far faster where few cells are given,
up to order 6. That of `cells` fills one cell at a time, at any order. `chain` draws random squares.

Cost: exponential in n² for both searches.

Sources:
    Rows and columns as partitions into magic series: the outline by which H. Mino counted order 6.
    The estimates follow D. E. Knuth, "Estimating the Efficiency of Backtrack Programs", Math. Comp. 29 (1975).
    Keeping many paths at each level is known as stochastic enumeration.
"""
