/* The names by which SPIR-V's concepts stand in LLVM IR, for both directions. docs/llvm-representation.md describes
 * the format. */
#ifndef WHORL_LLVM_LIR_SPIR_H
#define WHORL_LLVM_LIR_SPIR_H

#include "llvm/lir/lir.h"

#define SPIR_PREFIX "__spirv_"
#define SPIR_BUILT_IN_PREFIX SPIR_PREFIX "BuiltIn"
#define SPIR_SIGNED_IMAGE "spirv.SignedImage"
#define SPIR_SIGNED_SAMPLED_IMAGE "spirv.SignedSampledImage"
#define SPIR_DESCRIBED_TYPE "spirv.Described"
#define SPIR_SAMPLER_INITIALIZER "__translate_sampler_initializer"

/* Named metadata. */
#define SPIR_VERSION "spirv.Version"
#define SPIR_CAPABILITY "spirv.Capability"
#define SPIR_EXTENSION "spirv.Extension"
#define SPIR_MEMORY_MODEL "spirv.MemoryModel"
#define SPIR_ENTRY_POINT "spirv.EntryPoint"
#define SPIR_EXECUTION_MODE "spirv.ExecutionMode"
#define SPIR_SOURCE "spirv.Source"
#define SPIR_SOURCE_EXTENSION "spirv.SourceExtension"
#define SPIR_CONSTANTS "spirv.Constants"
#define SPIR_TYPES "spirv.Types"
#define SPIR_FROZEN_TYPES "spirv.FrozenTypes"
#define SPIR_HANDLE_WIDTH "spirv.SamplerImageAddressingModeNV"

/* Attached metadata. */
#define SPIR_DECORATIONS "spirv.Decorations"
#define SPIR_PARAMETER_DECORATIONS "spirv.ParameterDecorations"
#define SPIR_TYPE "spirv.Type"
#define SPIR_INITIALIZER "spirv.Initializer"
#define SPIR_MEMORY_ACCESS "spirv.MemoryAccess" /* Only in what earlier releases wrote. */
#define SPIR_SIGNATURE "spirv.Signature"
#define SPIR_RESULT_DECORATIONS "spirv.ResultDecorations"
#define SPIR_UNTYPED "spirv.Untyped"
#define SPIR_UNIFORM "spirv.UniformlyIndexed"

/* The attribute that gives a parameter's place in its function's metadata. */
#define SPIR_PARAMETER "spirv.Parameter"

/* LLVM's convergence tokens: the tag of the operand bundle by which a call uses one, and the calls that make them. */
#define SPIR_TOKEN "convergencectrl"
#define SPIR_TOKEN_PREFIX "llvm.experimental.convergence."
#define SPIR_ENTRY_TOKEN SPIR_TOKEN_PREFIX "entry"
#define SPIR_LOOP_TOKEN SPIR_TOKEN_PREFIX "loop"

/* LIR has a target type in place of LLVM's `token`, and an attachment in place of the bundle. */
LirType spir_token_type(LirModule *module);
bool spir_is_token_type(LirType type);
void spir_use_token(LirModule *module, LirValue *call, LirValue *token);
/* NULL if the instruction uses none. */
LirValue *spir_token_of(const LirValue *inst);

/* LLVM's attribute for a FunctionParameterAttribute, or NULL if it has none. */
const char *spir_parameter_attribute(uint32_t attribute);
/* Takes "_rte" or its like off the name's end. Gives the FPRoundingMode plus one, or 0. */
uint32_t spir_take_rounding(Str *name);
const char *spir_rounding_postfix(uint32_t mode);
/* In a mangled name, the reference to the type that was spelt as this one in order: "S_", "S0_", ... */
void spir_put_substitution(Text *text, uint32_t index);

/* The items of a tuple that describes a type or a constant. */
enum { SPIR_NODE_OPCODE, SPIR_NODE_ANNOTATIONS, SPIR_NODE_OPERANDS };

/* The items of a tuple of SPIR_ENTRY_POINT, and of one of SPIR_EXECUTION_MODE. */
enum { SPIR_ENTRY_MODEL, SPIR_ENTRY_FUNCTION, SPIR_ENTRY_NAME, SPIR_ENTRY_INTERFACE };
enum { SPIR_MODE_FUNCTION, SPIR_MODE_MODE, SPIR_MODE_OPERANDS };
/* What OpenCL C's major and minor versions count for in OpSource. */
enum { SPIR_OPENCL_MAJOR = 100000, SPIR_OPENCL_MINOR = 1000 };

uint32_t spir_space_of(uint32_t storage_class);
/* False if the address space stands for none. */
bool spir_storage_class_of(uint32_t space, uint32_t *storage_class);

static inline bool spir_is_physical(LirType type)
{
    return type->kind == LIR_TYPE_POINTER && type->space == StorageClassPhysicalStorageBuffer;
}

/* Whether the metadata of that kind, which is a list of decorations, has this one. */
bool spir_has_decoration(const LirValue *value, const char *kind, uint32_t decoration);
/* Whether the first capability is the second, or implies it. */
bool spir_capability_gives(uint32_t declared, uint32_t wanted);

/* "spirv.Image" for OpTypeImage. */
Str spir_type_name(Arena *arena, Opcode opcode);
/* OpNop if the name is no type's. */
Opcode spir_type_opcode(Str name);

static inline bool spir_is_signed(LirType image)
{
    return str_is(image->name, SPIR_SIGNED_IMAGE) || str_is(image->name, SPIR_SIGNED_SAMPLED_IMAGE);
}

/* The name before mangling, such as "__spirv_ConvertFToU_Ruint4_sat_rte". */
void spir_put_name(Text *text, LirSpirv op, LirType result);
/* The reverse. It ignores postfixes that it does not know. False if the name is no instruction's. */
bool spir_parse_name(Str name, LirSpirv *op);

/* OpenCL C's name of a scalar or a vector: "uint4". False, with nothing written, for other types. */
bool spir_put_c_type(Text *text, LirType type, bool is_unsigned);

#endif
