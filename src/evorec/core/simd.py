"""64-byte vectors for kernels, where the loops are too short for the compiler to vectorise.

`load` gives 8 doubles or 16 floats, and `load_half` half as many. Vectors support `+`, `-`, `*`
and `abs`; a plain number on the right of an operator is repeated in every lane. LLVM maps them to
whatever registers the processor has, and the arithmetic is the same on all of them. They exist
only inside kernels.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model

from evorec.core.kernels import kernel

BYTES = 64
DOUBLES, FLOATS = BYTES // 8, BYTES // 4


class _Vector(types.Type):
    def __init__(self, element: Any, size: int = BYTES) -> None:
        self.element, self.lanes = element, size * 8 // element.bitwidth
        super().__init__(f"Vector({element} x {self.lanes})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = manager.lookup(vector.element).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: _Vector) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    start = context.cast(builder, args[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        for index in (start, builder.add(start, start.type(vector.lanes - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    pointer = context.get_value_type(vector).as_pointer()
    return builder.bitcast(builder.gep(array.data, [start]), pointer)


def _loader(size: int) -> Any:
    @intrinsic
    def load(typing: Any, array: Any, start: Any) -> Any:
        """The vector at a flat position of a C-contiguous array."""
        vector = _Vector(array.dtype, size)

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.load(_address(context, builder, signature, args, vector), align=1)

        return (vector(array, start), generate) if array.layout == "C" else None

    return load


load, load_half = _loader(BYTES), _loader(BYTES // 2)


@intrinsic
def store(typing: Any, array: Any, start: Any, vector: Any) -> Any:
    """Write a vector at a flat position of a C-contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector), align=1)

    matches = array.layout == "C" and vector.element == array.dtype
    return (types.none(array, start, vector), generate) if matches else None


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """A vector with this float in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _repeat(builder, args[0], context.get_value_type(signature.return_type))

    return _Vector(number)(number), generate


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of the lanes, added pairwise in a fixed order."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        partial, half = args[0], vector.lanes // 2
        while half:
            low, high = (_lanes(builder, partial, range(at, at + half)) for at in (0, half))
            partial, half = builder.fadd(low, high), half // 2
        return builder.extract_element(partial, cgutils.int32_t(0))

    return vector.element(vector), generate


@intrinsic
def at_least(typing: Any, vector: Any, number: Any) -> Any:
    """A word with a bit for each of 64 unsigned bytes, set where the byte is this large."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bound = _repeat(builder, context.cast(builder, args[1], number, types.uint8), args[0].type)
        return builder.bitcast(builder.icmp_unsigned(">=", args[0], bound), ir.IntType(BYTES))

    return (types.uint64(vector, number), generate) if vector == _Vector(types.uint8) else None


@kernel
def aligned_zeros(size: int, dtype: Any) -> Any:
    """Zeros that start on a cache line, so that no vector straddles two."""
    padded = np.zeros(size + FLOATS, dtype)
    skip = (BYTES - np.int64(padded.ctypes.data % BYTES)) % BYTES // padded.itemsize
    return padded[skip : skip + size]


def _lanes(builder: Any, vector: Any, picks: Any) -> Any:
    mask = ir.Constant(ir.VectorType(cgutils.int32_t, len(picks)), list(picks))
    return builder.shuffle_vector(vector, vector, mask)


def _repeat(builder: Any, number: Any, vector_type: Any) -> Any:
    first = builder.insert_element(vector_type(ir.Undefined), number, cgutils.int32_t(0))
    return _lanes(builder, first, [0] * vector_type.count)


def _define(symbol: Any, instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            first, second = args
            if right != left:
                number = context.cast(builder, second, right, left.element)
                second = _repeat(builder, number, first.type)
            return getattr(builder, instruction)(first, second)

        return left(left, right), generate

    @overload(symbol, strict=False)
    def choose(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if isinstance(left, _Vector) else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


@intrinsic
def _magnitudes(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name = f"llvm.fabs.v{vector.lanes}f{vector.element.bitwidth}"
        kind = ir.FunctionType(args[0].type, [args[0].type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return vector(vector), generate


@overload(abs, strict=False)
def _abs(vector: Any) -> Any:
    return (lambda vector: _magnitudes(vector)) if isinstance(vector, _Vector) else None
