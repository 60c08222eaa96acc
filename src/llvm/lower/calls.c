/* Calls of built-in functions, and their declarations.
 *
 * LLVM's passes keep a declaration's metadata and never merge calls of two functions. So in a shader, what the name and
 * LLVM's types do not say of an instruction (its exact types, its result's decorations) stands on a callee of its own.
 */
#include "llvm/lower/carriers.h"
#include "llvm/lower/metadata.h"

typedef struct Callee {
    LirSpirv op;
    LirType result;
    LirValue **operands;
    const Id *types; /* For each operand: a value's type, a type itself, LOWER_STRING_TYPE, or 0 for a literal. */
    uint32_t count;

    bool has_signature;
    Id result_type;
    const bool *are_types; /* For each operand, or NULL if none is one. */
    Id decorated;          /* The id whose decorations it carries, or 0. */
} Callee;

static bool picks_descriptor(const Callee *callee)
{
    if (callee->op.set != KindOp || (callee->op.opcode != OpAccessChain && callee->op.opcode != OpInBoundsAccessChain))
        return false;
    uint32_t space = callee->operands[0]->type->space;
    return space == spir_space_of(StorageClassUniformConstant) || space == spir_space_of(StorageClassUniform) ||
           space == spir_space_of(StorageClassStorageBuffer);
}

/* Merging two calls makes a phi of each operand in which they differ. That spoils one which must be a constant, and a
 * descriptor's index, which must be the same in all the invocations that use it together. */
static void forbid_merging(Lowering *l, LirFunction *function, const Callee *callee)
{
    bool takes_constants = l->is_shader && callee->op.set == KindOp;
    for (uint32_t i = 0; callee->types && i < callee->count; i++)
        takes_constants |= !callee->types[i];
    if (lir_attribute(function->value.attributes, "convergent"))
        return;
    if (l->is_shader && picks_descriptor(callee)) {
        lower_add_attribute(l, &function->value, "convergent");
        l->converges = true;
    } else if (takes_constants) {
        lower_add_attribute(l, &function->value, "nomerge");
    }
}

static const LirMeta *describe_operand(Lowering *l, Id type, bool is_type)
{
    if (!type || type == LOWER_STRING_TYPE || !opcode_is_type(id_opcode(l->module, type)))
        return lir_meta_tuple(l->lir, NULL, 0);
    const LirMeta *description = lower_describe(l, type);
    return is_type ? lir_meta_tuple(l->lir, &description, 1) : description;
}

static void attach_signature(Lowering *l, LirFunction *function, const Callee *callee)
{
    MetaItems items = {0};
    add(l, &items, describe_operand(l, callee->result_type, false));
    for (uint32_t i = 0; i < callee->count; i++)
        add(l, &items, describe_operand(l, callee->types[i], callee->are_types && callee->are_types[i]));
    lir_attach(l->lir, &function->value, STR(SPIR_SIGNATURE), tuple_of(l, &items));
}

/* The function's index in the module, plus one. With no metadata, instructions of many shapes may share it. */
static uint32_t declare(Lowering *l, const Callee *callee, Str name)
{
    LirType *parameters = NEW_UNSET(l->scratch, LirType, callee->count);
    for (uint32_t i = 0; i < callee->count; i++)
        parameters[i] = callee->operands[i]->type;
    LirType signature = lir_function_type(l->lir, callee->result, parameters, callee->count);
    if (!callee->has_signature && !callee->decorated) {
        Str key = str_of(arena_format(l->arena, "%.*s %u", STR_ARG(name), signature->id));
        uint32_t *shared = str_map_at(l->arena, &l->builtin_index, key);
        if (*shared)
            return *shared;
        *shared = l->lir->functions.count + 1;
    }
    LirFunction *function = lir_function_new(l->lir, lower_unique_name(l, arena_copy_str(l->arena, name)), signature);
    uint32_t index = l->lir->functions.count;
    function->convention = LIR_SPIR_FUNCTION;
    lower_builtin_attributes(l, function, callee->op);
    forbid_merging(l, function, callee);
    if (callee->has_signature)
        attach_signature(l, function, callee);
    if (callee->decorated)
        lower_attach_decorations(l, &function->value, callee->decorated, SPIR_RESULT_DECORATIONS);
    return index;
}

