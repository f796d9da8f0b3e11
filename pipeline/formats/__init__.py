"""Reads and writes squares: as text, for every command, and as Arrow columns."""

import lazy_loader

# The writers, in __init__.pyi, load on first use, so that `--help` need not wait for NumPy and Arrow.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
