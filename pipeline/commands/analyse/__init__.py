"""The command `analyse`, which adds properties to the squares that a user gives."""
