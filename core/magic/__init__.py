"""Constructions of magic squares: the classical ones, and those from orthogonal seeds.

    M = n·A + B + 1

M is magic if A and B are orthogonal seeds with symbols from 0. Every line holds each symbol of both seeds once, so all
lines have the same sum, and orthogonality makes all the entries different. See docs/magic.md.

Cost: about n² steps for a square, and n² log n to build and check a pair.

Sources:
    Squares from two orthogonal Latin squares: L. Euler, "Investigations on a New Type of Magic Square" (1782).
    `classical` has the methods known as de la Loubère's and as J. H. Conway's LUX. Linear seeds, direct products
    and starters are standard constructions of design theory. The stored starters come from this project's own search.
"""
