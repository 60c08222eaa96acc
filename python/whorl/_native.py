"""The structs and functions of include/whorl, for ctypes, which releases the interpreter's lock in every call.

Each struct ends with the last field that this package uses: the library takes an options struct of any size, and adds
fields only at the end.
"""

from ctypes import (
    CDLL,
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_int,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
    sizeof,
)
from functools import cache
from pathlib import Path
from typing import Any

OK, INVALID, UNSUPPORTED, TOO_LARGE, NO_MEMORY, MISUSE, SINK_FAILED, FAULT = range(8)
FORMS = {"spv": 1, "spvasm": 3, "mlir": 4, "llvm-dialect": 5, "ll": 6, "bc": 7}
BUFFER, PUSH_CONSTANTS, VALUE, SHARED, IMAGE = range(5)
SET_PUSH_CONSTANTS = 0xFFFFFFFF
MAX_SMALL_BUFFER = 0x7FFFFFF0
MAX_ARRAY_RANK = 32


def fields(**types: object) -> list[Any]:
    return list(types.items())


class Options(Structure):
    """A struct that starts with its own size."""

    _fields_ = fields(size=c_size_t)

    def __init__(self, **values: object) -> None:
        super().__init__(size=sizeof(self), **values)


class Input(Structure):
    _fields_ = fields(data=c_char_p, size=c_size_t, name=c_char_p)


class Sink(Structure):
    _fields_ = fields(write=c_void_p, user=c_void_p)


class Diagnostic(Structure):
    _fields_ = fields(
        severity=c_int,
        message=c_char_p,
        rule=c_char_p,
        file=c_char_p,
        line=c_uint32,
        column=c_uint32,
        length=c_uint32,
        has_word=c_bool,
        word=c_uint32,
        excerpt=c_char_p,
        excerpt_column=c_uint32,
        source_file=c_char_p,
        source_line=c_uint32,
    )


class ValidateOptions(Options):
    _fields_ = fields(env=c_int, flags=c_uint32)


class ReadOptions(Options):
    _fields_ = fields(env=c_int, borrow=c_bool, mlir_module=c_char_p)


class LlvmReadOptions(Options):
    _fields_ = fields(env=c_int, extensions=c_char_p)


class ConvertOptions(Options):
    _fields_ = fields(
        env=c_int,
        validation=POINTER(ValidateOptions),
        skip_validation=c_bool,
        legalize=c_bool,
        split_input_file=c_bool,
        verify_diagnostics=c_bool,
    )


class OptimizeOptions(Options):
    _fields_ = fields(
        validation=POINTER(ValidateOptions),
        for_size=c_bool,
        inline_all=c_bool,
        legalize_hlsl=c_bool,
        preserve_bindings=c_bool,
        preserve_interface=c_bool,
        preserve_spec_constants=c_bool,
    )


class LinkOptions(Options):
    _fields_ = fields(
        create_library=c_bool, allow_partial_linkage=c_bool, allow_pointer_mismatch=c_bool, use_highest_version=c_bool
    )


class SpecValue(Structure):
    _fields_ = fields(spec_id=c_uint32, text=c_char_p, bits=c_uint64)


class SpecBits(Structure):
    _fields_ = fields(spec_id=c_uint32, bits=c_uint64)


class TexelFormat(Structure):
    _fields_ = fields(name=c_char * 16, size=c_uint32, channels=c_uint32, scalar=c_int)


class Placed(Structure):
    """A struct that starts with the place of a parameter."""

    _fields_ = fields(set=c_uint32, binding=c_uint32, element=c_uint32)


class Image(Placed):
    _fields_ = fields(format=c_char_p, extent=c_uint32 * 3, layers=c_uint32, levels=c_uint32, samples=c_uint32)


class Sampler(Placed):
    _fields_ = fields(linear=c_bool, mip_linear=c_bool, unnormalized=c_bool, address=c_int, compare=c_int)


class CompileOptions(Options):
    _fields_ = fields(
        entry=c_char_p,
        local_size=c_uint32 * 3,
        specs=POINTER(SpecBits),
        spec_count=c_size_t,
        subgroup_size=c_uint32,
        check=c_bool,
        large_buffers=c_bool,
        validation=POINTER(ValidateOptions),
        dump=Sink,
        images=POINTER(Image),
        image_count=c_size_t,
        samplers=POINTER(Sampler),
        sampler_count=c_size_t,
    )


