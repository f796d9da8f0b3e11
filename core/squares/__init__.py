"""Squares as arrays and as strings: their lines, their sums and their symmetries."""
