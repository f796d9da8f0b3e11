"""Bit tricks for kernels."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from .jit import inline


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    """The number of bits set."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest bit set, or 64 if there is none."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), emit


@intrinsic
def variable(_: Any, number: Any) -> Any:
    """A plain int64. Numba would compile a callee once more for a constant, or for a narrower type."""
    return types.int64(types.int64), lambda context, builder, signature, args: args[0]


@intrinsic
def at(_: Any, index: Any) -> Any:
    """Marks a hot index as not negative, which spares Numba's check for counting from the end."""
    return types.uint64(types.int64), lambda context, builder, signature, args: args[0]


@inline
def hashed(word: int, slots: int) -> int:
    """One of a power of two of slots. The product is unsigned, since LLVM assumes that a signed one never wraps."""
    return at(variable(np.uint64(word) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)) & slots - 1)


@inline
def append_bits(out: np.ndarray, size: int, first: int, word: int, unrolled: int) -> int:
    """Appends `first` plus the position of each bit set, and returns the new size. It may scribble past that."""
    end = size + popcount(word)
    while True:  # several at a time, needed or not, so that this branch is easy to predict
        for k in range(unrolled):
            out[at(size + k)] = first + lowest_bit(word)
            word &= word - 1
        size += unrolled
        if word == 0:
            return end