/* The cell of the table of built-ins for all that tells this callee from another. */
static uint32_t *callee_cell(Lowering *l, const Callee *callee)
{
    LirSpirv op = callee->op;
    l->key.count = 0;
    vec_push(l->arena, &l->key,
             (uint32_t)op.opcode << 16 | op.set << 8 | op.rounding << 2 | op.saturated << 1 | op.is_unsigned);
    uint32_t shape[] = {callee->result->id, callee->result_type, callee->count, callee->has_signature};
    vec_append(l->arena, &l->key, shape, COUNT_OF(shape));
    vec_append(l->arena, &l->key, callee->types, callee->count);
    EACH_ANNOTATION(decoration, decorations_of(l->annotations, callee->decorated)) {
        vec_push(l->arena, &l->key, decoration->kind);
        vec_append(l->arena, &l->key, decoration->operands, decoration->operand_count);
    }
    Str key = {(const char *)l->key.items, l->key.count * sizeof(uint32_t)};
    return str_map_intern(l->arena, &l->builtin_index, &key);
}

/* A kernel's integers have no sign, but readers of mangled names look for one: OpUConvert, OpAtomicUMin, u_max. */
static bool takes_unsigned(LirSpirv op)
{
    const char *name = value_name((Kind)op.set, op.opcode), *letter = strchr(name, 'U');
    return op.set == KindOpenCL ? name[0] == 'u' && name[1] == '_' : letter && letter[1] >= 'A' && letter[1] <= 'Z';
}

static LirValue *call(Lowering *l, const Callee *callee)
{
    if (l->for_cpu) {
        LirValue *inst = lir_emit(&l->b, LIR_SPIRV, callee->result, callee->operands, callee->count);
        inst->spirv = callee->op;
        return inst;
    }
    uint32_t index = *callee_cell(l, callee);
    if (!index) {
        Text name = text_in(l->scratch);
        spir_put_name(&name, callee->op, callee->result);
        if (callee->op.set == KindOp && callee->op.opcode == OpCooperativeMatrixLoadKHR)
            put_str(&name, lower_matrix_postfix(l));
        bool all_unsigned = !l->is_shader && takes_unsigned(callee->op);
        index = declare(l, callee, lower_mangle(l, text_str(&name), callee->types, callee->count, all_unsigned));
        *callee_cell(l, callee) = index;
    }
    LirValue *made = lir_call(&l->b, l->lir->functions.items[index - 1], callee->operands, callee->count);
    if (l->is_shader && picks_descriptor(callee) && callee->count > 1 && !lir_is_constant(callee->operands[1]))
        *map_at(l->arena, &l->descriptor_picks, made->id) = true;
    return made;
}

LirValue *lower_builtin_call(Lowering *l, LirSpirv op, LirType result, LirValue **operands, const Id *types,
                             uint32_t count)
{
    return call(l, &(Callee){op, result, operands, types, count});
}

LirValue *lower_opaque_copy(Lowering *l, LirValue *value, Id type)
{
    return lower_builtin_call(l, (LirSpirv){.set = KindOp, .opcode = OpCopyObject}, value->type, &value, &type, 1);
}

LirValue *lower_store_call(Lowering *l, LirValue *pointer, Id pointer_type, Id object)
{
    LirValue *operands[] = {pointer, lower_value(l, object)};
    Id types[] = {pointer_type, id_type(l->module, object)};
    LirSpirv op = {.set = KindOp, .opcode = OpStore};
    return call(l, &(Callee){op, l->lir->void_type, operands, types, COUNT_OF(operands), .has_signature = true});
}

LirValue *lower_unmangled_call(Lowering *l, LirSpirv op, const char *name, LirValue *operand)
{
    uint32_t index = declare(l, &(Callee){op, lower_result_type(l), &operand, .count = 1}, str_of(name));
    return lir_call(&l->b, l->lir->functions.items[index - 1], &operand, 1);
}

