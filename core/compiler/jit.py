"""The decorators that compile kernels and their helpers, and the disk cache that replaces Numba's own.

Numba's cache misses a change to a callee, trusts a damaged file, and numbers its files through an index that two
processes can write at once. Here each version of a package has its own folder, and each signature of a kernel has one
file with a checksum. There is no index, and nothing is written until a kernel is first called.
"""

import hashlib
import logging
import pickle
import sys
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from .cache_folders import CacheFolders
from .fingerprint import SourceSnapshot

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing: callers own the buffers. So they need no reference counting (_nrt).
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy"}

_SOURCES = SourceSnapshot()  # taken at import, before any module that defines a kernel has finished loading


def _short_hash(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


@cache
def _folders(processor: tuple[str, ...]) -> CacheFolders:
    """Returns the cache for this compiler. `processor` holds Numba's target triple, CPU name and CPU features."""
    versions = (sys.implementation.cache_tag, getattr(sys, "abiflags", ""), np.__version__, llvmlite.__version__)
    settings = (bool(numba.config.BOUNDSCHECK), repr(numba.config.OPT))
    return CacheFolders(_short_hash(processor, numba.__version__, versions, settings), numba.config.CACHE_DIR)


@cache
def _log_compiling() -> None:
    """Logs, once in a process, that kernels are being compiled."""
    logging.getLogger("magicseeds").info("Compiling the kernels; this happens on first use only.")


class KernelCache(NullCache):
    """The cache of one kernel. Numba calls it under its compiler lock, so only one thread is in it at a time.

    A kernel is not cached if it is defined outside core/, or if its sources were edited while the process ran.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__name__}"
        self._package = function.__module__.partition("magicseeds.core.")[2].partition(".")[0]

    def _key(self, signature: Any) -> str:
        return f"{self._name}-{_short_hash(str(signature))}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Returns the kernel as compiled for this signature, or None, which makes Numba compile it."""
        rtsys.initialize(context)  # Numba's own cache also imports the rest of the compiler, which takes longer
        if sources := _SOURCES.key(self._package):
            for stored in _folders(context.codegen().magic_tuple()).read(sources, self._key(signature)):
                try:
                    return CompileResult._rebuild(context, *pickle.loads(stored))
                except Exception:  # unpickling can raise anything, and recompiling is the right answer to all of it
                    continue
        _log_compiling()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Stores a kernel that was just compiled, unless it holds addresses that are valid only in this process."""
        if not compiled.library.has_dynamic_globals and (sources := _SOURCES.key(self._package)):
            _folders(compiled.codegen.magic_tuple()).write(sources, self._key(signature), dumps(compiled._reduce()))


def kernel(function: Function) -> Function:
    """Compiles a function that Python calls. It releases the GIL, and is cached on disk."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)  # Numba has no public way to give one function its own cache
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compiles a function that only kernels call. It has no Python wrapper, so it compiles faster."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Compiles a helper that is always inlined into its callers, for use in hot loops."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True, **_OPTIONS}
    return cast(Function, numba.njit(**options)(function))


def macro(function: Function) -> Function:
    """Pastes a helper into its one caller before compiling. Otherwise LLVM would compile all its callees once more."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))
