"""The mathematics. NumPy and Numba only: no Dask, no files, no printing."""

from .errors import InputError
from .lazy import lazy_exports

__all__ = ["InputError", "from_string", "to_string"]

__getattr__ = lazy_exports(__name__, {".notation": ["from_string", "to_string"]})
