/* LLVM's types and constants as LIR's. Each is copied when first met, so one that nothing uses is never refused. */
#include "bridge/reader.h"

#include <whorl/limits.h>

/* Types. */

static const LirType *read_types(Reader *r, const LLVMTypeRef *originals, uint64_t count)
{
    LirType *types = NEW_UNSET(r->arena, LirType, count);
    for (uint64_t i = 0; i < count; i++)
        types[i] = llvm_read_type(r, originals[i]);
    return types;
}

/* Optimized IR addresses members by their offsets, so SPIR-V's struct must have the same ones. */
static void check_layout(Reader *r, LLVMTypeRef original, LirType type)
{
    if (!r->layout || !LLVMTypeIsSized(original))
        return;
    bool same = LLVMABISizeOfType(r->layout, original) == type->size;
    for (uint32_t i = 0; same && i < type->count; i++)
        same = LLVMOffsetOfElement(r->layout, original, i) == type->offsets[i];
    if (!same)
        llvm_refuse(r, "the module's data layout does not lay out %.*s as SPIR-V does; compile for spir or spir64",
                    STR_ARG(llvm_take_message(r, LLVMPrintTypeToString(original))));
}

static LirType read_pointer_type(Reader *r, uint32_t space)
{
    if (r->layout && LLVMPointerSizeForAS(r->layout, space) != LLVMPointerSize(r->layout))
        llvm_refuse(r,
                    "the module's data layout gives pointers of address space %u a size of their own, and SPIR-V's all "
                    "have one",
                    space);
    return lir_pointer_type(r->lir, space);
}

static LirType read_struct_type(Reader *r, LLVMTypeRef original)
{
    uint32_t count = LLVMCountStructElementTypes(original);
    LLVMTypeRef *members = NEW_UNSET(r->arena, LLVMTypeRef, count);
    LLVMGetStructElementTypes(original, members);
    LirTypeInfo info = {.kind = LIR_TYPE_STRUCT, .count = count, .packed = LLVMIsPackedStruct(original)};
    info.members = read_types(r, members, count);
    info.name = LLVMIsLiteralStruct(original) ? STR("") : str_of(LLVMGetStructName(original));
    LirType type = lir_type(r->lir, info);
    check_layout(r, original, type);
    return type;
}

static LirType read_function_type(Reader *r, LLVMTypeRef original)
{
    uint32_t count = LLVMCountParamTypes(original);
    LLVMTypeRef *parameters = NEW_UNSET(r->arena, LLVMTypeRef, count);
    LLVMGetParamTypes(original, parameters);
    LirTypeInfo info = {.kind = LIR_TYPE_FUNCTION, .count = count, .variadic = LLVMIsFunctionVarArg(original)};
    info.element = llvm_read_type(r, LLVMGetReturnType(original));
    info.members = read_types(r, parameters, count);
    return lir_type(r->lir, info);
}

static LirType read_target_type(Reader *r, LLVMTypeRef original)
{
    LirTypeInfo info = {.kind = LIR_TYPE_TARGET,
                        .name = str_of(LLVMGetTargetExtTypeName(original)),
                        .count = LLVMGetTargetExtTypeNumTypeParams(original),
                        .number_count = LLVMGetTargetExtTypeNumIntParams(original)};
    LirType *members = NEW_UNSET(r->arena, LirType, info.count);
    uint32_t *numbers = NEW_UNSET(r->arena, uint32_t, info.number_count);
    for (uint32_t i = 0; i < info.count; i++)
        members[i] = llvm_read_type(r, LLVMGetTargetExtTypeTypeParam(original, i));
    for (uint32_t i = 0; i < info.number_count; i++)
        numbers[i] = LLVMGetTargetExtTypeIntParam(original, i);
    info.members = members;
    info.numbers = numbers;
    return lir_type(r->lir, info);
}

static LirType read_new_type(Reader *r, LLVMTypeRef original)
{
    LirModule *lir = r->lir;
    switch (LLVMGetTypeKind(original)) {
    case LLVMVoidTypeKind: return lir->void_type;
    case LLVMHalfTypeKind: return lir->f16;
    case LLVMBFloatTypeKind: return lir_float_type(lir, FLOAT_BFLOAT16);
    case LLVMFloatTypeKind: return lir->f32;
    case LLVMDoubleTypeKind: return lir->f64;
    case LLVMIntegerTypeKind:
        if (LLVMGetIntTypeWidth(original) > WHORL_MAX_INTEGER_WIDTH)
            fail_with(r->job, WHORL_TOO_LARGE, place_of_file(r->source), "i%u is wider than %u bits",
                      LLVMGetIntTypeWidth(original), WHORL_MAX_INTEGER_WIDTH);
        return lir_int_type(lir, LLVMGetIntTypeWidth(original));
    case LLVMPointerTypeKind: return read_pointer_type(r, LLVMGetPointerAddressSpace(original));
    case LLVMVectorTypeKind:
        if (LLVMGetVectorSize(original) > WHORL_MAX_SPLIT_ELEMENTS)
            fail_with(r->job, WHORL_TOO_LARGE, place_of_file(r->source), "a vector has more than %u elements",
                      WHORL_MAX_SPLIT_ELEMENTS);
        return lir_vector_type(lir, llvm_read_type(r, LLVMGetElementType(original)), LLVMGetVectorSize(original));
    case LLVMArrayTypeKind:
        return lir_array_type(lir, llvm_read_type(r, LLVMGetElementType(original)), LLVMGetArrayLength2(original));
    case LLVMStructTypeKind: return read_struct_type(r, original);
    case LLVMFunctionTypeKind: return read_function_type(r, original);
    case LLVMTokenTypeKind: return spir_token_type(lir);
    case LLVMTargetExtTypeKind: return read_target_type(r, original);
    default: llvm_refuse(r, "SPIR-V has no type %.*s", STR_ARG(llvm_take_message(r, LLVMPrintTypeToString(original))));
    }
}

