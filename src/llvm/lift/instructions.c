/* LIR_SPIRV: any instruction of the grammar, which says which of its arguments are ids, literals, types or strings. */
#include "llvm/lift/lifter.h"

OperandWalk lift_walk_operands(const Entry *entry)
{
    OperandWalk walk = {.next = entry_operands(entry), .end = entry_operands(entry) + entry->operands.count};
    while (walk.next < walk.end && (walk.next->kind == KindIdResult || walk.next->kind == KindIdResultType))
        walk.next++;
    return walk;
}

static void push_pending(OperandWalk *walk, Kind kind)
{
    if (walk->pending_count < COUNT_OF(walk->pending))
        walk->pending[walk->pending_count++] = (uint8_t)kind;
}

Kind lift_walk_next(OperandWalk *walk)
{
    walk->info = NULL;
    if (walk->pending_count)
        return (Kind)walk->pending[--walk->pending_count];
    if (walk->next == walk->end)
        return KindNone;
    walk->info = walk->next;
    walk->next += walk->info->quantifier != QUANTIFIER_MANY;
    Kind kind = (Kind)walk->info->kind;
    if (kind_category(kind) != CATEGORY_PAIR)
        return kind;
    push_pending(walk, kind == KindPairIdRefLiteralInteger ? KindLiteralInteger : KindIdRef);
    return kind == KindPairLiteralIntegerIdRef ? KindLiteralInteger : KindIdRef;
}

static void push_parameters(Lifter *f, OperandWalk *walk, Kind kind, uint32_t value)
{
    const Entry *entry = entry_by_value(kind, value);
    if (!entry)
        lift_refuse(f, "SPIR-V has no %s %u", kind_name(kind), value);
    for (uint32_t i = entry->operands.count; i--;)
        push_pending(walk, (Kind)entry_operands(entry)[i].kind);
}

void lift_walk_literal(Lifter *f, OperandWalk *walk, Kind kind, uint32_t value)
{
    if (kind_category(kind) == CATEGORY_ENUM)
        push_parameters(f, walk, kind, value);
    for (uint32_t bit = 1u << 31; bit && kind_category(kind) == CATEGORY_MASK; bit >>= 1)
        if (value & bit)
            push_parameters(f, walk, kind, bit);
}

static Str string_at(Lifter *f, LirValue *pointer)
{
    const LirGlobal *global = lir_as_global(lir_without_casts(pointer));
    if (!global || !global->initializer ||
        (global->initializer->op != LIR_BYTES && global->initializer->op != LIR_ZERO))
        lift_refuse(f, "a string must be a constant");
    return global->initializer->op == LIR_BYTES ? str_of(global->initializer->text->data) : STR("");
}

static bool names_type(const OperandWalk *walk)
{
    return walk->info && str_ends_with(str_of(operand_info_name(walk->info)), "Type");
}

/* A sampled image must be made in the block that uses it, wherever the optimizer has left the call. */
static Id lift_id_operand(Lifter *f, const LirValue *inst, const OperandWalk *walk, LirValue *operand)
{
    if (lir_is_undefined(operand) && names_type(walk))
        return lift_type(f, operand->type);
    if (operand->op == LIR_FUNCTION)
        return lift_function_id(f, lir_as_function(operand));
    if (inst->spirv.set == KindPrintf && walk->info == entry_operands(entry_by_value(KindPrintf, inst->spirv.opcode)))
        return build_string(f->b, string_at(f, operand));
    if (lir_is_spirv(operand, KindOp, OpSampledImage) && operand->block != inst->block &&
        !lir_is_spirv(inst, KindOp, OpSampledImage))
        return lift_spirv(f, operand);
    return lift_value(f, operand);
}

static Words lift_operands(Lifter *f, const LirValue *inst, const Entry *entry)
{
    Words words = {0};
    OperandWalk walk = lift_walk_operands(entry);
    for (uint32_t i = 0; i < inst->count; i++) {
        LirValue *operand = lir_operand(inst, i);
        Kind kind = lift_walk_next(&walk);
        if (kind == KindNone)
            lift_refuse(f, "%s takes fewer operands", entry_name(entry));
        if (kind_is_id(kind)) {
            Id id = lift_id_operand(f, inst, &walk, operand);
            vec_push(f->arena, &words, id);
        } else if (kind == KindLiteralString) {
            words_push_string(f->arena, &words, string_at(f, operand));
        } else if (operand->op == LIR_INT || operand->op == LIR_FLOAT) {
            vec_push(f->arena, &words, (uint32_t)operand->bits);
            lift_walk_literal(f, &walk, kind, (uint32_t)operand->bits);
        } else {
            lift_refuse(f, "argument %u is a literal of %s, so it must be a constant", i + 1, entry_name(entry));
        }
    }
    if (walk.pending_count || (walk.next < walk.end && walk.next->quantifier == QUANTIFIER_ONE))
        lift_refuse(f, "%s takes more operands", entry_name(entry));
    return words;
}

/* It makes a specialization constant if all its parts are constants. */
static Id lift_construction(Lifter *f, const LirValue *inst)
{
    LirType type = inst->type;
    bool has_members = lir_is_aggregate(type) && type->count == inst->count;
    bool is_constant = inst->spirv.opcode == OpSpecConstantComposite;
    Id *parts = NEW_UNSET(f->arena, Id, inst->count);
    for (uint32_t i = 0; i < inst->count; i++) {
        LirValue *part = lir_operand(inst, i);
        parts[i] = lift_as(f, part, lift_type(f, has_members ? lir_member_type(type, i) : part->type));
        is_constant = is_constant && (opcode_is_constant(built_opcode(f->b, parts[i])) || lir_is_undefined(part));
    }
    return build_op(f->b, is_constant ? OpSpecConstantComposite : OpCompositeConstruct, lift_type(f, type), parts,
                    inst->count);
}

