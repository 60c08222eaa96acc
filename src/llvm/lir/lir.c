/* Making and editing LIR's modules, functions, blocks, instructions and metadata. */
#include "llvm/lir/lir.h"

#include "spirv/semantics/effects.h"

LirModule *lir_module_new(Arena *arena, uint32_t pointer_width)
{
    LirModule *module = NEW(arena, LirModule);
    *module = (LirModule){.arena = arena, .pointer_width = pointer_width, .key = text_in(arena)};
    module->void_type = lir_type(module, (LirTypeInfo){.kind = LIR_TYPE_VOID});
    module->i1 = lir_int_type(module, 1);
    module->i8 = lir_int_type(module, 8);
    module->i16 = lir_int_type(module, 16);
    module->i32 = lir_int_type(module, 32);
    module->i64 = lir_int_type(module, 64);
    module->f16 = lir_float_type(module, FLOAT_HALF);
    module->f32 = lir_float_type(module, FLOAT_SINGLE);
    module->f64 = lir_float_type(module, FLOAT_DOUBLE);
    return module;
}

uint32_t lir_file(LirModule *module, Str path)
{
    uint32_t *cell = str_map_intern(module->arena, &module->file_index, &path);
    if (!*cell) {
        vec_push(module->arena, &module->files, path);
        *cell = module->files.count;
    }
    return *cell - 1;
}

LirGlobal *lir_global_new(LirModule *module, Str name, LirType pointee, uint32_t space)
{
    LirGlobal *global = NEW(module->arena, LirGlobal);
    global->value = (LirValue){.op = LIR_GLOBAL, .id = module->value_count++, .name = name, .pointee = pointee};
    global->value.type = lir_pointer_type(module, space);
    vec_push(module->arena, &module->globals, global);
    return global;
}

LirFunction *lir_function_new(LirModule *module, Str name, LirType signature)
{
    LirFunction *function = NEW(module->arena, LirFunction);
    function->value = (LirValue){.op = LIR_FUNCTION, .id = module->value_count++, .name = name};
    function->value.type = lir_pointer_type(module, 0);
    function->module = module;
    function->signature = signature;
    function->parameters = NEW_UNSET(module->arena, LirValue *, signature->count);
    for (uint64_t i = 0; i < signature->count; i++)
        function->parameters[i] = lir_value_new(module, LIR_PARAMETER, signature->members[i], NULL, 0);
    vec_push(module->arena, &module->functions, function);
    return function;
}

const char *lir_op_name(LirOp op)
{
#define LIR_OP_NAME(name, text) text,
    static const char names[][16] = {LIR_OPS(LIR_OP_NAME)};
    return names[op];
}