static LirValue *id_operand(Lowering *l, Id id, Id *type)
{
    Opcode opcode = id_opcode(l->module, id);
    *type = opcode_is_type(opcode) || opcode == OpFunction ? id : id_type(l->module, id);
    if (opcode_is_type(opcode))
        return lir_undef(l->lir, lower_type(l, id));
    if (opcode == OpString) {
        *type = LOWER_STRING_TYPE;
        if (!lowered(l, id)->value)
            lowered(l, id)->value = lower_string(l, string_of(l->module, id));
    } else if (opcode == OpFunction) {
        lower_declare_function(l, function_by_id(&l->functions, id));
    } else if (!*type) {
        lower_fail(l, WHORL_UNSUPPORTED, "an operand is no value that LLVM IR can hold");
    }
    return lower_value(l, id);
}

/* Whether the other operands and the result tell what a pointer points to. */
static bool implies_pointee(LirSpirv op)
{
    return op.set != KindOp || op.opcode == OpArrayLength || op.opcode == OpImageTexelPointer ||
           opcode_entry(op.opcode)->inst_class == ClassAtomic;
}

/* Whether LLVM's type, with the instruction, leaves open which type of SPIR-V's this is. */
static bool is_inexact(const Lowering *l, LirSpirv op, Id type)
{
    switch (id_opcode(l->module, type)) {
    case OpTypeUntypedPointerKHR: return true;
    case OpTypePointer: return !implies_pointee(op);
    case OpTypeMatrix: return op.set == KindOp;
    case OpTypeArray:
    case OpTypeVectorIdEXT:
    case OpTypeStruct: return lowered(l, type)->has_opaque_length;
    default: return type_scalar_kind(l->module, type) == OpTypeFloat && type_width(l->module, type) == 8;
    }
}

static bool has_carried_decoration(const Lowering *l, Id id)
{
    EACH_ANNOTATION(decoration, decorations_of(l->annotations, id))
        if (carrier_of_decoration(decoration->kind) != DROPPED)
            return true;
    return false;
}

static void specify_callee(const Lowering *l, Callee *callee)
{
    Id result = inst_result(l->inst);
    callee->has_signature = is_inexact(l, callee->op, inst_type(l->inst));
    for (uint32_t i = 0; i < callee->count; i++)
        callee->has_signature |= callee->are_types[i] || is_inexact(l, callee->op, callee->types[i]);
    callee->result_type = callee->has_signature ? inst_type(l->inst) : 0;
    callee->decorated =
        l->b.word >= module_offset(l->module, l->module->code) && has_carried_decoration(l, result) ? result : 0;
}

LirValue *lower_call_with_operands(Lowering *l, LirSpirv op, uint32_t first)
{
    Inst inst = l->inst;
    LirValue **operands = NEW_UNSET(l->scratch, LirValue *, inst_size(inst));
    Id *types = NEW_ARRAY(l->scratch, Id, inst_size(inst));
    bool *are_types = NEW_ARRAY(l->scratch, bool, inst_size(inst));
    uint32_t count = 0;
    for (uint32_t at = first; at < inst_size(inst); at++) {
        Kind kind = (Kind)l->kinds[at];
        if (kind_is_id(kind) && id_opcode(l->module, inst[at]) == OpAliasScopeListDeclINTEL)
            continue;
        if (kind_is_id(kind)) {
            operands[count] = id_operand(l, inst[at], &types[count]);
            if (!implies_pointee(op))
                lower_attach_variable_type(l, operands[count]);
            are_types[count] = opcode_is_type(id_opcode(l->module, inst[at]));
        } else if (kind == KindLiteralString) {
            operands[count] = lower_string(l, inst_string(inst, at));
            types[count] = LOWER_STRING_TYPE;
            at += string_words(inst_string(inst, at)) - 1;
        } else {
            uint32_t dropped = kind == KindMemoryAccess ? memory_operands_with(DROPPED) : 0;
            operands[count] = lir_i32(l->lir, inst[at] & ~dropped);
        }
        count++;
    }
    Callee callee = {op, lower_result_type(l), operands, types, count, .are_types = are_types};
    if (l->is_shader && !l->for_cpu)
        specify_callee(l, &callee);
    else if (lower_needs_own_callee(l))
        callee.decorated = inst_result(inst);
    return call(l, &callee);
}
