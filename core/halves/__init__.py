"""Counts the normalized seeds of orders 5 to 10 by splitting the symbols into two halves.

Let f₁(S) and f₂(S) be the numbers of ways for the first and the second half to cover exactly the cells S, and let S′ be
the other cells. Then

    count = Σ_S f₁(S) · f₂(S′).

In an odd order the centre symbol is in neither half, so the sum also runs over its transversals T that are disjoint
from S, and S′ excludes T. The sum is divided into shards by the cells that S has on the anti-diagonal and in the
central rows and columns. One shard of each orbit is counted, and weighted. `odd.count_odd` and `even.count_even` are
the entry points.

The cost grows with the number of ways to place a half, and not with the number of seeds. Order 9 has 2,226 shards, of
up to about a second each. Order 10 takes far longer than by quarters; docs/benchmarks.md has the figures.

The method is this project's own use of meet-in-the-middle. docs/halves.md explains it and defines its words. These
sources give the counts that it is checked against, and the earlier method, which enumerates the squares.

Sources:
    OEIS A274171, the number of normalized diagonal Latin squares, https://oeis.org/A274171.
    S. Kochemazov, O. Zaikin, E. Vatutin and A. Belyshev, "Enumerating Diagonal Latin Squares of Order Up to 9", Journal
        of Integer Sequences 23 (2020), Article 20.1.2.
"""
