"""Counting by halves, for orders 5 to 10. docs/halves.md explains the method and its words."""
