/* The intrinsics that use a handle. Each gets a pointer to the descriptor in its place: the variable or an element of
 * it, or a phi or a select of such pointers, which shader/choices.c removes later. */
#include "llvm/lift/backend/passes.h"

#define NON_UNIFORM_INDEX BACKEND_RESOURCE "nonuniformindex"

/* All that is computed from such an index may differ between invocations too. */
static void find_non_uniform(Handles *h, LirFunction *function)
{
    Arena *arena = h->c->scratch;
    LirValues marks = {0}, pending = {0};
    BACKEND_EACH_INST(inst, function)
    {
        if (lir_is_intrinsic(inst, NON_UNIFORM_INDEX)) {
            vec_push(arena, &marks, inst);
            vec_push(arena, &pending, inst);
        }
    }
    LirUsers users = marks.count ? lir_find_users(arena, function) : (LirUsers){0};
    while (pending.count) {
        LirValues uses = lir_users_of(&users, vec_pop(&pending));
        VEC_EACH(LirValue *, user, &uses) {
            if (!lir_get(&h->is_non_uniform, *user))
                vec_push(arena, &pending, *user);
            *lir_at(&h->is_non_uniform, *user) = true;
        }
    }
    VEC_EACH(LirValue *, mark, &marks)
        lir_replace(*mark, lir_operand(*mark, 0));
}

static bool is_choice_of_handles(const LirValue *inst)
{
    return (inst->op == LIR_PHI || inst->op == LIR_SELECT) && backend_is_handle(inst->type);
}

static LirType pointer_type_for(const Handles *h, LirType handle)
{
    bool is_buffer = backend_is_target(handle, BACKEND_BUFFER_TYPE) && handle->number_count;
    return lir_pointer_type(
        h->c->module, spir_space_of(is_buffer ? handle->numbers[BUFFER_STORAGE_CLASS] : StorageClassUniformConstant));
}

static LirValue *bound_pointer(Handles *h, LirValue *call)
{
    LirValue *index, *variable = backend_bound_variable(h->c, call, NULL, &index);
    if (!index)
        return variable;
    LirBuilder b = lir_before(call);
    LirValue *element = LEGAL_OP(&b, OpAccessChain, variable->type, variable, index);
    if (lir_get(&h->is_non_uniform, call))
        backend_decorate(h->c, element, WORDS(DecorationNonUniform));
    return element;
}

LirValue *backend_descriptor_pointer(Handles *h, const LirValue *user, uint32_t operand)
{
    LirValue *handle = lir_operand(user, operand), **pointer = lir_at(&h->pointers, handle);
    if (*pointer)
        return *pointer;
    if (backend_makes_handle(handle))
        return *pointer = bound_pointer(h, handle);
    if (lir_is_undefined(handle) && is_choice_of_handles(user))
        return lir_undef(h->c->module, pointer_type_for(h, handle->type));
    if (!is_choice_of_handles(handle))
        backend_refuse(h->c, user,
                       "the handle cannot be traced to a binding: it is never set, or it comes from a caller "
                       "or from memory that is not only loaded and stored");
    *pointer = lir_clone(h->c->module, handle);
    (*pointer)->type = pointer_type_for(h, handle->type);
    lir_insert(handle->block, handle, *pointer);
    vec_push(h->c->scratch, &h->open, handle);
    return *pointer;
}

static void close_choices(Handles *h)
{
    while (h->open.count) {
        const LirValue *choice = vec_pop(&h->open);
        for (uint32_t i = choice->op == LIR_SELECT; i < choice->count; i++)
            lir_get(&h->pointers, choice)->operands[i] = backend_descriptor_pointer(h, choice, i);
    }
}

LirValue *backend_load_descriptor(Handles *h, LirBuilder *b, const LirValue *user, uint32_t operand)
{
    LirValue *pointer = backend_descriptor_pointer(h, user, operand);
    return lir_load(b, backend_descriptor_type(h->c, lir_operand(user, operand)->type), pointer, 0);
}

/* An element of an array, a member of a struct, or else the whole. */
static LirValue *part_pointer(Handles *h, LirBuilder *b, const LirValue *call, LirValue *block, LirType buffer)
{
    bool is_uniform = buffer->numbers[BUFFER_STORAGE_CLASS] == StorageClassUniform;
    const ResourceLayout *layout = backend_layout(h->c, call, buffer->members[0], is_uniform), *part = layout;
    LirValue *index = lir_operand(call, 1), *pointer = block;
    if (layout->kind == LIR_TYPE_ARRAY) {
        pointer = lir_offset(b, block, index, layout->stride);
        part = layout->element;
    } else if (layout->kind == LIR_TYPE_STRUCT) {
        if (index->op != LIR_INT || index->bits >= layout->count)
            backend_refuse(h->c, call, "the index must be a constant that names a member of the buffer");
        pointer = lir_offset(b, block, lir_i32(b->module, (uint32_t)layout->members[index->bits].offset), 1);
        part = layout->members[index->bits].layout;
    }
    if (part->is_moved)
        backend_refuse(h->c, call, "this part of the buffer is laid out otherwise than its type in the IR");
    return lir_cast(b, LIR_ADDRSPACECAST, pointer, call->type);
}

