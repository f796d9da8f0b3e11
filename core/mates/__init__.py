"""Transversals of a Latin square, and its mates: the partitions of the board into diagonal transversals."""
