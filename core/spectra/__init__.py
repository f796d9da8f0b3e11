"""Searches for seeds with as many different values of a property as it can find (see docs/spectra.md).

The search moves among Latin squares, and makes seeds of only a few. A square's **key** is its number of intercalates or
of transversals, which all its relatives share. The archive keeps one square for each key, its **elite**, and a **walk**
goes on from an elite or from a fresh start, mostly by steps that keep some of the square's symmetry.

`search` chooses the walks, and `collectors` turns their squares into seeds. `points` defines how symmetries are held.

Everything here defines stored blocks: the constants, the use of the random streams, and the order in which
`find_transversals` lists. A change to any of them needs a new plan name.

Sources:
    The archive: J.-B. Mouret and J. Clune, "Illuminating search spaces by mapping elites" (2015), arXiv:1504.04909.
"""
