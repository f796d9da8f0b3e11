"""Counts and lists the completions of a partial square: the seeds that agree with all its filled cells.

It backtracks over the diagonals' cells with bit masks, then over whole rows with lists, then over the last rows with
bitsets. The time grows with the number of seeds found, at tens of millions a second on one core, and the memory is
fixed. docs/backtracking.md explains the method.
"""
