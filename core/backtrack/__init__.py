"""Pruned backtracking: cells by bit masks, then whole rows by lists, then rows by bitsets."""
