"""Reading, converting, validating, optimizing, linking and reflecting."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from ctypes import Array, byref, c_int, c_void_p, pointer
from enum import IntFlag
from pathlib import Path
from typing import Any, Literal, overload

from . import _native
from ._calls import Context, Diagnostic, Handle
from ._native import FORMS, core, llvm


class Rules(IntFlag):
    """Rules of validation to loosen or tighten, as in whorl/validate.h."""

    DEFAULT = 0
    RELAX_LOGICAL_POINTER = 1 << 0
    RELAX_BLOCK_LAYOUT = 1 << 1
    UNIFORM_BUFFER_STANDARD_LAYOUT = 1 << 2
    SCALAR_BLOCK_LAYOUT = 1 << 3
    WORKGROUP_SCALAR_BLOCK_LAYOUT = 1 << 4
    SKIP_BLOCK_LAYOUT = 1 << 5
    RELAX_STRUCT_STORE = 1 << 6
    ALLOW_LOCALSIZEID = 1 << 7
    ALLOW_OFFSET_TEXTURE_OPERAND = 1 << 8
    ALLOW_VULKAN_32_BIT_BITWISE = 1 << 9
    BEFORE_HLSL_LEGALIZATION = 1 << 10
    PEDANTIC = 1 << 11


class Module:
    """A module that has been read, as `read` and the passes give it. It never changes, so threads may share it."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def __bytes__(self) -> bytes:
        """The SPIR-V binary."""
        with Context() as context:
            return context.written(core.whorl_write, self._handle, FORMS["spv"])

    def __reduce__(self) -> tuple[object, ...]:
        return read, (bytes(self),)


# Bytes and text are the content itself, in any form. A file is given as a Path.
Content = bytes | bytearray | memoryview | str | os.PathLike[str]
Source = Module | Content
TextForm = Literal["spvasm", "mlir", "llvm-dialect", "ll"]
BinaryForm = Literal["spv", "bc"]


def input_of(source: Content) -> _native.Input:
    if isinstance(source, os.PathLike):
        data, name = Path(source).read_bytes(), os.fsencode(source)
    elif isinstance(source, str):
        data, name = source.encode(errors="surrogateescape"), b"<text>"
    else:
        data, name = source if isinstance(source, bytes) else memoryview(source).tobytes(), b"<bytes>"
    return _native.Input(data, len(data), name)


def env_of(name: str | None) -> int:
    env = c_int()
    if name is not None and not core.whorl_env_from_name(name.encode(), byref(env)):
        raise ValueError(f"there is no environment {name!r}: use one such as 'vulkan1.3', 'opencl3.0' or 'spv1.6'")
    return env.value


def validation_of(env: str | None, rules: Rules) -> _native.ValidateOptions:
    return _native.ValidateOptions(env=env_of(env), flags=rules)


def is_llvm(given: _native.Input) -> bool:
    return core.whorl_form_of(given) in (FORMS["ll"], FORMS["bc"])


def new_module(context: Context, function: Callable[..., int], *arguments: object) -> Module:
    return Module(context.made(core.whorl_module_free, function, *arguments))


def read_input(given: _native.Input, env: str | None, extensions: str = "", mlir_module: str | None = None) -> Module:
    with Context() as context:
        if is_llvm(given):
            for_llvm = _native.LlvmReadOptions(env=env_of(env), extensions=extensions.encode() or None)
            return new_module(context, llvm().whorl_llvm_read, given, byref(for_llvm))
        options = _native.ReadOptions(env=env_of(env), mlir_module=mlir_module.encode() if mlir_module else None)
        return new_module(context, core.whorl_read, given, byref(options))


def handles_of(modules: Sequence[Module]) -> Array[c_void_p]:
    """The modules must outlive it."""
    return (c_void_p * len(modules))(*(module._handle._as_parameter_ for module in modules))


def read(source: Source, *, env: str | None = None, extensions: str = "", mlir_module: str | None = None) -> Module:
    """Reads a module in any form, and does not validate it.

    `env` picks the version for an input that states none. `extensions` allows some for LLVM IR, as in "+all".
    `mlir_module` names one of several in MLIR.
    """
    return source if isinstance(source, Module) else read_input(input_of(source), env, extensions, mlir_module)


