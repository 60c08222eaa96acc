"""Running compute shaders and OpenCL kernels on NumPy arrays, in place."""

from __future__ import annotations

import io
import math
import operator
import sys
from collections.abc import Mapping, Sequence
from ctypes import Array, byref, c_uint32, pointer
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._calls import Context, Output
from ._images import Place, Sampler, Variables, numbers_of
from ._modules import Rules, Source, read, validation_of
from ._native import Parameter, core, llvm

Bindings = Mapping[Any, ArrayLike]  # By Place. To say so would refuse a dict[str, ...], since keys are invariant.
Specs = Mapping[int, bool | int | float | str]


def unsigned(number: int, bits: int = 32) -> int:
    """ctypes would wrap a number that does not fit."""
    if not 0 <= operator.index(number) < 1 << bits:
        raise ValueError(f"{number} is not a count of at most {bits} bits")
    return operator.index(number)


def sizes_of(sizes: int | Sequence[int]) -> tuple[Array[c_uint32], int]:
    given = np.atleast_1d(sizes).tolist()
    if not 1 <= len(given) <= 3:
        raise ValueError(f"expected one to three sizes, not {sizes}")
    return (c_uint32 * 3)(*map(unsigned, given)), len(given)


def place_of(parameter: Parameter) -> tuple[int, int, int]:
    return parameter.set, parameter.binding, parameter.element


def names_of(parameter: Parameter) -> list[str]:
    return [name.decode(errors="replace") for name in (parameter.name, parameter.block_name) if name]


