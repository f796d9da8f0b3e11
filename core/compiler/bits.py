"""Bit operations and integer casts for kernels."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from .jit import inline


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    """Returns the number of bits that are set."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """Returns the position of the lowest bit that is set, or 64 if there is none."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), emit


@intrinsic
def as_int64(_: Any, number: Any) -> Any:
    """Casts a number to int64. Without it, Numba compiles a callee again for a constant or a narrower type."""
    return types.int64(types.int64), lambda context, builder, signature, args: args[0]


@intrinsic
def unsigned(_: Any, index: Any) -> Any:
    """Casts an index to unsigned, which skips Numba's check for a negative index in a hot loop."""
    return types.uint64(types.int64), lambda context, builder, signature, args: args[0]


@inline
def has_zero_digit(word: int, ones: int, bits: int) -> bool:
    """Returns whether one of a word's digits of `bits` bits is 0. `ones` has a 1 in each digit to test."""
    return ((word - ones) & ~word & (ones << (bits - 1))) != 0  # only a zero digit starts a borrow


@inline
def sum_over_bits(word: int, values: np.ndarray) -> int:
    """Returns the sum of the values at the positions of a word's set bits."""
    total = 0
    while word:
        total += values[unsigned(lowest_bit(word))]
        word &= word - 1
    return total


@inline
def hashed(word: int, slots: int) -> int:
    """Returns a word's slot in a hash table of `slots` entries, which must be a power of two.

    The product is unsigned, since LLVM assumes that a signed one never wraps.
    """
    return unsigned(as_int64((np.uint64(word) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(40)) & (slots - 1))


@inline
def append_bits(out: np.ndarray, size: int, first: int, word: int, unrolled: int) -> int:
    """Appends `first` plus the position of each set bit of a word to a list, and returns the list's new size.

    Args:
        out: The list's buffer, one-dimensional. Up to `unrolled` entries past the new end may be overwritten.
        size: The number of entries in the list so far.
        first: The number to add to each position.
        word: The bits.
        unrolled: How many entries each pass of the loop writes.
    """
    end = size + popcount(word)
    while True:  # several at a time, needed or not, so that this branch is easy to predict
        for k in range(unrolled):
            out[unsigned(size + k)] = first + lowest_bit(word)
            word &= word - 1
        size += unrolled
        if word == 0:
            return end