def validate(source: Source, *, env: str | None = None, rules: Rules = Rules.DEFAULT) -> list[Diagnostic]:
    """Raises InvalidError with every error in the module, or else returns the warnings."""
    module = read(source, env=env)
    with Context() as context:
        context.require(core.whorl_validate(context.handle, module._handle, byref(validation_of(env, rules))))
        return context.diagnostics()


@overload
def convert(
    source: Source,
    to: TextForm,
    *,
    env: str | None = ...,
    rules: Rules = ...,
    validate: bool = ...,
    legalize: bool = ...,
) -> str: ...
@overload
def convert(
    source: Source,
    to: BinaryForm,
    *,
    env: str | None = ...,
    rules: Rules = ...,
    validate: bool = ...,
    legalize: bool = ...,
) -> bytes: ...
def convert(
    source: Source,
    to: str,
    *,
    env: str | None = None,
    rules: Rules = Rules.DEFAULT,
    validate: bool = True,
    legalize: bool = False,
) -> str | bytes:
    """Reads, validates and writes a module, as `whorl convert` does."""
    if to not in FORMS:
        raise ValueError(f"there is no form {to!r}: use one of {', '.join(FORMS)}")
    validation = validation_of(env, rules)
    given = source if isinstance(source, Module) else input_of(source)
    with Context() as context:
        if isinstance(given, Module) or is_llvm(given) or to == "ll":
            module = given if isinstance(given, Module) else read_input(given, env)
            if validate:
                context.call(core.whorl_validate, module._handle, byref(validation))
            if to == "ll":
                data = context.written(llvm().whorl_llvm_write, module._handle, None)
            else:
                data = context.written(core.whorl_write, module._handle, FORMS[to])
        else:
            options = _native.ConvertOptions(
                env=validation.env, validation=pointer(validation), skip_validation=not validate, legalize=legalize
            )
            data = context.written(core.whorl_convert, given, FORMS[to], byref(options))
    return data if to in ("spv", "bc") else data.decode(errors="surrogateescape")


def optimize(
    source: Source,
    *,
    env: str | None = None,
    rules: Rules = Rules.DEFAULT,
    for_size: bool = False,
    legalize_hlsl: bool = False,
    preserve_bindings: bool = False,
    preserve_interface: bool = False,
    preserve_spec_constants: bool = False,
) -> Module:
    """As `whorl opt -O`. The input and the result are validated."""
    module = read(source, env=env)
    options = _native.OptimizeOptions(
        validation=pointer(validation_of(env, rules)),
        for_size=for_size,
        legalize_hlsl=legalize_hlsl,
        preserve_bindings=preserve_bindings,
        preserve_interface=preserve_interface,
        preserve_spec_constants=preserve_spec_constants,
    )
    with Context() as context:
        result = new_module(context, core.whorl_optimize, module._handle, byref(options))
    validate(result, env=env, rules=rules)
    return result


def link(
    *sources: Source,
    env: str | None = None,
    rules: Rules = Rules.DEFAULT,
    create_library: bool = False,
    allow_partial_linkage: bool = False,
    allow_pointer_mismatch: bool = False,
    use_highest_version: bool = False,
) -> Module:
    """Resolves imports against exports, as `whorl link` does. The inputs and the result are validated."""
    modules = [read(source, env=env) for source in sources]
    for module in modules:
        validate(module, env=env, rules=rules)
    options = _native.LinkOptions(
        create_library=create_library,
        allow_partial_linkage=allow_partial_linkage,
        allow_pointer_mismatch=allow_pointer_mismatch,
        use_highest_version=use_highest_version,
    )
    with Context() as context:
        result = new_module(context, core.whorl_link, handles_of(modules), len(modules), byref(options))
    validate(result, env=env, rules=rules)
    return result


def reflect(source: Source, *stages: Source) -> dict[str, Any]:
    """The object of `whorl info --json`: of one module, or of a pipeline's stages merged."""
    modules = [read(one) for one in (source, *stages)]
    with Context() as context:
        if stages:
            text = context.written(core.whorl_write_pipeline_info, handles_of(modules), len(modules), True)
        else:
            text = context.written(core.whorl_write_info, modules[0]._handle, True)
    info: dict[str, Any] = json.loads(text)
    return info