static Id lift_specialization(Lifter *f, const LirValue *inst)
{
    const LirValue *id = inst->count == 2 ? lir_operand(inst, 0) : NULL;
    if (!id || id->op != LIR_INT || lir_operand(inst, 1)->op > LIR_FLOAT || inst->type->kind > LIR_TYPE_FLOAT)
        lift_refuse(f, "a specialization constant takes its id and its default, which are scalar constants");
    /* Only its description has a shader's constant as signed, and values are unsigned. */
    Id plain = lift_type(f, inst->type), type = plain;
    Id described = f->is_shader ? map_get(&f->spec_constants, pair_key((uint32_t)id->bits, 0)) : 0;
    Inst stated = described ? built_def(f->b, built_type(f->b, described)) : NO_INST;
    if (inst_opcode(stated) == OpTypeInt && inst->type == lir_int_type(f->lir, stated[TypeInt_Width]))
        type = inst_result(stated);
    Id constant = lift_spec_constant(f, (uint32_t)id->bits, build_number(f->b, type, lir_operand(inst, 1)->bits));
    return type == plain ? constant
                         : BUILD(f->b, OpSpecConstantOp, plain, OpIAdd, constant, build_number(f->b, plain, 0));
}

/* IR does not say what an access chain's result points to. */
static Id chain_result_type(Lifter *f, const LirValue *inst, Words operands)
{
    Id type = lifted_pointee(f, operands.items[0]);
    for (uint32_t i = 1; i < operands.count && type; i++) {
        Inst composite = built_def(f->b, type);
        uint64_t member = inst_opcode(composite) == OpTypeStruct ? lir_operand(inst, i)->bits : 0;
        type = member < MAX_INST_WORDS ? inst_at(composite, inst_first_operand(composite) + (uint32_t)member) : 0;
    }
    if (!type || !opcode_is_type(built_opcode(f->b, type)))
        lift_refuse(f, "the indices do not fit what the pointer points to");
    return lift_pointer_type(f, inst->type, type);
}

static void lift_conversion_modes(Lifter *f, const LirValue *inst, Id id)
{
    LirType element =
        inst->type->kind == LIR_TYPE_TARGET && inst->type->count ? inst->type->members[0] : lir_scalar_of(inst->type);
    if (inst->spirv.rounding)
        lift_decorate(f, id, DecorationFPRoundingMode, WORDS(inst->spirv.rounding - 1u));
    if (inst->spirv.saturated && element->kind == LIR_TYPE_FLOAT && element->width == 8)
        lift_decorate(f, id, DecorationSaturatedToLargestFloat8NormalConversionEXT, NULL, 0);
    else if (inst->spirv.saturated && element->kind == LIR_TYPE_INT && inst->spirv.opcode != OpSatConvertSToU &&
             inst->spirv.opcode != OpSatConvertUToS)
        lift_decorate(f, id, DecorationSaturatedConversion, NULL, 0);
}

static void check_format_string(Lifter *f, const LirValue *printf_call)
{
    const char *extension = value_name(KindExtension, SPV_EXT_relaxed_printf_string_address_space);
    if (lift_storage_class(f, lir_operand(printf_call, 0)->type) == StorageClassUniformConstant)
        return;
    if (!legalize_allows(f->l, SPV_EXT_relaxed_printf_string_address_space))
        lift_refuse(f, "a format outside the constant address space needs an extension; allow it with --spirv-ext=+%s",
                    extension);
    build_extension(f->b, str_of(extension));
}

Id lift_spirv(Lifter *f, const LirValue *inst)
{
    Kind set = (Kind)inst->spirv.set;
    Opcode opcode = set == KindOp ? inst->spirv.opcode : OpExtInst;
    if ((opcode == OpCompositeConstruct && inst->type->kind != LIR_TYPE_TARGET) || opcode == OpSpecConstantComposite)
        return lift_construction(f, inst);
    if (opcode == OpSpecConstant)
        return lift_specialization(f, inst);
    const Entry *entry = entry_by_value(set, inst->spirv.opcode);
    bool has_result = set != KindOp || entry->flags & ENTRY_HAS_TYPE;
    if (!has_result && (inst->type != f->lir->void_type || entry->flags & ENTRY_HAS_RESULT))
        lift_refuse(f, "%s gives no value", entry_name(entry));
    Words operands = lift_operands(f, inst, entry);
    if (lir_is_spirv(inst, KindOpenCL, OpenCL_printf))
        check_format_string(f, inst);
    Id type = 0;
    if (opcode == OpAccessChain || opcode == OpInBoundsAccessChain)
        type = chain_result_type(f, inst, operands);
    else if (has_result)
        type = lift_type(f, inst->type);
    Id id = set == KindOp ? build_op(f->b, opcode, type, operands.items, operands.count)
                          : build_ext_inst(f->b, type, set, entry->value, operands.items, operands.count);
    if (id) {
        lift_conversion_modes(f, inst, id);
        lift_decorations(f, id, lir_attachment(inst, SPIR_RESULT_DECORATIONS));
    }
    return id;
}
