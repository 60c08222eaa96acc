/* Rewrites one lowered instruction as scalar code: a vector or an aggregate becomes the list of its parts, an address a
 * sum of bytes, and what LLVM lacks goes to the expansions in builtins/. */
#include "run/compiler/flatten/flatten.h"

_Noreturn void flat_refuse(Flattener *f, uint32_t word, const char *what)
{
    fail_unsupported(f->k->job, cpu_place(f->k, word), "%s cannot run on the CPU", what);
}

Parts flat_parts_of(Flattener *f, LirValue *value)
{
    if (lir_is_constant(value))
        return flat_constant_parts(f, value);
    if (value->op == LIR_GLOBAL)
        return flat_one_part(f, flat_global_pointer(f, lir_as_global(value)));
    if (value->block || value->op == LIR_PARAMETER) {
        if (!lir_get(&f->parts, value).items)
            fail(f->k->job, cpu_place(f->k, f->b.word), "a value is used where its definition does not reach");
        return lir_get(&f->parts, value);
    }
    if (value->op == LIR_FUNCTION || ++f->depth > WHORL_MAX_CALL_DEPTH)
        flat_refuse(f, f->b.word, "this operand");
    Parts parts = flat_instruction(f, value);
    f->depth--;
    return parts;
}

/* Cut to 32 bits, an address must still show its region, or variables would equal each other and the null pointer. */
static LirValue *address_of(Flattener *f, LirValue *pointer)
{
    enum { NARROW_OFFSET_BITS = 24 };
    LirBuilder *b = &f->b;
    LirValue *address = lir_cast(b, LIR_PTRTOINT, pointer, f->module->i64);
    if (inst_at(f->k->source->annotations->memory_model, MemoryModel_AddressingModel) != AddressingModelPhysical32)
        return address;
    LirValue *region = lir_cast(b, LIR_ZEXT, cpu_address_region(b, address), address->type);
    return lir_binary(b, LIR_ADD, address, lir_binary_int(b, LIR_SHL, region, NARROW_OFFSET_BITS));
}

/* A float that its integer cannot hold gives some number, and not poison. */
static LirValue *convert(Flattener *f, LirOp op, LirValue *value, LirType type)
{
    LirBuilder *b = &f->b;
    switch (op) {
    case LIR_PTRTOINT: return lir_resize(b, address_of(f, value), type, false);
    case LIR_INTTOPTR:
        if (value->type->width < 64 && !lir_is_constant(value))
            flat_refuse(f, b->word, "a pointer that is made from fewer than 64 bits");
        return lir_cast(b, op, lir_resize(b, value, f->module->i64, false), type);
    case LIR_FPTRUNC: return flat_narrow_float(b, value, type, FPRoundingModeRTE);
    case LIR_FPTOSI:
    case LIR_FPTOUI: return lir_emit(b, LIR_FREEZE, type, LIR_LIST(lir_cast(b, op, value, type)));
    default: return lir_cast(b, op, value, type);
    }
}

static LirValue *as_integer(Flattener *f, LirValue *value)
{
    return value->type->kind == LIR_TYPE_POINTER
               ? lir_cast(&f->b, LIR_PTRTOINT, value, f->module->i64)
               : lir_cast(&f->b, LIR_BITCAST, value, lir_int_type(f->module, value->type->width));
}

static LirValue *flatten_component(Flattener *f, const LirValue *inst, LirType type, LirValue **x)
{
    LirValue *directed = flat_expand_directed(f, lir_primitive_of(inst), type, x, flat_rounding_mode(f, type));
    if (directed)
        return directed;
    if (lir_is_cast(inst->op))
        return convert(f, inst->op, x[0], type);
    if (inst->op == LIR_FREEZE)
        return x[0];
    LirValue *remainder = inst->op == LIR_FREM ? flat_expand_shortcut(f, PRIM_frem, x[0], x[1]) : NULL;
    if (remainder)
        return remainder;
    if (inst->op == LIR_ICMP)
        return lir_compare(&f->b, inst->predicate, as_integer(f, x[0]), as_integer(f, x[1]));
    LirValue *copy = lir_emit(&f->b, inst->op, inst->op == LIR_SELECT ? x[1]->type : type, x, inst->count);
    copy->bits = inst->bits;
    copy->flags = inst->flags & LIR_FAST_MATH;
    return copy;
}

