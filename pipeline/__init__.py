"""The Python API of magicseeds. Every command has a function here, whose keywords are the command's flags.

>>> from magicseeds.pipeline import count
>>> count(5).normalized
8
"""

import lazy_loader

# The names are listed in __init__.pyi. Each loads on first use, so that `--help` need not wait for Numba and Dask.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