LirType llvm_read_type(Reader *r, LLVMTypeRef original)
{
    LirType type = llvm_recall(&r->types, original);
    if (!type) {
        llvm_descend(r);
        type = read_new_type(r, original);
        llvm_remember(&r->types, original, type);
        r->depth--;
    }
    return type;
}

/* Constants. */

static LirValue *read_integer(Reader *r, LLVMValueRef original, LirType type)
{
    if (type->width <= 64)
        return lir_int(r->lir, type, LLVMConstIntGetZExtValue(original));
    uint64_t words[WHORL_MAX_INTEGER_WIDTH / 64];
    LLVMBuilderRef folder = LLVMCreateBuilderInContext(r->context); /* Given constants, it inserts nothing. */
    for (uint32_t at = 0; at < type->width; at += 64) {
        LLVMValueRef rest = LLVMBuildLShr(folder, original, LLVMConstInt(LLVMTypeOf(original), at, false), "");
        words[at / 64] = LLVMConstIntGetZExtValue(LLVMConstTrunc(rest, LLVMInt64TypeInContext(r->context)));
    }
    LLVMDisposeBuilder(folder);
    return lir_wide_int(r->lir, type, words);
}

static LirValue *read_aggregate(Reader *r, LLVMValueRef original, LirType type)
{
    if (LLVMIsAConstantDataArray(original) && LLVMIsConstantString(original)) {
        size_t size;
        const char *bytes = LLVMGetAsString(original, &size);
        return lir_bytes(r->lir, llvm_copy_text(r, bytes, size));
    }
    LirValue **elements = NEW_UNSET(r->arena, LirValue *, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        elements[i] = llvm_read_value(r, LLVMGetAggregateElement(original, i));
    return lir_aggregate(r->lir, type, elements);
}

static LirValue *read_assembly(Reader *r, LLVMValueRef original)
{
    LirFunction *function =
        lir_function_new(r->lir, STR(""), llvm_read_type(r, LLVMGetInlineAsmFunctionType(original)));
    Str text, constraints;
    text.data = LLVMGetInlineAsmAsmString(original, &text.size);
    constraints.data = LLVMGetInlineAsmConstraintString(original, &constraints.size);
    const LirMeta *items[] = {
        [LIFT_ASSEMBLY_TEXT] = lir_meta_string(r->lir, llvm_copy_text(r, text.data, text.size)),
        [LIFT_ASSEMBLY_CONSTRAINTS] = lir_meta_string(r->lir, llvm_copy_text(r, constraints.data, constraints.size)),
        [LIFT_ASSEMBLY_HAS_EFFECTS] = lir_meta_i32(r->lir, (uint32_t)LLVMGetInlineAsmHasSideEffects(original)),
    };
    lir_attach(r->lir, &function->value, STR(LIFT_ASSEMBLY), lir_meta_tuple(r->lir, items, COUNT_OF(items)));
    return &function->value;
}

static LirValue *read_new_value(Reader *r, LLVMValueRef original)
{
    LirType type = llvm_read_type(r, LLVMTypeOf(original));
    switch (LLVMGetValueKind(original)) {
    case LLVMInstructionValueKind: return lir_value_new(r->lir, LIR_FREEZE, type, NULL, 0);
    case LLVMFunctionValueKind: return llvm_read_function(r, original);
    case LLVMGlobalVariableValueKind: return llvm_read_global(r, original);
    case LLVMGlobalAliasValueKind: return llvm_read_value(r, LLVMAliasGetAliasee(original));
    case LLVMConstantExprValueKind: return llvm_read_operation(r, original, LLVMGetConstOpcode(original));
    case LLVMUndefValueValueKind: return lir_undef(r->lir, type);
    case LLVMPoisonValueValueKind: return lir_poison(r->lir, type);
    case LLVMConstantAggregateZeroValueKind:
    case LLVMConstantPointerNullValueKind:
    case LLVMConstantTargetNoneValueKind: return lir_zero(r->lir, type);
    case LLVMConstantIntValueKind:
        return lir_is_vector(type) ? read_aggregate(r, original, type) : read_integer(r, original, type);
    case LLVMConstantFPValueKind:
        if (lir_is_vector(type))
            return read_aggregate(r, original, type);
        return read_integer(r, LLVMConstBitCast(original, LLVMIntTypeInContext(r->context, type->width)), type);
    case LLVMConstantArrayValueKind:
    case LLVMConstantStructValueKind:
    case LLVMConstantVectorValueKind:
    case LLVMConstantDataArrayValueKind:
    case LLVMConstantDataVectorValueKind: return read_aggregate(r, original, type);
    case LLVMInlineAsmValueKind: return read_assembly(r, original);
    default:
        llvm_refuse(r, "SPIR-V has no value like %.*s",
                    STR_ARG(llvm_take_message(r, LLVMPrintValueToString(original))));
    }
}

LirValue *llvm_read_value(Reader *r, LLVMValueRef original)
{
    Counterparts *copies = LLVMIsAInstruction(original) ? &r->locals : &r->others;
    LirValue *value = llvm_recall(copies, original);
    if (!value) {
        llvm_descend(r);
        value = read_new_value(r, original);
        llvm_remember(copies, original, value);
        r->depth--;
    }
    return value;
}
