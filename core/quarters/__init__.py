"""Counting by quarters, for orders 6, 8 and 10. docs/quarters.md explains the method and its words.

The symbols are split in two halves, and f(S) is the number of ways for a half to cover exactly the cells S. The count
is a sum of f(S) · f(the other cells). Cutting the board across as well makes f a product of three sparse matrices, so
the work is sums of whole vectors. Order 10 visits 5.5·10¹¹ footprints S, with 88 values of f and 1936 products each.
"""
