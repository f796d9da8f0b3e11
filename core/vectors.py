"""A 64-byte vector type for kernels.

The LLVM operations are target-neutral: a vector is one register with AVX-512, two with AVX2, four with NEON.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

VECTOR_BYTES = 64


def aligned(shape: int | tuple[int, ...], dtype: type) -> np.ndarray:
    """A zeroed array that starts on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + VECTOR_BYTES, np.uint8)
    skip = -raw.ctypes.data % VECTOR_BYTES
    return raw[skip : skip + size].view(dtype).reshape(shape)


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.lanes = 8 * VECTOR_BYTES // dtype.bitwidth
        super().__init__(f"Vector({dtype})")

    def llvm(self) -> Any:
        return ir.VectorType(ir.IntType(self.dtype.bitwidth), self.lanes)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm())


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    vector = Vector(array_type.dtype)
    array = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        for end in (offset, builder.add(offset, offset.type(vector.lanes - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.bitcast(builder.gep(array.data, [offset]), vector.llvm().as_pointer())


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """The vector that starts at an element of a contiguous array, counted as if it were flat."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, array, *args), align=1, typ=Vector(array.dtype).llvm())

    return Vector(array.dtype)(array, types.int64), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, array, *args[:2]), align=1)

    return types.void(array, types.int64, Vector(array.dtype)), emit


@intrinsic
def zeros(_: Any, array: Any) -> Any:
    """A vector of zeros, of the array's element type."""
    vector = Vector(array.dtype)
    return vector(array), lambda context, builder, signature, args: vector.llvm()(None)


@intrinsic
def zero_lanes(_: Any, vector: Any) -> Any:
    """A bit for each lane that holds zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        is_zero = builder.icmp_unsigned("==", args[0], vector.llvm()(None))
        return builder.zext(builder.bitcast(is_zero, ir.IntType(vector.lanes)), ir.IntType(64))

    return types.int64(vector), emit


def _lane_by_lane(instruction: Callable[..., Any]) -> Any:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return left(left, left), lambda context, builder, signature, args: instruction(builder, *args)

    return apply


def _define(python_operator: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    apply = _lane_by_lane(instruction)

    @overload(python_operator, jit_options={"forceinline": True, "_nrt": False})
    def _(left, right):  # type: ignore[no-untyped-def]  # Numba wants it to match the lambda
        return (lambda left, right: apply(left, right)) if isinstance(left, Vector) else None


and_not = _lane_by_lane(lambda builder, left, right: builder.and_(left, builder.not_(right)))
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.xor, ir.IRBuilder.xor)
