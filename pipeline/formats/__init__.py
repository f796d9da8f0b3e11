"""Reads and writes squares: as text, for every command, and as Arrow columns."""
