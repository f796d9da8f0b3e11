"""Partitions of the board into transversals: the search behind the kinds of seed, and behind mates.

The cells of one symbol are a transversal. So each symbol has a list of **options**, and a square is one option from
each list, no two of which clash. The search takes each option of the shortest list, and keeps of the other lists what
fits it. A **rule** says what clashes. docs/kinds.md explains the method.
"""
