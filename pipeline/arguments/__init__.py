"""Checks the values that users give, whether as flags, as keys of a config or as Python arguments."""