static _Noreturn void refuse_call(Flattener *f, Call call)
{
    uint32_t inst_class = call.inst->spirv.set == KindOp ? opcode_entry(call.opcode)->inst_class : ClassExtension;
    const char *name = value_name((Kind)call.inst->spirv.set, call.opcode);
    if (inst_class == ClassImage && (strstr(name, "ImplicitLod") || call.opcode == OpImageQueryLod))
        name = arena_format(f->k->scratch, "%s, which needs derivatives,", name);
    flat_refuse(f, f->b.word, name);
}

static Parts flatten_components(Flattener *f, Call call)
{
    const LirValue *inst = call.inst;
    Parts result = flat_new_parts(f, inst->op == LIR_SELECT ? call.arguments[1].count : lir_lanes_of(inst->type));
    for (uint32_t i = 0; i < result.count; i++) {
        LirValue *x[MOST_PRIMITIVE_ARGUMENTS] = {0};
        for (uint32_t operand = 0; operand < inst->count; operand++)
            x[operand] = component(call, operand, i);
        result.items[i] = flatten_component(f, inst, flat_part_type(f, lir_scalar_of(inst->type)), x);
    }
    return result;
}

/* Between vectors of different lengths. */
static Parts regroup_bits(Flattener *f, Parts value, LirType type)
{
    LirBuilder *b = &f->b;
    Parts result = flat_new_parts(f, lir_lanes_of(type));
    LirType scalar = lir_scalar_of(type), bits = lir_int_type(f->module, scalar->width);
    uint32_t from = value.items[0]->type->width;
    for (uint32_t i = 0; i < result.count; i++) {
        LirValue *whole = lir_zero(f->module, bits);
        for (uint32_t at = i * bits->width; at < (i + 1) * bits->width; at += from) {
            LirValue *piece = lir_binary_int(b, LIR_LSHR, as_integer(f, value.items[at / from]), at % from);
            piece = lir_binary_int(b, LIR_SHL, lir_resize(b, piece, bits, false), at % bits->width);
            whole = lir_binary(b, LIR_OR, piece, whole);
        }
        result.items[i] = lir_cast(b, LIR_BITCAST, whole, scalar);
    }
    return result;
}

static Parts copy_parts(Flattener *f, Parts parts)
{
    return (Parts){arena_copy(f->k->scratch, parts.items, parts.count * sizeof *parts.items), parts.count};
}

static Parts flatten_vector_op(Flattener *f, const LirValue *inst, const Parts *arguments)
{
    Parts vector = arguments[0];
    if (inst->op == LIR_SHUFFLE) {
        Parts result = flat_new_parts(f, lir_lanes_of(inst->type));
        for (uint32_t i = 0; i < result.count; i++) {
            uint32_t lane = (uint32_t)MAX(inst->mask[i], 0);
            result.items[i] = arguments[lane >= vector.count].items[lane % vector.count];
        }
        return result;
    }
    bool inserts = inst->op == LIR_INSERT_ELEMENT;
    LirValue *index = arguments[inserts ? 2 : 1].items[0];
    Parts result = inserts ? copy_parts(f, vector) : flat_one_part(f, vector.items[0]);
    for (uint32_t i = 0; i < vector.count; i++) {
        LirValue *chosen = index->op == LIR_INT ? lir_int(f->module, f->module->i1, index->bits == i)
                                                : cpu_compare_int(&f->b, LIR_EQ, index, i);
        LirValue **item = &result.items[inserts ? i : 0];
        *item = lir_select(&f->b, chosen, inserts ? arguments[1].items[0] : vector.items[i], *item);
    }
    return result;
}

static uint32_t first_part(Flattener *f, LirType type, uint32_t member)
{
    uint32_t first = type->kind == LIR_TYPE_ARRAY ? member * flat_count_parts(f, type->element) : 0;
    for (uint32_t i = 0; type->kind == LIR_TYPE_STRUCT && i < member; i++)
        first += flat_count_parts(f, type->members[i]);
    return first;
}

