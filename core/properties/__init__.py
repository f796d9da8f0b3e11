"""The properties of Latin squares that a dataset can have as columns."""
