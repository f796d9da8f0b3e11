"""The decorators that compile kernels, and the cache that keeps them."""

import getpass
import logging
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from .fingerprint import CORE, fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing: callers own the buffers. So they can do without reference counts (_nrt).
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compiles a function that Python calls. It releases the GIL, and is cached on disk."""
    users_folder = numba.config.CACHE_DIR
    folder = _cache_folder(users_folder)
    numba.config.CACHE_DIR = folder  # read once, as the function is decorated
    try:
        return cast(Function, numba.njit(cache=bool(folder), **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def helper(function: Function) -> Function:
    """Compiles a function that only kernels call. Having no Python wrapper, it compiles faster."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Compiles a helper of a hot loop into its callers."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True, **_OPTIONS}
    return cast(Function, numba.njit(**options)(function))


@cache
def _cache_folder(preferred: str) -> str:
    """The first folder that we can write, named by all the sources: Numba misses a change to a callee."""
    name = fingerprint(CORE) + ("-checked" if numba.config.BOUNDSCHECK else "")
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    for base in (
        Path(preferred or user_cache, "magicseeds"),
        Path(tempfile.gettempdir(), f"magicseeds-{user}"),
    ):
        try:
            base.mkdir(mode=0o700, parents=True, exist_ok=True)
            if isinstance(user, int) and base.stat().st_uid != user:
                continue  # a cache holds code: never load another user's
            (base / name).mkdir(exist_ok=True)
            tempfile.TemporaryFile(dir=base / name).close()
            return str(base / name)
        except OSError:
            continue
    return ""


class _CompileNotice(event.Listener):
    """Logs once that kernels are being compiled, since that is a pause worth explaining."""

    given = False

    def on_start(self, compiling: event.Event) -> None:
        if not self.given and compiling.data["dispatcher"].py_func.__module__.startswith("magicseeds."):
            self.given = True
            logging.getLogger("magicseeds").info("Compiling the kernels; this happens on first use only.")

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
