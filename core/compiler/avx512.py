"""Three AVX-512 instructions that LLVM does not find by itself. Kernels use them only where AVAILABLE."""

from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic

from .simd import Vector, broadcast

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
AVAILABLE = {"+avx512bw", "+avx512vbmi2"} <= set(_FEATURES.split(","))


def _call(builder: Any, name: str, returns: Any, *args: Any) -> Any:
    signature = ir.FunctionType(returns, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.x86.avx512.{name}"), args)


@intrinsic
def pick_lanes(_: Any, picked: Any, low: Any, high: Any, places: Any, first: Any) -> Any:
    """Looks up 64 entries of a 16-bit table, which `low` and `high` hold from the place `first` on.

    Returns `picked`, with that entry in each lane whose place in `places` is among the 64.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = picked.llvm()
        offsets = builder.sub(args[3], broadcast(builder, kind, args[4]))
        entries = _call(builder, "vpermi2var.hi.512", kind, args[1], offsets, args[2])
        return builder.select(builder.icmp_unsigned("<", offsets, kind([64] * 32)), entries, args[0])

    return picked(picked, picked, picked, picked, types.int64), emit


@intrinsic
def multiply_pairs(_: Any, left: Any, right: Any) -> Any:
    """Multiplies signed 16-bit lanes, and returns the sum of each two neighbouring products in a 32-bit lane."""
    sums = Vector(types.uint32)
    return sums(left, right), lambda context, builder, _, args: _call(builder, "pmaddw.d.512", sums.llvm(), *args)


@intrinsic
def first_positions(_: Any, array: Any, word: Any) -> Any:
    """Returns the positions of a word's lowest set bits, as many as fill a vector of the array's element type."""
    positions, every = Vector(array.dtype), Vector(types.uint8).llvm()

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.bitcast(args[1], ir.VectorType(ir.IntType(1), 64))
        packed = _call(builder, "mask.compress.v64i8", every, every(list(range(64))), every(list(range(64))), chosen)
        first = ir.VectorType(ir.IntType(32), positions.lanes)(list(range(positions.lanes)))
        return builder.zext(builder.shuffle_vector(packed, packed, first), positions.llvm())

    return positions(array, types.int64), emit
