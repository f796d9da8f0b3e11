"""The decorators that compile kernels and their helpers."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from .cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing: callers own the buffers. So they can do without reference counts (_nrt).
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compiles a function that Python calls. It releases the GIL, and is cached on disk."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)  # Numba has no public way to give one function its own cache
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compiles a function that only kernels call. Having no Python wrapper, it compiles faster."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Compiles a helper of a hot loop into its callers."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True, **_OPTIONS}
    return cast(Function, numba.njit(**options)(function))