static Parts extract_member(Flattener *f, const LirValue *inst, Parts whole)
{
    LirType type = lir_operand(inst, 0)->type;
    if (!flat_is_boxed(f, type))
        return (Parts){whole.items + first_part(f, type, inst->index), flat_count_parts(f, inst->type)};
    LirValue *member = flat_offset_pointer(f, whole.items[0], flat_member_offset(type, inst->index));
    return flat_is_boxed(f, inst->type) ? flat_one_part(f, member) : flat_load_parts(f, inst->type, member, 0);
}

static Parts insert_member(Flattener *f, const LirValue *inst, Parts whole, Parts member)
{
    if (!flat_is_boxed(f, inst->type)) {
        Parts result = copy_parts(f, whole);
        memcpy(result.items + first_part(f, inst->type, inst->index), member.items,
               member.count * sizeof *member.items);
        return result;
    }
    /* A chain of insertions fills one box. */
    const LirValue *old = lir_operand(inst, 0);
    if (old->op != LIR_INSERT_VALUE || old->block != inst->block || map_get(&f->uses, old->id) != 1)
        whole = flat_load_parts(f, inst->type, whole.items[0], 0);
    LirValue *address = flat_offset_pointer(f, whole.items[0], flat_member_offset(inst->type, inst->index));
    flat_store_parts(f, lir_operand(inst, 1)->type, address, member, 0);
    return whole;
}

/* 1 or 0. */
static LirValue *is_past_end(Flattener *f, LirValue *index, uint64_t count)
{
    LirValue *passes = cpu_compare_int(&f->b, LIR_UGE, lir_resize(&f->b, index, f->module->i64, true), count);
    return lir_cast(&f->b, LIR_ZEXT, passes, f->module->i64);
}

static LirValue *flatten_address(Flattener *f, const LirValue *inst, const Parts *arguments)
{
    LirType type = inst->pointee;
    LirValue *pointer = flat_element_pointer(f, arguments[0].items[0], arguments[1].items[0], type->size);
    for (uint32_t i = 2; i < inst->count; i++) {
        LirValue *index = arguments[i].items[0];
        pointer = type->kind == LIR_TYPE_STRUCT ? flat_offset_pointer(f, pointer, type->offsets[index->bits])
                                                : flat_element_pointer(f, pointer, index, type->element->size);
        if (f->k->options.check && !f->k->description.is_opencl && type->kind != LIR_TYPE_STRUCT && type->count)
            pointer =
                flat_element_pointer(f, pointer, is_past_end(f, index, type->count), (uint64_t)1 << CPU_BAD_INDEX_BIT);
        type = lir_member_type(type, index->bits);
    }
    return pointer;
}

static LirValue *unset_part(Flattener *f, LirType type)
{
    return type->kind == LIR_TYPE_POINTER ? lir_zero(f->module, type) : cpu_emit(&f->b, CPU_UNSET, type, NULL, 0);
}

/* A call in a loop must not find what the last one has left in a variable. */
static void make_unset(Flattener *f, LirValue *variable)
{
    LirType type = variable->pointee;
    if (!flat_is_boxed(f, type)) {
        Parts parts = flat_constant_parts(f, lir_zero(f->module, type));
        for (uint32_t i = 0; i < parts.count; i++)
            parts.items[i] = unset_part(f, parts.items[i]->type);
        flat_store_parts(f, type, variable, parts, 0);
        return;
    }
    LirType word = type->size % f->module->i32->size ? f->module->i8 : f->module->i32;
    CountedLoop loop =
        flat_open_loop(f, lir_zero(f->module, f->module->i64), lir_int(f->module, f->module->i64, type->size));
    lir_store(&f->b, flat_element_pointer(f, variable, loop.index, 1), unset_part(f, word), 0);
    flat_close_loop(f, loop, word->size);
}

static LirValue *flatten_variable(Flattener *f, const LirValue *inst)
{
    if (flat_table_of(f, inst))
        return flat_data_pointer(f, flat_table_of(f, inst));
    LirValue *variable = lir_alloca(&f->b, inst->pointee);
    variable->name = inst->name;
    if (f->k->options.check && f->depth > 1 && inst->pointee->size)
        make_unset(f, variable);
    return variable;
}

