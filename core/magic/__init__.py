"""Constructions of magic squares: the classical ones, and those from orthogonal seeds."""
