"""Loubère walks: one at a time, by the million, and the rules that predict them."""
