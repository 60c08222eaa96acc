/* Arithmetic, comparisons and casts, each of which is one instruction, and the decorations for their flags. */
#include "llvm/lift/lifter.h"

#include "llvm/lir/emitter.h"

static bool is_within_generic(uint32_t storage_class)
{
    return storage_class == StorageClassFunction || storage_class == StorageClassWorkgroup ||
           storage_class == StorageClassCrossWorkgroup;
}

static Opcode space_cast_opcode(Lifter *f, LirType source, LirType target)
{
    uint32_t from = lift_storage_class(f, source), to = lift_storage_class(f, target);
    if (from == to)
        return OpBitcast;
    if (to == StorageClassGeneric && is_within_generic(from))
        return OpPtrCastToGeneric;
    if (from == StorageClassGeneric && is_within_generic(to))
        return OpGenericCastToPtr;
    if (to == StorageClassCrossWorkgroup &&
        (from == StorageClassDeviceOnlyALTERA || from == StorageClassHostOnlyALTERA))
        return OpPtrCastToCrossWorkgroupALTERA;
    if (from == StorageClassCrossWorkgroup && (to == StorageClassDeviceOnlyALTERA || to == StorageClassHostOnlyALTERA))
        return OpCrossWorkgroupCastToPtrALTERA;
    lift_refuse(f, "SPIR-V cannot cast a pointer from %s to %s storage", value_name(KindStorageClass, from),
                value_name(KindStorageClass, to));
}

Opcode lift_opcode(Lifter *f, const LirValue *inst)
{
    LirType source = lir_operand(inst, 0)->type;
    if (inst->op == LIR_ADDRSPACECAST)
        return space_cast_opcode(f, source, inst->type);
    if (source->kind == LIR_TYPE_TARGET)
        lift_refuse(f, "in SPIR-V a %.*s is no pointer, and has no address", STR_ARG(source->name));
    if (inst->op == LIR_PTRTOINT || inst->op == LIR_INTTOPTR)
        return inst->op == LIR_PTRTOINT ? OpConvertPtrToU : OpConvertUToPtr;
    return twin_of(lir_primitive_of(inst), false, lir_expr_type(source)).opcode;
}

static void lift_float_flags(Lifter *f, const LirValue *inst, Id id)
{
    if (f->is_shader && !f->has_float_defaults) {
        if (!(inst->flags & LIR_CONTRACT))
            lift_decorate(f, id, DecorationNoContraction, NULL, 0);
        return;
    }
    uint32_t mode = (inst->flags & LIR_NO_NANS ? FPFastMathModeNotNaN : 0) |
                    (inst->flags & LIR_NO_INFS ? FPFastMathModeNotInf : 0) |
                    (inst->flags & LIR_NO_SIGNED_ZEROS ? FPFastMathModeNSZ : 0) |
                    (inst->flags & LIR_RECIPROCAL ? FPFastMathModeAllowRecip : 0);
    /* `reassoc` allows what AllowTransform does, but that may only stand beside the other two. */
    bool transforms = inst->flags & LIR_CONTRACT && inst->flags & LIR_REASSOC;
    if (f->has_float_defaults)
        mode |= (inst->flags & LIR_CONTRACT ? FPFastMathModeAllowContract : 0) |
                (inst->flags & LIR_REASSOC ? FPFastMathModeAllowReassoc : 0) |
                (transforms ? FPFastMathModeAllowTransform : 0);
    else if ((inst->flags & LIR_FAST_MATH) == LIR_FAST_MATH)
        mode |= FPFastMathModeFast;
    /* With no flags the operation is exact, which the default mode need not be. */
    if (mode || f->has_float_defaults)
        lift_decorate(f, id, DecorationFPFastMathMode, &mode, 1);
}

/* They only promise something, so they are not worth a later version. */
static void lift_wrap_flags(Lifter *f, const LirValue *inst, Id id)
{
    if (f->is_shader ||
        (version_minor(f->b->version) < 4 && !legalize_allows(f->l, SPV_KHR_no_integer_wrap_decoration)))
        return;
    if (inst->flags & LIR_NSW)
        lift_decorate(f, id, DecorationNoSignedWrap, NULL, 0);
    if (inst->flags & LIR_NUW)
        lift_decorate(f, id, DecorationNoUnsignedWrap, NULL, 0);
}

Id lift_arithmetic(Lifter *f, const LirValue *inst)
{
    Opcode opcode = lift_opcode(f, inst);
    Id operands[2];
    for (uint32_t i = 0; i < inst->count; i++)
        operands[i] = lift_operand(f, inst, i);
    return build_op(f->b, opcode, lift_type(f, inst->type), operands, inst->count);
}

void lift_flags(Lifter *f, const LirValue *inst, Id id)
{
    if (inst->op >= LIR_FADD && inst->op <= LIR_FREM)
        lift_float_flags(f, inst, id);
    else if (inst->flags & (LIR_NSW | LIR_NUW))
        lift_wrap_flags(f, inst, id);
}