class Kernel:
    """An entry point, compiled for this CPU. Threads may run it at once.

    `local_size` is for a kernel that states none, and `specs` gives specialization constants by their SpecId. The code
    is made for the `formats` of its images, such as "rgba8", where the module states none, and for its `samplers`. With
    `check`, a run raises Fault at the first access out of bounds, data race, divergent barrier or uninitialized value.
    """

    def __init__(
        self,
        source: Source,
        *,
        entry: str | None = None,
        local_size: int | Sequence[int] = 0,
        specs: Specs | None = None,
        formats: Mapping[Any, str] | None = None,
        samplers: Mapping[Any, Sampler] | None = None,
        subgroup_size: int = 0,
        check: bool = False,
        large_buffers: bool = False,
        env: str | None = None,
        rules: Rules = Rules.DEFAULT,
    ) -> None:
        self._module = read(source, env=env, extensions="+SPV_KHR_abort")
        texts = [_native.SpecValue(unsigned(id), str(value).lower().encode()) for id, value in (specs or {}).items()]
        values, bits = (_native.SpecValue * len(texts))(*texts), (_native.SpecBits * len(texts))()
        self._variables = Variables(self._module, entry)
        images, sampling = self._variables.images(formats or {}), self._variables.samplers(samplers or {})
        options = _native.CompileOptions(
            entry=entry.encode() if entry is not None else None,
            local_size=sizes_of(local_size)[0],
            specs=bits,
            spec_count=len(texts),
            subgroup_size=unsigned(subgroup_size),
            check=check,
            large_buffers=large_buffers,
            validation=pointer(validation_of(env, rules)),
            images=(_native.Image * len(images))(*images),
            image_count=len(images),
            samplers=(_native.Sampler * len(sampling))(*sampling),
            sampler_count=len(sampling),
        )
        module = self._module._handle
        with Context() as context:
            context.call(core.whorl_parse_spec_values, module, values, len(texts), False, bits)
            self._handle = context.made(core.whorl_kernel_free, llvm().whorl_kernel_compile, module, byref(options))

        self._places: dict[str | tuple[int, ...], list[Parameter]] = {}
        for found in takewhile(bool, (core.whorl_kernel_parameter(self._handle, index) for index in count())):
            parameter = found.contents
            self._places[place_of(parameter)] = [parameter]
            for name in set(names_of(parameter)) if parameter.element == 0 else ():
                self._places.setdefault(name, []).append(parameter)
        self._suitable: set[tuple[int, np.dtype[Any]]] = set()

    def _parameter(self, place: Place) -> Parameter:
        found = self._places.get(place if isinstance(place, str) else numbers_of(place), [])
        if len(found) != 1:
            names = ", ".join(name for name in self._places if isinstance(name, str)) or "none"
            raise ValueError(f"the kernel has {len(found) or 'no'} parameters at {place!r}; its names are: {names}")
        return found[0]

    def _check_type(self, context: Context, place: Place, parameter: Parameter, dtype: np.dtype[Any]) -> None:
        """An array can be used in place if the library would take a .npy file of its type without converting it."""
        if dtype.names or (parameter.id, dtype) in self._suitable:
            return
        file = io.BytesIO()
        np.save(file, np.empty(0, dtype))
        npy = _native.Input(file.getvalue(), file.tell(), str(place).encode())
        given, wanted = _native.Array(), _native.Array()
        with Output(context) as storage:
            module = self._module._handle
            context.call(core.whorl_npy_read_for, npy, module, parameter.id, storage.handle, byref(wanted))
        context.call(core.whorl_npy_read, npy, byref(given))
        if given.scalar != wanted.scalar:
            held = core.whorl_scalar_name(wanted.scalar).decode()
            raise TypeError(f"the array for {place!r} holds {dtype}, but the buffer holds {held}: use astype")
        self._suitable.add((parameter.id, dtype))

    def _buffer(self, context: Context, place: Place, parameter: Parameter, value: ArrayLike) -> NDArray[Any]:
        if not isinstance(value, np.ndarray | bytes | bytearray | memoryview):
            raise TypeError(f"{place!r} needs an array, not {type(value).__name__}")
        array: NDArray[Any] = value if isinstance(value, np.ndarray) else np.frombuffer(value, np.uint8)
        if not array.flags.c_contiguous or not array.dtype.isnative or array.dtype.hasobject:
            raise ValueError(
                f"the array for {place!r} must hold numbers contiguously, in C order and native byte order"
            )
        if parameter.written and not array.flags.writeable:
            raise ValueError(f"the kernel may write to {place!r}, but its array is read-only")
        if array is value and parameter.kind == _native.BUFFER:
            self._check_type(context, place, parameter, array.dtype)
        return array

    def _value(self, context: Context, place: Place, parameter: Parameter, value: ArrayLike) -> NDArray[Any]:
        array = np.asarray(value)
        if isinstance(value, bytes | bytearray | memoryview):
            data = bytes(value)
        elif array.dtype.names and not array.dtype.hasobject:
            data = array.tobytes()
        elif parameter.scalar:
            numbers = (int(number) if isinstance(number, bool) else number for number in array.ravel().tolist())
            data = context.written(core.whorl_parse_numbers, parameter.scalar, ",".join(map(str, numbers)).encode())
        else:
            raise TypeError(f"{place!r} holds several types: give it as bytes or as a structured array")
        return np.frombuffer(data, np.uint8)

    def run(
        self,
        groups: int | Sequence[int],
        bindings: Bindings | None = None,
        *,
        push: ArrayLike | None = None,
        threads: int = 0,
        timeout: float | None = None,
    ) -> None:
        """Runs the workgroups, by default on all cores. `timeout` is in seconds. What printf writes goes to stdout."""
        given = [(place, self._parameter(place), value) for place, value in (bindings or {}).items()]
        if push is not None:
            if (_native.SET_PUSH_CONSTANTS, 0, 0) not in self._places:
                raise ValueError("the kernel has no push constants")
            given.append(("push", self._parameter((_native.SET_PUSH_CONSTANTS, 0)), push))
        if len({place_of(parameter) for _, parameter, _ in given}) < len(given):
            raise ValueError("a parameter is bound twice")
        if timeout is not None and not timeout > 0:
            raise ValueError(f"a timeout must be above 0, not {timeout}")

        with Context() as context, Output(context) as printed:
            bound, arrays, images = (_native.Binding * len(given))(), [], []
            for index, (place, parameter, value) in enumerate(given):
                if parameter.kind == _native.SHARED:
                    size = unsigned(np.asarray(value).item(), 64)
                    bound[index] = _native.Binding(*place_of(parameter), None, size)
                    continue
                take = self._buffer if parameter.kind in (_native.BUFFER, _native.IMAGE) else self._value
                arrays.append(take(context, place, parameter, value))
                if parameter.kind == _native.IMAGE:
                    images.append(self._variables.image_of(place, parameter, arrays[-1]))
                bound[index] = _native.Binding(*place_of(parameter), arrays[-1].ctypes.data, arrays[-1].nbytes)

            pool = context.made(core.whorl_pool_free, core.whorl_pool_new, unsigned(threads))
            sizes, dimensions = sizes_of(groups)
            dispatch = _native.Dispatch(
                groups=sizes,
                dimensions=dimensions,
                bindings=bound,
                binding_count=len(given),
                pool=pool._as_parameter_,
                timeout_ms=unsigned(math.ceil((timeout or 0) * 1000), 64),
                print=printed.sink,
                images=(_native.Image * len(images))(*images),
                image_count=len(images),
            )
            try:
                context.call(core.whorl_dispatch, self._handle, byref(dispatch))
            finally:
                del pool  # Its threads end now, and not when a traceback is dropped.
                sys.stdout.write(bytes(printed).decode(errors="replace"))


def run(
    source: Source,
    groups: int | Sequence[int],
    bindings: Bindings | None = None,
    *,
    push: ArrayLike | None = None,
    entry: str | None = None,
    local_size: int | Sequence[int] = 0,
    specs: Specs | None = None,
    formats: Mapping[Any, str] | None = None,
    samplers: Mapping[Any, Sampler] | None = None,
    check: bool = False,
    timeout: float | None = None,
) -> None:
    """Compiles a Kernel, and runs it once."""
    large = any(getattr(value, "nbytes", 0) > _native.MAX_SMALL_BUFFER for value in (bindings or {}).values())
    kernel = Kernel(
        source,
        entry=entry,
        local_size=local_size,
        specs=specs,
        formats=formats,
        samplers=samplers,
        check=check,
        large_buffers=large,
    )
    kernel.run(groups, bindings, push=push, timeout=timeout)