class Parameter(Structure):
    _fields_ = fields(
        kind=c_int,
        set=c_uint32,
        binding=c_uint32,
        element=c_uint32,
        name=c_char_p,
        block_name=c_char_p,
        id=c_uint32,
        scalar=c_int,
        least_size=c_uint64,
        address=c_uint64,
        required=c_bool,
        written=c_bool,
        format=c_char_p,
    )


class Binding(Placed):
    _fields_ = fields(data=c_void_p, size=c_size_t)


class Dispatch(Options):
    _fields_ = fields(
        groups=c_uint32 * 3,
        dimensions=c_uint32,
        bindings=POINTER(Binding),
        binding_count=c_size_t,
        pool=c_void_p,
        timeout_ms=c_uint64,
        print=Sink,
        progress=c_void_p,
        progress_user=c_void_p,
        images=POINTER(Image),
        image_count=c_size_t,
    )


class Array(Structure):
    _fields_ = fields(scalar=c_int, rank=c_uint32, shape=c_uint64 * MAX_ARRAY_RANK, data=c_void_p, size=c_size_t)


def load(name: str, **signatures: tuple[Any, ...]) -> CDLL:
    """A signature is the result's type, and then the parameters'."""
    library = CDLL(str(Path(__file__).with_name(name)))
    for function, (result, *parameters) in signatures.items():
        getattr(library, function).restype = result
        getattr(library, function).argtypes = parameters
    return library


P = c_void_p
core = load(
    "libwhorl.so",
    whorl_version=(c_char_p,),
    whorl_context_new=(P, P),
    whorl_context_free=(None, P),
    whorl_diagnostic_count=(c_size_t, P),
    whorl_diagnostic=(POINTER(Diagnostic), P, c_size_t),
    whorl_render_diagnostics=(c_int, P, c_int, Sink),
    whorl_buffer_new=(P, P),
    whorl_buffer_free=(None, P),
    whorl_buffer_sink=(Sink, P),
    whorl_buffer_data=(P, P),
    whorl_buffer_size=(c_size_t, P),
    whorl_env_from_name=(c_bool, c_char_p, P),
    whorl_form_of=(c_int, Input),
    whorl_read=(c_int, P, Input, P, P),
    whorl_module_free=(None, P),
    whorl_write=(c_int, P, P, c_int, Sink),
    whorl_convert=(c_int, P, Input, c_int, P, Sink),
    whorl_validate=(c_int, P, P, P),
    whorl_optimize=(c_int, P, P, P, P),
    whorl_link=(c_int, P, P, c_size_t, P, P),
    whorl_write_info=(c_int, P, P, c_bool, Sink),
    whorl_write_pipeline_info=(c_int, P, P, c_size_t, c_bool, Sink),
    whorl_parse_spec_values=(c_int, P, P, P, c_size_t, c_bool, P),
    whorl_parse_numbers=(c_int, P, c_int, c_char_p, Sink),
    whorl_scalar_name=(c_char_p, c_int),
    whorl_npy_read=(c_int, P, Input, P),
    whorl_npy_read_for=(c_int, P, Input, P, c_uint32, P, P),
    whorl_texel_format=(POINTER(TexelFormat), c_char_p),
    whorl_kernel_parameter=(POINTER(Parameter), P, c_size_t),
    whorl_kernel_free=(None, P),
    whorl_pool_new=(c_int, P, c_uint32, P),
    whorl_pool_free=(None, P),
    whorl_dispatch=(c_int, P, P, P),
)


@cache
def llvm() -> CDLL:
    """Loaded at first use, since LLVM takes long to load and may be absent."""
    try:
        return load(
            "libwhorl-llvm.so",
            whorl_llvm_read=(c_int, P, Input, P, P),
            whorl_llvm_write=(c_int, P, P, P, Sink),
            whorl_kernel_compile=(c_int, P, P, P, P),
        )
    except OSError as error:
        raise ImportError(
            "running kernels, reading LLVM IR and writing it as text need LLVM 22 (Debian's llvm-22-dev, "
            f"libsleef-dev and libpng-dev): install those, and then whorl again ({error})"
        ) from error
