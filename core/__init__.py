"""The mathematics. NumPy and Numba only: no Dask, no files, no printing."""

from .errors import InputError
from .lazy import lazy_exports

__all__ = ["InputError", "Walk", "check_sums", "from_string", "predict", "to_string", "walk_square"]

__getattr__ = lazy_exports(
    __name__,
    {
        ".loubere.rules": ["predict"],
        ".loubere.walk": ["Walk", "walk_square"],
        ".magic": ["check_sums"],
        ".notation": ["from_string", "to_string"],
    },
)