static Parts flatten_load(Flattener *f, const LirValue *inst, LirValue *pointer)
{
    LirValue *handle = inst->type == f->module->i32 ? flat_load_descriptor(f, pointer) : NULL;
    return handle ? flat_one_part(f, handle) : flat_load_parts(f, inst->type, pointer, inst->flags & LIR_VOLATILE);
}

/* Whether a value of the type, which is not boxed, has such parts. */
static bool has_parts(Flattener *f, LirType type, LirValue *const *parts)
{
    if (!lir_is_aggregate(type)) {
        for (uint32_t i = 0; i < lir_lanes_of(type); i++) {
            if (parts[i]->type != flat_part_type(f, lir_scalar_of(type)))
                return false;
        }
        return true;
    }
    for (uint32_t i = 0; i < type->count; i++) {
        LirType member = type->kind == LIR_TYPE_STRUCT ? type->members[i] : type->element;
        uint32_t count = flat_count_parts(f, member);
        if (count && !has_parts(f, member, parts))
            return false;
        parts += count;
    }
    return true;
}

/* By default the validator lets some instructions have a result of any type, which their expansions would not give. */
static Parts checked_result(Flattener *f, Call call, Parts result)
{
    LirType type = call.inst->type;
    if (type->kind == LIR_TYPE_VOID)
        return result;
    bool fits =
        !flat_is_boxed(f, type) && result.count == flat_count_parts(f, type) && has_parts(f, type, result.items);
    if (!fits)
        fail(f->k->job, cpu_place(f->k, f->b.word), "%s cannot give a result of this type",
             value_name((Kind)call.inst->spirv.set, call.opcode));
    return result;
}

static Parts flatten_spirv(Flattener *f, Call call)
{
    Parts result = {0};
    for (uint32_t i = 0; i < call.inst->count; i++)
        if (!call.arguments[i].count || flat_is_boxed(f, lir_operand(call.inst, i)->type))
            refuse_call(f, call);
    if (flat_expand_matrix(f, call, &result) || flat_expand_small_floats(f, call, &result) ||
        flat_expand_image(f, call, &result) || flat_expand_memory(f, call, &result) ||
        flat_expand_group(f, call, &result) || flat_expand_meaning(f, call, &result))
        return result;
    refuse_call(f, call);
}

Parts flat_instruction(Flattener *f, const LirValue *inst)
{
    if (inst->op == LIR_STORE && flat_table_of(f, lir_operand(inst, 0)))
        return (Parts){0};
    Parts *arguments = NEW_UNSET(f->k->scratch, Parts, inst->count);
    for (uint32_t i = 0; i < inst->count; i++)
        arguments[i] = flat_parts_of(f, lir_operand(inst, i));
    Call call = {inst, inst->spirv.opcode, arguments};
    switch (inst->op) {
    case LIR_EXTRACT_ELEMENT:
    case LIR_INSERT_ELEMENT:
    case LIR_SHUFFLE: return flatten_vector_op(f, inst, arguments);
    case LIR_EXTRACT_VALUE: return extract_member(f, inst, arguments[0]);
    case LIR_INSERT_VALUE: return insert_member(f, inst, arguments[0], arguments[1]);
    case LIR_GEP: return flat_one_part(f, flatten_address(f, inst, arguments));
    case LIR_ALLOCA: return flat_one_part(f, flatten_variable(f, inst));
    case LIR_LOAD: return flatten_load(f, inst, argument(call, 0));
    case LIR_STORE:
        flat_note_image_store(f, call);
        flat_store_parts(f, lir_operand(inst, 1)->type, argument(call, 0), arguments[1], inst->flags & LIR_VOLATILE);
        return (Parts){0};
    case LIR_CALL: return flat_inline_call(f, lir_as_function(inst->callee), arguments);
    case LIR_SPIRV: return checked_result(f, call, flatten_spirv(f, call));
    default: break;
    }
    if (lir_is_intrinsic(inst, "llvm.memcpy")) {
        flat_copy_bytes(f, argument(call, 0), argument(call, 1), argument(call, 2));
        return (Parts){0};
    }
    if (inst->op == LIR_BITCAST && arguments[0].count != lir_lanes_of(inst->type))
        return regroup_bits(f, arguments[0], inst->type);
    return flatten_components(f, call);
}
