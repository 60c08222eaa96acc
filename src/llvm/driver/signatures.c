/* The instructions that are one function of OpenCL C with the same arguments: see OpenclFunction. */
#include "llvm/driver/rewriter.h"

LirValue *driver_int_of(DriverCall *c, LirValue *boolean)
{
    return lir_cast(&c->b, LIR_ZEXT, boolean, c->lir->i32);
}

LirValue *driver_truth_of(DriverCall *c, LirValue *number)
{
    return lir_compare(&c->b, LIR_NE, number, lir_zero(c->lir, number->type));
}

static bool fits(const DriverCall *c, const OpenclFunction *function)
{
    const char *letters = strchr(function->signature, ':') + 1;
    if (function->opcode != c->op.opcode || strlen(letters) != c->count ||
        (*function->signature == 'v' && !lir_is_vector(c->type)))
        return false;
    for (uint32_t i = 0; i < c->count; i++)
        if (!takes_argument(letters[i]) && driver_constant(c, i, UINT64_MAX) != signature_constant(letters[i]))
            return false;
    return true;
}

/* A test of a vector gives integers as wide as its components. */
static LirType integer_result(const DriverCall *c)
{
    if (!lir_is_vector(c->type) || !c->count)
        return c->lir->i32;
    return lir_type_like(c->lir, c->type, lir_int_type(c->lir, lir_scalar_of(c->operands[0]->type)->width));
}

static LirValue *call_by_signature(DriverCall *c, const OpenclFunction *function)
{
    const char *letters = strchr(function->signature, ':') + 1;
    LirValue *arguments[sizeof function->signature];
    char codes[sizeof function->signature] = ".";
    uint32_t count = 0;
    for (uint32_t i = 0; i < c->count; i++) {
        if (!takes_argument(letters[i]))
            continue;
        codes[count] = strchr("ukp", letters[i]) ? letters[i] : '.';
        arguments[count++] = letters[i] == 'b' ? driver_int_of(c, c->operands[i]) : c->operands[i];
    }
    bool gives_int = *function->signature == 'b';
    LirValue *result = driver_call(c, function->name, gives_int ? integer_result(c) : c->type, codes, arguments, count);
    return gives_int ? driver_truth_of(c, result) : result;
}

static LirValue *rewrite_generic_cast(DriverCall *c)
{
    const char *name = "__to_private";
    if (c->type->space == spir_space_of(StorageClassCrossWorkgroup))
        name = "__to_global";
    else if (c->type->space == spir_space_of(StorageClassWorkgroup))
        name = "__to_local";
    return driver_call(c, name, c->type, "p", c->operands, 1);
}

/* Arguments with attributes would need them on the call, which LIR cannot state. */
static LirValue *rewrite_indirect_call(DriverCall *c)
{
    if (!c->count || lir_attachment(c->b.before, SPIR_DECORATIONS))
        return NULL;
    LirValue *call = lir_emit(&c->b, LIR_CALL, c->type, c->operands + 1, c->count - 1);
    call->callee = c->operands[0];
    return call;
}

LirValue *driver_rewrite_by_signature(DriverCall *c)
{
    if (c->op.opcode == OpFunctionPointerCallINTEL)
        return rewrite_indirect_call(c);
    if (c->op.opcode == OpGenericCastToPtrExplicit)
        return rewrite_generic_cast(c);
    if (c->op.opcode == OpGenericPtrMemSemantics)
        return lir_binary_int(&c->b, LIR_MUL, driver_call(c, "get_fence", c->lir->i32, "c", c->operands, 1),
                              MemorySemanticsWorkgroupMemory / FENCE_LOCAL);
    EACH_ROW(function, opencl_functions)
    if (fits(c, function))
        return call_by_signature(c, function);
    return NULL;
}
