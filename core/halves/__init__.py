"""Counts the normalized seeds of orders 5 to 10 by splitting the symbols into two halves.

Let f(S) be the number of ways for a half to cover exactly the cells S. The count is the sum over S of f₁(S) · f₂(the
other cells). So the cost follows the number of ways to place a half, and not the number of seeds: a shard of order 9
takes up to about a second. docs/halves.md explains the method and its words.
"""
