"""Exports that load on first use, so that `--help` need not wait for NumPy, Numba and Dask."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def lazy_exports(package: str, homes: dict[str, list[str]]) -> Callable[[str], Any]:
    """A package's `__getattr__`, from the names that each of its modules gives."""

    def find(name: str) -> Any:
        for module, names in homes.items():
            if name in names:
                return getattr(import_module(module, package), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
