"""The jobs that make a dataset of squares."""
