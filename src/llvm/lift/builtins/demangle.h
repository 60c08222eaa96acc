/* What a function's Itanium-mangled name tells that its LLVM type does not: signs, pointees and kinds of handle. */
#ifndef WHORL_LLVM_LIFT_BUILTINS_DEMANGLE_H
#define WHORL_LLVM_LIFT_BUILTINS_DEMANGLE_H

#include "llvm/lir/lir.h"

typedef struct MangledType {
    LirType base; /* The number, vector or handle behind `pointers` pointers. NULL for anything else. */
    uint8_t pointers;
    bool is_unsigned;
} MangledType;

enum { MOST_MANGLED_PARAMETERS = 16 };

typedef struct Demangled {
    Str name; /* The whole symbol, unless it is the mangled name of a function in no namespace. */
    bool is_mangled;
    uint32_t count; /* Of the parameters that could be read. The others are zeroed. */
    MangledType parameters[MOST_MANGLED_PARAMETERS];
} Demangled;

Demangled lift_demangle(LirModule *module, Str symbol);

/* The type of that name in OpenCL C, such as "uint4*" or "image2d_t". `access` is an image's AccessQualifier. */
MangledType opencl_type_named(LirModule *module, Str name, uint32_t access);
/* A handle with no parameters, or a pipe, whose `access` counts. */
LirType opencl_handle_type(LirModule *module, Opcode opcode, uint32_t access);

/* The other way: a number's code, and the class's name of a handle with no parameters. NULL if OpenCL C has none. */
const char *mangled_scalar(LirType type, bool is_unsigned);
const char *mangled_handle(Opcode opcode);

/* The parameters of target("spirv.Image") after its sampled type. */
enum { IMAGE_DIM, IMAGE_DEPTH, IMAGE_ARRAYED, IMAGE_MS, IMAGE_SAMPLED, IMAGE_FORMAT, IMAGE_ACCESS, IMAGE_NUMBERS };

/* These shorten the text if they find the affix. */
static inline bool take_prefix(Str *text, const char *prefix)
{
    bool found = str_starts_with(*text, prefix);
    if (found)
        *text = str_skip(*text, strlen(prefix));
    return found;
}

static inline bool take_suffix(Str *text, const char *suffix)
{
    bool found = str_ends_with(*text, suffix);
    if (found)
        text->size -= strlen(suffix);
    return found;
}

#endif
