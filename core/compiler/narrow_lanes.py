"""More operations on vectors, for sums of small unsigned numbers. Like those of `simd`, they suit any processor."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .simd import VECTOR_BYTES, Vector, broadcast, call_llvm, lane_by_lane, vector_pointer

TILE = VECTOR_BYTES // 2  # the 16-bit lanes of a vector


def _llvm_operation(name: str) -> Any:
    return lane_by_lane(lambda builder, left, right: call_llvm(builder, name, left.type, left, right))


add_saturated = _llvm_operation("uadd.sat")  # a sum that is too large becomes the largest number that fits
maximum = _llvm_operation("umax")
minimum = _llvm_operation("umin")


def _shift(instruction: Any) -> Any:
    @intrinsic
    def shifted(_: Any, vector: Any, bits: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return instruction(builder, args[0], broadcast(builder, vector.llvm(), args[1]))

        return vector(vector, types.int64), emit

    return shifted


shift_left = _shift(ir.IRBuilder.shl)
shift_right = _shift(ir.IRBuilder.lshr)


@intrinsic
def as_lanes_of(_: Any, array: Any, vector: Any) -> Any:
    """Returns the same bytes as a vector of the array's element type."""
    result = Vector(array.dtype)
    return result(array, vector), lambda context, builder, _, args: builder.bitcast(args[1], result.llvm())


@intrinsic
def greatest(_: Any, vector: Any) -> Any:
    """Returns the greatest of the lanes, which must be narrower than 64 bits."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(call_llvm(builder, "vector.reduce.umax", vector.llvm().element, *args), ir.IntType(64))

    return types.int64(vector), emit


@intrinsic
def any_lane_is(_: Any, vector: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        equal = builder.icmp_unsigned("==", args[0], broadcast(builder, vector.llvm(), args[1]))
        return call_llvm(builder, "vector.reduce.or", ir.IntType(1), equal)

    return types.boolean(vector, types.int64), emit


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Asks for an element's cache line to be brought to the second-level cache. The offset may be out of bounds."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data, number = context.make_array(array)(context, builder, args[0]).data, ir.IntType(32)
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, number(0), number(2), number(1)])

    return types.void(array, types.int64), emit


@intrinsic
def store_past_caches(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Stores a vector that will not be read soon, without displacing others. Its address must be on a cache line."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        stored = builder.store(args[2], vector_pointer(context, builder, array, *args[:2]), align=VECTOR_BYTES)
        stored.set_metadata("nontemporal", builder.module.add_metadata([ir.IntType(32)(1)]))

    return types.void(array, types.int64, Vector(array.dtype)), emit
