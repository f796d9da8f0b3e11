"""Counts the normalized seeds that a group of moves fixes (see docs/folding.md).

A move **fixes** a seed if its image only renames the symbols: in the literature, the move is then an autotopism, or an
autoparatopism if it transposes. Such a seed is a partition of the board into diagonal transversals that the group
permutes. An orbit of cells is a **folded cell**, and an orbit of disjoint transversals is an **option**, so the seed is
an exact cover of the folded cells by options. For each filling, the options are split into two **halves**, and

    count = Σ over sets S of folded cells:  f₁(S) · f₂(the other cells),

where f(S) is the number of ways for a half to cover exactly S. A **bisection** splits the board into a top and a
bottom. An option's two parts interact only through its **boundary**: the lines that its top leaves free. So f, as a
matrix of bottom sets by top sets, is a sum of outer products, one for each choice of boundaries.

`moves` and `board` fold the board, `cases` chooses fillings, bisections and halves, `options` and `profiles` prepare
the kernel in `join`, which is built from `unions` and `rows`, and `counter` drives it. `burnside` turns such counts
into numbers of main classes.
"""
