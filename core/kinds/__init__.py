"""The special kinds of seed, and the search for them.

    seeds of a kind = the sum, over the starts, of weight × the partitions of the board into that start's options

A **start** is a filling of the diagonals, or just the main diagonal. Its weight is the size of its orbit under the
moves that preserve the kind. `table` defines the kinds, `lists` builds each symbol's options, and `space` chooses
the starts. The search itself is in `partitions`. See docs/kinds.md.

Cost: listing one symbol's options takes at most about n! steps. The search is exponential in the order.

Sources:
    The kinds and their published counts are those of the OEIS: A287761, A333367, A287649, A287650, A293777 and
    A338620. Expressing every kind as one rule for the same search is this project's own design.
"""