/* An increment gives the old value, and a decrement the new one. */
static LirValue *update_counter(LirBuilder *b, const LirValue *call, LirValue *counter)
{
    LirModule *module = b->module;
    LirValue *step = lir_resize(b, lir_operand(call, 1), module->i32, true), *zero = lir_i32(module, 0);
    LirValue *old = LEGAL_OP(b, OpAtomicIAdd, module->i32, counter, lir_i32(module, ScopeDevice), zero, step);
    return lir_binary(b, LIR_ADD, old, lir_select(b, lir_compare(b, LIR_SLT, step, zero), step, zero));
}

/* These give NULL for a name, without BACKEND_RESOURCE, that the kind of resource has no use for. */

static LirValue *use_buffer(Handles *h, LirBuilder *b, const LirValue *call, Str name)
{
    LirModule *module = b->module;
    LirType buffer = lir_operand(call, 0)->type;
    if (buffer->count != 1 || buffer->number_count != BUFFER_NUMBERS)
        return NULL;
    LirType contents = buffer->members[0];
    LirValue *block = backend_descriptor_pointer(h, call, 0);
    if (str_is(name, "getpointer"))
        return part_pointer(h, b, call, block, buffer);
    if (str_is(name, "updatecounter") && contents == module->i32)
        return update_counter(b, call, block);
    if (!str_is(name, "getdimensions.x") || contents->kind != LIR_TYPE_ARRAY || contents->count)
        return NULL;
    LirValue *length = LEGAL_OP(b, OpArrayLength, module->i32, block, lir_i32(module, 0));
    return contents->element == module->i8 ? lir_binary_int(b, LIR_MUL, length, sizeof(uint32_t)) : length;
}

static LirValue *use_image(Handles *h, LirBuilder *b, const LirValue *call, Str name)
{
    if (str_is(name, "getpointer"))
        return lir_undef(b->module, call->type); /* texels.c has left it no users. */
    if (str_is(name, "getdimensions.x"))
        return LEGAL_OP(b, OpImageQuerySize, call->type, backend_load_descriptor(h, b, call, 0));
    if (str_is(name, "store.typedbuffer"))
        return backend_write_texel(h, b, call, lir_operand(call, 2));
    if (!str_is(name, "load.typedbuffer"))
        return NULL;
    return backend_first_components(b, backend_read_texel(h, b, call), call->type);
}

static void translate_use(Handles *h, LirValue *call)
{
    LirBuilder b = lir_before(call);
    Str name = str_skip(*call->text, strlen(BACKEND_RESOURCE));
    LirType handle = lir_operand(call, 0)->type;
    LirValue *result = backend_is_target(handle, BACKEND_BUFFER_TYPE) ? use_buffer(h, &b, call, name)
                       : backend_is_image(handle)                     ? use_image(h, &b, call, name)
                                                                      : NULL;
    if (!result)
        backend_refuse(h->c, call, "this intrinsic does not take such a resource or such a value");
    lir_replace(call, result);
}

static bool is_traced(const LirValue *value)
{
    return backend_makes_handle(value) || is_choice_of_handles(value);
}

/* A call of a `__spirv_` function takes the image or the sampler itself. */
static void pass_handles(Handles *h, LirValue *user)
{
    LirBuilder b = lir_before(user);
    for (uint32_t i = 0; i < user->count; i++) {
        const LirValue *handle = lir_operand(user, i);
        if (!is_traced(handle))
            continue;
        if (user->op != LIR_CALL || backend_is_target(handle->type, BACKEND_BUFFER_TYPE))
            backend_refuse(h->c, user,
                           "a shader cannot keep a handle in memory that is not only loaded and stored, or "
                           "hand it to another module");
        user->operands[i] = backend_load_descriptor(h, &b, user, i);
    }
}

static bool uses_resources(const LirFunction *function)
{
    BACKEND_EACH_INST(inst, function)
    if (backend_is_intrinsic(inst, BACKEND_RESOURCE))
        return true;
    return false;
}

void backend_translate_resources(Backend *c, LirFunction *function)
{
    if (!uses_resources(function))
        return;
    Handles h = {c, .pointers.arena = c->scratch, .is_non_uniform.arena = c->scratch};
    find_non_uniform(&h, function);
    backend_translate_texel_pointers(&h, function);
    BACKEND_EACH_INST(inst, function)
    {
        if (is_traced(inst))
            continue;
        if (backend_is_intrinsic(inst, BACKEND_RESOURCE))
            translate_use(&h, inst);
        else if (inst->type->kind != LIR_TYPE_POINTER || (inst->op != LIR_PHI && inst->op != LIR_SELECT))
            pass_handles(&h, inst); /* Not to the twin of a choice, which still has the original's operands. */
    }
    close_choices(&h);
    BACKEND_EACH_INST(inst, function)
    if (is_traced(inst))
        lir_erase(inst);
}
