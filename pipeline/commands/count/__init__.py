"""The command `count`, with one job for each method."""
