"""Loubère walks, which fill a square by a fixed step and a fixed jump. docs/loubere.md explains them.

Walking a square and judging its sums costs about n² steps. Predicting the same verdict costs a few greatest common
divisors.
"""
