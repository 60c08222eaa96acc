/* Calls of the OpenCL C functions that a signature describes, and of those on generic pointers. */
#include "llvm/lift/builtins/call.h"
#include "llvm/lift/builtins/opencl_names.h"
#include "llvm/lir/spir.h"

static LirType handle_of(LirModule *module, char letter)
{
    switch (letter) {
    case 'r': return opencl_handle_type(module, OpTypePipe, AccessQualifierReadOnly);
    case 'w': return opencl_handle_type(module, OpTypePipe, AccessQualifierWriteOnly);
    case 'i': return opencl_handle_type(module, OpTypeReserveId, 0);
    case 'q': return opencl_handle_type(module, OpTypeQueue, 0);
    case 'e': return opencl_handle_type(module, OpTypeEvent, 0);
    default: return opencl_handle_type(module, OpTypeDeviceEvent, 0);
    }
}

static LirValue *operand_of(const BuiltinCall *c, char letter, LirValue *argument)
{
    if (!takes_argument(letter))
        return lir_i32(c->module, signature_constant(letter));
    switch (letter) {
    case '.':
    case 'u': return argument;
    case 'b': return call_boolean(c, argument);
    case 'p': return call_pointer_to(c, argument, c->module->i8);
    case 'e':
    case 'k':
    case 'l': return call_pointer_to(c, argument, handle_of(c->module, letter));
    default: return call_handle(c, argument, handle_of(c->module, letter));
    }
}

static LirValue *by_signature(const BuiltinCall *c, Opcode opcode, const char *signature)
{
    const char *letters = strchr(signature, ':') + 1;
    uint32_t count = 0, taken = 0;
    for (const char *letter = letters; *letter; letter++)
        taken += takes_argument(*letter);
    if (taken != c->count)
        return NULL;
    LirValue *operands[sizeof opencl_functions->signature];
    for (taken = 0; letters[count]; count++)
        operands[count] = operand_of(c, letters[count], takes_argument(letters[count]) ? c->arguments[taken++] : NULL);
    LirType type = c->type;
    if (*signature == 'b' || *signature == 't')
        type = call_boolean_type(c);
    else if (*signature != '.' && *signature != 'v')
        type = handle_of(c->module, *signature);
    return lir_spirv(c->b, KindOp, opcode, type, operands, count);
}

/* The functions on generic pointers, which come close to that. */
static LirValue *translate_generic(BuiltinCall *c)
{
    if (str_is(c->name, "get_fence")) {
        LirValue *semantics = LEGAL_OP(c->b, OpGenericPtrMemSemantics, c->module->i32, c->arguments[0]);
        return lir_binary_int(c->b, LIR_UDIV, semantics, MemorySemanticsWorkgroupMemory);
    }
    Str name = c->name;
    take_prefix(&name, "__");
    if (!str_is(name, "to_global") && !str_is(name, "to_local") && !str_is(name, "to_private"))
        return NULL;
    c->name = STR(SPIR_PREFIX "GenericCastToPtrExplicit");
    return translate_spirv_call(c);
}

LirValue *translate_opencl_by_signature(BuiltinCall *c)
{
    EACH_ROW(function, opencl_functions)
    if (function->name[0] == c->name.data[0] && str_is(c->name, function->name))
        return by_signature(c, function->opcode, function->signature);
    if (str_starts_with(c->name, "intel_convert_as_bfloat16"))
        return by_signature(c, OpConvertBF16ToFINTEL, ".:.");
    if (str_starts_with(c->name, "intel_convert_bfloat16"))
        return by_signature(c, OpConvertFToBF16INTEL, ".:.");
    return c->count == 1 ? translate_generic(c) : NULL;
}
