"""Partitions the board into transversals. This is the search behind the kinds of seed, and behind mates.

The cells of one symbol take one cell from each row and column. So each symbol has a list of such sets, its **options**,
and a square is one option from each list, no two of which conflict, or **clash**. A **rule** says what clashes.

    count(lists) = the sum, over each option t of the shortest list, of count(the other lists without t's clashes)
    count(no lists) = 1

`options` defines options and rules, `frames` stores lists as bitsets, `kernel` is the search, `search` drives it from
Python, and `sizes` estimates and splits it. See docs/kinds.md.

Cost: exponential in the order. Each choice costs one AND and one popcount for every 512 bits of the lists' bitsets.

Sources:
    This is an exact cover search that branches on the shortest list, like Algorithm X in D. E. Knuth, "Dancing
    Links" (2000), arXiv:cs/0011047. The bitset frames that replace its linked lists are this project's own design.
    The size estimate: D. E. Knuth, "Estimating the Efficiency of Backtrack Programs", Math. Comp. 29 (1975).
"""
