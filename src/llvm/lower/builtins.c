/* Instructions that LLVM lacks, as calls of functions that are named and typed after the grammar. */
#include "llvm/lower/lowering.h"

#include "spirv/semantics/effects.h"
#include "llvm/lir/emitter.h"

static bool has_kind(LirType signature, LirTypeKind kind)
{
    for (uint64_t i = 0; i < signature->count; i++)
        if (signature->members[i]->kind == kind)
            return true;
    return signature->element->kind == kind;
}

/* LLVM moves or merges no call that is `convergent`. That also serves for what belongs to its place, and for handles,
 * which no phi may merge. */
static Effects effects_of(LirSpirv op, LirType signature)
{
    Effects effects = instruction_effects((Kind)op.set, op.opcode);
    bool stays = effects & (EFFECT_PINNED | EFFECT_ENDS) || has_kind(signature, LIR_TYPE_TARGET);
    /* Compilers put OpUnreachable after it. If LLVM knew that it returns, it would drop all that comes before. */
    stays |= op.set == KindOp && op.opcode == OpDemoteToHelperInvocation;
    bool is_constant = op.set == KindOp && opcode_is_constant(op.opcode);
    return stays && !is_constant ? effects | EFFECT_CONVERGENT : effects;
}

static bool is_group_operation(LirSpirv op)
{
    if (op.set != KindOp)
        return op.set == KindAmdBallot;
    return opcode_entry(op.opcode)->inst_class == ClassGroup || opcode_entry(op.opcode)->inst_class == ClassNonUniform;
}

/* The number 0 makes "memory" say "none". */
void lower_builtin_attributes(Lowering *l, LirFunction *function, LirSpirv op)
{
    Effects effects = effects_of(op, function->signature);
    lower_add_attribute(l, &function->value, "nounwind");
    lower_add_attribute(l, &function->value, effects & EFFECT_CONVERGENT ? "convergent" : "willreturn");
    if (!effects)
        lower_add_attribute(l, &function->value, "memory");
    if (op.set == KindOp && opcode_is_terminator(op.opcode))
        lower_add_attribute(l, &function->value, "noreturn");
    l->converges |= (effects & EFFECT_CONVERGENT) != 0;
    if (is_group_operation(op))
        *map_at(l->arena, &l->group_operations, function->value.id) = true;
}

static bool gives_unsigned(const Lowering *l)
{
    Opcode opcode = inst_opcode(l->inst);
    Id type = inst_type(l->inst);
    if (opcode == OpConvertFToU || opcode == OpUConvert || opcode == OpSatConvertSToU)
        return true;
    if (id_opcode(l->module, type) == OpTypeStruct)
        type = type_member(l->module, type, type_member_count(l->module, type) - 1);
    return l->is_shader && type_scalar_kind(l->module, type) == OpTypeInt && !type_is_signed(l->module, type);
}

/* Some compilers give the pointer's type in place of a pointer. */
static LirValue *size_of_pointee(Lowering *l)
{
    Id operand = l->inst[SizeOf_Pointer];
    Id pointer = type_is_pointer(l->module, operand) ? operand : id_type(l->module, operand);
    Id pointee = type_pointee(l->module, pointer);
    lower_rely_on_size(l, pointee);
    return lir_int(l->lir, lower_result_type(l), lower_stored_type(l, pointee)->size);
}

LirValue *lower_builtin(Lowering *l)
{
    Inst inst = l->inst;
    uint32_t inst_class = inst_entry(inst)->inst_class;
    if (inst_opcode(inst) == OpSizeOf)
        return size_of_pointee(l);
    if (inst_class == ClassTypeDeclaration || inst_class == ClassAnnotation || inst_class == ClassModeSetting ||
        inst_class == ClassDebug || inst_class == ClassGraph)
        lower_refuse(l, "it cannot stand in a function");
    LirSpirv op = {.set = KindOp, .opcode = (uint16_t)inst_opcode(inst), .is_unsigned = gives_unsigned(l)};
    if (inst_class == ClassConversion) {
        const Annotation *rounding = find_decoration(l->annotations, inst_result(inst), DecorationFPRoundingMode);
        op.rounding = rounding ? (annotation_value(rounding, 0) & 3) + 1 : 0;
        op.saturated = has_decoration(l->annotations, inst_result(inst), DecorationSaturatedConversion);
    }
    return lower_call_with_operands(l, op, inst_first_operand(inst));
}

/* OpenCL C's bits: normalized coordinates, then three of addressing, then the filter counted from 1. */
LirValue *lower_sampler(Lowering *l)
{
    if (l->for_cpu)
        return lower_builtin(l);
    LirValue *bits =
        lir_i32(l->lir, (l->inst[ConstantSampler_Param] & 1) | l->inst[ConstantSampler_SamplerAddressingMode] << 1 |
                            (l->inst[ConstantSampler_SamplerFilterMode] + 1) << 4);
    return lower_unmangled_call(l, (LirSpirv){.set = KindOp, .opcode = OpConstantSampler}, SPIR_SAMPLER_INITIALIZER,
                                bits);
}

/* These are exact, and every reader of SPIR has them. */
static bool is_common_intrinsic(Primitive primitive, Kind set)
{
    // clang-format off
    switch (primitive) {
    case PRIM_fabs: case PRIM_floor: case PRIM_ceil: case PRIM_trunc: case PRIM_copysign: case PRIM_fma:
    case PRIM_smin: case PRIM_smax: case PRIM_umin: case PRIM_umax: case PRIM_ctpop:
        return true;
    case PRIM_fmuladd: /* OpenCL's mad may be less precise still. */
        return set == KindGLSL;
    default:
        return false;
    }
    // clang-format on
}

static LirValue *as_intrinsic(Lowering *l, LirSpirv op)
{
    Primitive primitive = meaning_primitive((Kind)op.set, op.opcode);
    if (!is_common_intrinsic(primitive, (Kind)op.set))
        return NULL;
    LirValue *operands[MOST_PRIMITIVE_ARGUMENTS];
    for (uint32_t i = 0; i < primitives[primitive].arity; i++)
        operands[i] = lower_operand(l, ExtInst_Operands + i);
    return lir_primitive(&l->b, primitive, lower_result_type(l), operands);
}

LirValue *lower_extended(Lowering *l)
{
    Opcode opcode = inst_opcode(l->inst);
    if (!opcode_is_extended(opcode))
        lower_refuse(l, "it cannot stand in a function");
    Kind set = id_set(l->module, l->inst[ExtInst_Set]);
    switch (set) {
    case KindIdRef:
    case KindDebugInfo:
    case KindClDebug:
    case KindShaderDebug:
    case KindClspv:
    case KindVksp: return lir_undef(l->lir, l->lir->i32);
    case KindNone:
    case KindUnknown:
    case KindTosa:
    case KindMotion: lower_fail(l, WHORL_UNSUPPORTED, "its instruction set has no form in LLVM IR");
    default: break;
    }
    if (!entry_by_value(set, l->inst[ExtInst_Instruction]))
        lower_fail(l, WHORL_UNSUPPORTED, "its set has no instruction %u", l->inst[ExtInst_Instruction]);
    LirSpirv op = {.set = (uint8_t)set, .opcode = (uint16_t)l->inst[ExtInst_Instruction]};
    bool may_be_native = !l->for_cpu && lower_result_type(l)->kind != LIR_TYPE_TARGET && !lower_must_be_call(l);
    LirValue *native = may_be_native ? as_intrinsic(l, op) : NULL;
    return native ? native : lower_call_with_operands(l, op, ExtInst_Operands);
}
