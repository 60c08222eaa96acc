/* LIR's types and constants as LLVM's, each made when it is first used. */
#include "bridge/writer.h"

#include <whorl/limits.h>

const char *llvm_c_string(LlvmWriter *w, Str text)
{
    return arena_copy_str(w->scratch, text).data;
}

static LLVMTypeRef float_type(LlvmWriter *w, FloatFormat format)
{
    switch (format) {
    case FLOAT_HALF: return LLVMHalfTypeInContext(w->context);
    case FLOAT_BFLOAT16: return LLVMBFloatTypeInContext(w->context);
    case FLOAT_DOUBLE: return LLVMDoubleTypeInContext(w->context);
    default: return LLVMFloatTypeInContext(w->context);
    }
}

static LLVMTypeRef type_with_members(LlvmWriter *w, LirType type)
{
    unsigned count = (unsigned)type->count;
    LLVMTypeRef *members = NEW_UNSET(w->scratch, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        members[i] = llvm_write_type(w, type->members[i]);
    if (type->kind == LIR_TYPE_FUNCTION)
        return LLVMFunctionType(llvm_write_type(w, type->element), members, count, type->variadic);
    if (spir_is_token_type(type))
        return LLVMTokenTypeInContext(w->context);
    if (type->kind == LIR_TYPE_TARGET)
        return LLVMTargetExtTypeInContext(w->context, type->name.data, members, count, (unsigned *)type->numbers,
                                          type->number_count);
    if (!type->name.size)
        return LLVMStructTypeInContext(w->context, members, count, type->packed);
    LLVMTypeRef structure = LLVMStructCreateNamed(w->context, type->name.data);
    LLVMStructSetBody(structure, members, count, type->packed);
    return structure;
}

static LLVMTypeRef make_type(LlvmWriter *w, LirType type)
{
    switch (type->kind) {
    case LIR_TYPE_VOID: return LLVMVoidTypeInContext(w->context);
    case LIR_TYPE_INT: return LLVMIntTypeInContext(w->context, type->width);
    case LIR_TYPE_FLOAT: return float_type(w, type->format);
    case LIR_TYPE_POINTER: return LLVMPointerTypeInContext(w->context, type->space);
    case LIR_TYPE_VECTOR: return LLVMVectorType(llvm_write_type(w, type->element), (unsigned)type->count);
    case LIR_TYPE_ARRAY: return LLVMArrayType2(llvm_write_type(w, type->element), type->count);
    default: return type_with_members(w, type);
    }
}

LLVMTypeRef llvm_write_type(LlvmWriter *w, LirType type)
{
    if (!w->types[type->id])
        w->types[type->id] = make_type(w, type);
    return w->types[type->id];
}

static LLVMValueRef wide_integer(LlvmWriter *w, const LirValue *constant, LLVMTypeRef type)
{
    uint64_t *words = NEW_UNSET(w->scratch, uint64_t, constant->count);
    for (uint32_t i = 0; i < constant->count; i++)
        words[i] = constant->operands[i]->bits;
    return LLVMConstIntOfArbitraryPrecision(type, constant->count, words);
}

static LLVMValueRef aggregate(LlvmWriter *w, const LirValue *constant, LLVMTypeRef type)
{
    LLVMValueRef *elements = NEW_UNSET(w->scratch, LLVMValueRef, constant->count);
    for (uint32_t i = 0; i < constant->count; i++)
        elements[i] = llvm_write_value(w, lir_operand(constant, i));
    if (constant->type->kind == LIR_TYPE_VECTOR)
        return LLVMConstVector(elements, constant->count);
    if (constant->type->kind == LIR_TYPE_ARRAY)
        return LLVMConstArray2(LLVMGetElementType(type), elements, constant->count);
    return LLVMConstNamedStruct(type, elements, constant->count);
}

static LLVMValueRef expression(LlvmWriter *w, const LirValue *constant)
{
    bool may_fold = !constant->block && constant->op >= LIR_ADD && constant->op <= LIR_GEP && constant->op != LIR_PHI;
    LLVMValueRef value = may_fold ? llvm_write_operation(w, w->folder, constant) : NULL;
    if (value && !LLVMIsAInstruction(value))
        return value;
    if (value)
        LLVMDeleteInstruction(value);
    if (constant->block)
        fail(w->job, NOWHERE, "the result of %s is used where it is not defined", lir_op_name(constant->op));
    fail_unsupported(w->job, NOWHERE, "LLVM has no constant that is the result of %s", lir_op_name(constant->op));
}

static LLVMValueRef make_constant(LlvmWriter *w, const LirValue *constant)
{
    LLVMTypeRef type = llvm_write_type(w, constant->type);
    switch (constant->op) {
    case LIR_INT: return constant->count ? wide_integer(w, constant, type) : LLVMConstInt(type, constant->bits, false);
    case LIR_FLOAT: return LLVMConstFPFromBits(type, &constant->bits);
    case LIR_ZERO: return LLVMConstNull(type);
    case LIR_UNDEF: return LLVMGetUndef(type);
    case LIR_POISON: return LLVMGetPoison(type);
    case LIR_AGGREGATE: return aggregate(w, constant, type);
    case LIR_BYTES: return LLVMConstStringInContext2(w->context, constant->text->data, constant->text->size, true);
    default: return expression(w, constant);
    }
}

LLVMValueRef llvm_write_constant(LlvmWriter *w, const LirValue *constant)
{
    if (w->depth++ > WHORL_MAX_TYPE_DEPTH)
        fail_with(w->job, WHORL_TOO_LARGE, NOWHERE, "constants are nested more than %u deep", WHORL_MAX_TYPE_DEPTH);
    LLVMValueRef value = make_constant(w, constant);
    w->depth--;
    return w->values[constant->id] = value;
}
