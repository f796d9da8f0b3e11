"""Table lookups and choices within a vector of bytes. Each takes 16, 32 or 64 bytes, on any processor."""

from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .lanes import concatenated, shuffled
from .simd import FEATURES, broadcast, call_llvm, elementwise


def _where_zero(builder: Any, test: Any, chosen: Any, other: Any) -> Any:
    return builder.select(builder.icmp_unsigned("==", test, test.type(None)), chosen, other)


@intrinsic
def where_zero(_: Any, test: Any, chosen: Any, other: Any) -> Any:
    """Returns the lanes of `chosen` where `test` is zero, and those of `other` elsewhere."""
    return test(test, test, test), lambda context, builder, _, args: _where_zero(builder, *args)


def _halves(builder: Any, vector: Any) -> list[Any]:
    half = vector.type.count // 2
    return [shuffled(builder, vector, vector, list(range(first, first + half))) for first in (0, half)]


def _by_permute(builder: Any, table: Any, indices: Any) -> Any:
    return call_llvm(builder, f"x86.avx512.permvar.qi.{8 * table.type.count}", table.type, table, indices)


def _by_shuffle(builder: Any, table: Any, indices: Any) -> Any:
    """AVX2 shuffles each half of a register apart, so each half gets a copy of the table."""
    copies = concatenated(builder, [table] * (indices.type.count // 16))
    name = "x86.ssse3.pshuf.b.128" if indices.type.count == 16 else "x86.avx2.pshuf.b"
    return call_llvm(builder, name, indices.type, copies, builder.and_(indices, indices.type(15)))


def _lane_by_lane(builder: Any, table: Any, indices: Any) -> Any:
    found, indices = indices.type(None), builder.and_(indices, indices.type(15))
    for lane in map(ir.IntType(32), range(indices.type.count)):
        entry = builder.extract_element(table, builder.extract_element(indices, lane))
        found = builder.insert_element(found, entry, lane)
    return found


class _Way(NamedTuple):
    """An emitter, with the processor features that it needs, and the widest table and vector that it takes."""

    emit: Callable[[Any, Any, Any], Any]
    features: set[str]
    entries: int
    lanes: int


# LLVM can turn `_lane_by_lane` into one shuffle, but not once it has moved part of it out of a loop.
_WAYS = [
    _Way(_by_permute, {"avx512vbmi", "avx512vl"}, 64, 64),
    _Way(_by_shuffle, {"avx2"}, 16, 32),
    _Way(_lane_by_lane, set(), 16, 16),
]
_WAY = next(way for way in _WAYS if way.features <= FEATURES)


def _look_up(builder: Any, table: Any, indices: Any) -> Any:
    """Emits `look_up`. A table or a vector of indices that is too wide for one instruction is split in two."""
    if indices.type.count > _WAY.lanes:
        return concatenated(builder, [_look_up(builder, table, half) for half in _halves(builder, indices)])
    if table.type.count > _WAY.entries:
        low, high = (_look_up(builder, half, indices) for half in _halves(builder, table))
        return _where_zero(builder, builder.and_(indices, indices.type(table.type.count // 2)), low, high)
    return _WAY.emit(builder, table, indices)


look_up = elementwise(_look_up)  # look_up(table, indices) is table[indices % lanes]


@intrinsic
def look_up_in_word(_: Any, word: Any, indices: Any) -> Any:
    """Returns the bytes of a word at some indices, which must be below 8."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        entries = min(_WAY.entries, indices.lanes)
        copies = broadcast(builder, ir.VectorType(ir.IntType(64), entries // 8), args[0])
        return _look_up(builder, builder.bitcast(copies, ir.VectorType(ir.IntType(8), entries)), args[1])

    return indices(types.int64, indices), emit
