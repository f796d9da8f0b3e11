"""The mathematics of seeds and magic squares. It knows nothing of Dask, stored runs or the command line."""

import lazy_loader

# The names are listed in __init__.pyi. Each loads on first use, so that `--help` need not wait for NumPy and Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