const char *lir_predicate_name(LirPredicate predicate)
{
    static const char of_floats[][6] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                        "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
    static const char of_integers[][4] = {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
    return predicate >= LIR_EQ ? of_integers[predicate - LIR_EQ] : of_floats[predicate];
}

LirValue *lir_value_new(LirModule *module, LirOp op, LirType type, LirValue *const *operands, uint32_t count)
{
    if (UNLIKELY(module->limit.refusal && module->value_count >= module->limit.value_count))
        fail_with(module->arena->job, WHORL_TOO_LARGE, module->limit.place, "%s", module->limit.refusal);
    LirValue *value = arena_zeroed(module->arena, sizeof *value + (size_t)count * sizeof(LirValue *));
    value->op = op;
    value->id = module->value_count++;
    value->type = type;
    value->operands = (LirValue **)(value + 1);
    value->count = value->capacity = count;
    for (uint32_t i = 0; operands && i < count; i++)
        value->operands[i] = operands[i];
    if (lir_target_count(value))
        value->targets = NEW_ARRAY(module->arena, LirBlock *, lir_target_count(value));
    return value;
}

LirValue *lir_clone(LirModule *module, const LirValue *inst)
{
    LirValue *copy = lir_value_new(module, inst->op, inst->type, NULL, inst->count);
    for (uint32_t i = 0; i < inst->count; i++)
        copy->operands[i] = lir_operand(inst, i);
    if (lir_target_count(inst))
        memcpy(copy->targets, inst->targets, lir_target_count(inst) * sizeof(LirBlock *));
    else
        copy->bits = inst->bits;
    copy->alignment = inst->alignment;
    copy->flags = inst->flags;
    copy->name = inst->name;
    copy->attachments = inst->attachments;
    copy->line = inst->line;
    copy->word = inst->word;
    return copy;
}

void lir_insert(LirBlock *block, LirValue *before, LirValue *inst)
{
    inst->block = block;
    inst->next = before;
    inst->previous = before ? before->previous : block->last;
    *(inst->previous ? &inst->previous->next : &block->first) = inst;
    *(before ? &before->previous : &block->last) = inst;
}

void lir_erase(LirValue *inst)
{
    LirBlock *block = inst->block;
    *(inst->previous ? &inst->previous->next : &block->first) = inst->next;
    *(inst->next ? &inst->next->previous : &block->last) = inst->previous;
    inst->block = NULL;
}

void lir_replace(LirValue *old, LirValue *value)
{
    value = lir_current(value);
    if (value == old)
        return;
    old->replacement = value;
    if (old->block)
        lir_erase(old);
}

LirValue *lir_follow(LirValue *value)
{
    LirValue *last = value;
    while (last->replacement)
        last = last->replacement;
    while (value != last) {
        LirValue *next = value->replacement;
        value->replacement = last;
        value = next;
    }
    return last;
}

static void *grown(Arena *arena, const void *pointers, uint32_t count, uint32_t capacity)
{
    void *larger = NEW_UNSET(arena, void *, capacity);
    return count ? memcpy(larger, pointers, count * sizeof(void *)) : larger;
}

void lir_add_edge(LirModule *module, LirValue *inst, LirValue *value, LirBlock *block)
{
    if (inst->count == inst->capacity) {
        inst->capacity = MAX(2, 2 * inst->count);
        inst->operands = grown(module->arena, inst->operands, inst->count, inst->capacity);
        inst->targets = grown(module->arena, inst->targets, inst->count, inst->capacity);
    }
    inst->operands[inst->count] = value;
    inst->targets[inst->count++] = block;
}

LirValue *lir_incoming(const LirValue *phi, const LirBlock *block)
{
    for (uint32_t i = 0; i < phi->count; i++)
        if (phi->targets[i] == block)
            return lir_operand(phi, i);
    return NULL;
}

static bool intrinsic_has_effects(const LirValue *call)
{
    return call->type->kind == LIR_TYPE_VOID || lir_is_intrinsic(call, "llvm.stacksave");
}

static bool spirv_has_effects(const LirValue *call)
{
    return call->type->kind == LIR_TYPE_VOID ||
           effects_are_visible(instruction_effects((Kind)call->spirv.set, call->spirv.opcode));
}

bool lir_has_effects(const LirValue *inst)
{
    if (inst->flags & LIR_EFFECTS)
        return true;
    switch (inst->op) {
    case LIR_LOAD: return inst->flags & LIR_VOLATILE || inst->ordering > LIR_UNORDERED;
    case LIR_STORE:
    case LIR_ATOMIC_RMW:
    case LIR_CMPXCHG:
    case LIR_FENCE:
    case LIR_CALL: return true;
    case LIR_INTRINSIC: return intrinsic_has_effects(inst);
    case LIR_SPIRV: return spirv_has_effects(inst);
    default: return lir_is_terminator(inst->op);
    }
}

LirBlock *lir_block_new(LirFunction *function, LirBlock *after)
{
    LirBlock *block = NEW(function->module->arena, LirBlock);
    block->function = function;
    block->id = function->block_count++;
    block->previous = after ? after : function->last;
    block->next = after ? after->next : NULL;
    *(block->previous ? &block->previous->next : &function->first) = block;
    *(block->next ? &block->next->previous : &function->last) = block;
    return block;
}

void lir_block_erase(LirBlock *block)
{
    *(block->previous ? &block->previous->next : &block->function->first) = block->next;
    *(block->next ? &block->next->previous : &block->function->last) = block->previous;
}

void lir_retarget_phis(LirBlock *block, const LirBlock *from, LirBlock *to)
{
    LIR_EACH_PHI(phi, block)
        for (uint32_t i = 0; i < phi->count; i++)
            if (phi->targets[i] == from)
                phi->targets[i] = to;
}

LirBlock *lir_split_block(LirValue *first)
{
    LirBlock *old = first->block, *rest = lir_block_new(old->function, old);
    rest->first = first;
    rest->last = old->last;
    old->last = first->previous;
    *(old->last ? &old->last->next : &old->first) = NULL;
    first->previous = NULL;
    for (LirValue *inst = first; inst; inst = inst->next)
        inst->block = rest;
    if (lir_is_terminator(rest->last->op))
        for (uint32_t i = 0; i < lir_target_count(rest->last); i++)
            lir_retarget_phis(rest->last->targets[i], old, rest);
    return rest;
}

static LirMeta *meta_new(LirModule *module, LirMetaKind kind)
{
    LirMeta *meta = NEW(module->arena, LirMeta);
    meta->kind = kind;
    meta->id = module->meta_count++;
    return meta;
}

static const LirMeta **recent_meta(LirModule *module, uint64_t hash)
{
    return &module->recent_meta[hash % COUNT_OF(module->recent_meta)];
}

const LirMeta *lir_meta_string(LirModule *module, Str string)
{
    const LirMeta **recent = recent_meta(module, hash_bytes(0, string.data, string.size));
    if (*recent && (*recent)->kind == LIR_META_STRING && str_equal((*recent)->string, string))
        return *recent;
    LirMeta *meta = meta_new(module, LIR_META_STRING);
    meta->string = string;
    return *recent = meta;
}

const LirMeta *lir_meta_value(LirModule *module, LirValue *value)
{
    const LirMeta **recent = recent_meta(module, value ? value->id : 0);
    if (*recent && (*recent)->kind == LIR_META_VALUE && (*recent)->value == value)
        return *recent;
    LirMeta *meta = meta_new(module, LIR_META_VALUE);
    meta->value = value;
    return *recent = meta;
}

const LirMeta *lir_meta_i32(LirModule *module, uint32_t number)
{
    return lir_meta_value(module, lir_i32(module, number));
}

const LirMeta *lir_meta_tuple(LirModule *module, const LirMeta *const *items, uint32_t count)
{
    LirMeta *meta = meta_new(module, LIR_META_TUPLE);
    meta->items = grown(module->arena, items, count, count);
    meta->count = count;
    return meta;
}

uint32_t lir_meta_count(const LirMeta *tuple)
{
    return tuple ? tuple->count : 0;
}

const LirMeta *lir_meta_item(const LirMeta *tuple, uint32_t index)
{
    return index < lir_meta_count(tuple) ? tuple->items[index] : NULL;
}

LirValue *lir_meta_value_at(const LirMeta *tuple, uint32_t index)
{
    const LirMeta *item = lir_meta_item(tuple, index);
    return item && item->kind == LIR_META_VALUE ? lir_current(item->value) : NULL;
}

uint64_t lir_meta_int_at(const LirMeta *tuple, uint32_t index)
{
    const LirValue *value = lir_meta_value_at(tuple, index);
    return value && value->op == LIR_INT ? value->bits : 0;
}

Str lir_meta_string_at(const LirMeta *tuple, uint32_t index)
{
    const LirMeta *item = lir_meta_item(tuple, index);
    return item && item->kind == LIR_META_STRING ? item->string : STR("");
}

void lir_attach(LirModule *module, LirValue *value, Str kind, const LirMeta *meta)
{
    LirAttachment attachment = {kind, meta, value->attachments};
    value->attachments = arena_copy(module->arena, &attachment, sizeof attachment);
}

const LirMeta *lir_attachment(const LirValue *value, const char *kind)
{
    for (const LirAttachment *attachment = value->attachments; attachment; attachment = attachment->next)
        if (str_is(attachment->kind, kind))
            return attachment->meta;
    return NULL;
}

void lir_add_named_meta(LirModule *module, Str name, const LirMeta *tuple)
{
    uint32_t *cell = str_map_at(module->arena, &module->named_meta_index, name);
    if (!*cell) {
        vec_push(module->arena, &module->named_meta, (LirNamedMeta){.name = name});
        *cell = module->named_meta.count;
    }
    vec_push(module->arena, &module->named_meta.items[*cell - 1].tuples, tuple);
}

LirNamedMeta lir_named_meta(const LirModule *module, const char *name)
{
    uint32_t cell = str_map_get(&module->named_meta_index, str_of(name));
    return cell ? module->named_meta.items[cell - 1] : (LirNamedMeta){0};
}

void lir_add_attribute(LirModule *module, const LirAttribute **list, LirAttribute attribute)
{
    attribute.next = *list;
    *list = arena_copy(module->arena, &attribute, sizeof attribute);
}

const LirAttribute *lir_attribute(const LirAttribute *list, const char *name)
{
    while (list && !str_is(list->name, name))
        list = list->next;
    return list;
}
