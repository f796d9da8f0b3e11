"""Constructions of magic squares: classical ones, direct ones for special squares, and those from orthogonal seeds.

    M = n·A + B + 1

M is magic if A and B are orthogonal seeds (ODLS) with symbols from 0. Every line holds each symbol of both seeds once,
so all lines have the same sum, and orthogonality makes all the entries different. See docs/magic.md.

Cost: about n² steps for a square, and n² log n to build and check a pair.

Sources:
    Squares from two orthogonal Latin squares: L. Euler, "Investigations on a New Type of Magic Square" (1782).
    `classical` has the methods known as de la Loubère's, as Strachey's and as J. H. Conway's LUX. That the orders
    6, 10, 14, … have no pandiagonal or associative square is a classical result. Linear seeds, direct
    products and starters are standard constructions of design theory. The stored starters come from our own search.
"""
