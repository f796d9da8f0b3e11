"""An AVX-512 instruction that LLVM does not find by itself. Kernels use it only where AVAILABLE."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .processor import FEATURES
from .simd import Vector

AVAILABLE = FEATURES.issuperset({"avx512bw", "avx512vbmi2"})


def _call(builder: Any, name: str, returns: Any, *args: Any) -> Any:
    signature = ir.FunctionType(returns, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.x86.avx512.{name}"), args)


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
