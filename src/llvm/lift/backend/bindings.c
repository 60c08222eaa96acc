/* The variables that the intrinsics for handles name, and their descriptor sets and bindings.
 *
 * A variable is made when code first uses it. So the counter that clang gives every RWStructuredBuffer takes a binding
 * only if it is used, at -O0 as at -O2. */
#include "base/sort.h"
#include "llvm/lift/backend/passes.h"

/* A counter's call takes its buffer's handle first, and shares that one's length and index. */
typedef struct HandleCall {
    char name[36];
    uint8_t set, number; /* Which arguments they are. */
    bool is_implicit, is_counter;
} HandleCall;

static const HandleCall HANDLE_CALLS[] = {
    {"handlefrombinding", .set = 0, .number = 1},
    {"handlefromimplicitbinding", .set = 1, .number = 0, .is_implicit = true},
    {"counterhandlefrombinding", .set = 2, .number = 1, .is_counter = true},
    {"counterhandlefromimplicitbinding", .set = 2, .number = 1, .is_implicit = true, .is_counter = true},
};

enum { HANDLE_LENGTH = 2, HANDLE_INDEX, HANDLE_NAME };

static const HandleCall *form_of(const LirValue *inst)
{
    for (size_t i = 0; backend_is_intrinsic(inst, BACKEND_RESOURCE) && i < COUNT_OF(HANDLE_CALLS); i++)
        if (str_is(str_skip(*inst->text, strlen(BACKEND_RESOURCE)), HANDLE_CALLS[i].name))
            return &HANDLE_CALLS[i];
    return NULL;
}

bool backend_makes_handle(const LirValue *inst)
{
    return form_of(inst) != NULL;
}

static uint32_t constant_argument(const Backend *c, const LirValue *call, uint32_t index)
{
    if (lir_operand(call, index)->op != LIR_INT)
        backend_refuse(c, call, "a resource's set, binding and length must be constants");
    return (uint32_t)lir_operand(call, index)->bits;
}

/* Vulkan's images give 32 bits or more. */
LirType backend_descriptor_type(Backend *c, LirType handle)
{
    if (!backend_is_image(handle) || handle->count != 1 || handle->members[0]->width != 16)
        return handle;
    LirTypeInfo image = *handle;
    image.members = handle->members[0]->kind == LIR_TYPE_INT ? &c->module->i32 : &c->module->f32;
    return lir_type(c->module, image);
}

static Str name_of(const Backend *c, const LirValue *call, bool is_counter)
{
    const LirGlobal *string = lir_as_global(lir_without_casts(lir_operand(call, HANDLE_NAME)));
    bool is_named = string && string->initializer && string->initializer->op == LIR_BYTES;
    return str_of(arena_format(c->module->arena, "%s%s", is_named ? string->initializer->text->data : "",
                               is_counter ? ".counter" : ""));
}

static LirGlobal *new_buffer(Backend *c, const LirValue *call, Str name, uint32_t length, const LirMeta *members)
{
    LirType handle = call->type;
    uint32_t storage_class = handle->number_count == BUFFER_NUMBERS ? handle->numbers[BUFFER_STORAGE_CLASS] : 0;
    if (handle->count != 1 || (storage_class != StorageClassUniform && storage_class != StorageClassStorageBuffer))
        backend_refuse(c, call,
                       "a buffer's type takes its contents, Uniform or StorageBuffer, and whether it is written");
    bool is_read_only = storage_class == StorageClassStorageBuffer && !handle->numbers[BUFFER_IS_WRITABLE];
    const LirMeta *block =
        backend_describe_block(c, &(BlockRequest){call, handle->members[0], storage_class, is_read_only, members});
    LirGlobal *global =
        lir_global_new(c->module, name, lir_array_type(c->module, c->module->i8, 0), spir_space_of(storage_class));
    lir_attach(c->module, &global->value, STR(SPIR_TYPE),
               length == 1 ? block : backend_describe_descriptors(c, block, length));
    return global;
}

static LirGlobal *new_variable(Backend *c, const LirValue *call, Str name, uint32_t length, const LirMeta *members)
{
    if (!backend_is_handle(call->type))
        backend_refuse(c, call, "a resource must be a buffer, an image or a sampler");
    if (backend_is_target(call->type, BACKEND_BUFFER_TYPE))
        return new_buffer(c, call, name, length, members);
    LirType type = backend_descriptor_type(c, call->type);
    return lir_global_new(c->module, name, length == 1 ? type : lir_array_type(c->module, type, length),
                          spir_space_of(StorageClassUniformConstant));
}

LirValue *backend_bound_variable(Backend *c, const LirValue *call, const LirMeta *members, LirValue **index)
{
    const HandleCall *form = form_of(call);
    const LirValue *own = form->is_counter ? lir_operand(call, 0) : call;
    if (!form_of(own) || form_of(own)->is_counter)
        backend_refuse(c, call, "a counter's buffer must come straight from its binding");
    Resource resource = {NULL, constant_argument(c, call, form->set), constant_argument(c, call, form->number),
                         form->is_implicit};
    uint32_t length = constant_argument(c, own, HANDLE_LENGTH);
    length = length == UINT32_MAX ? 0 : length;
    uint32_t identity[] = {resource.set, resource.number, resource.is_implicit, length, call->type->id};
    uint32_t *known = str_map_intern(c->l->arena, &c->resource_index, &(Str){(const char *)identity, sizeof identity});
    if (!*known) {
        resource.variable = new_variable(c, call, name_of(c, own, form->is_counter), length, members);
        resource.variable->linkage = LIR_PRIVATE; /* So it is lifted only if it is used. */
        vec_push(c->l->arena, &c->resources, resource);
        *known = c->resources.count;
    }
    *index = length == 1 ? NULL : lir_operand(own, HANDLE_INDEX);
    return &c->resources.items[*known - 1].variable->value;
}

static void bind(Backend *c, const Resource *resource, uint32_t binding)
{
    backend_decorate(c, &resource->variable->value, WORDS(DecorationDescriptorSet, resource->set));
    backend_decorate(c, &resource->variable->value, WORDS(DecorationBinding, binding));
}

/* Those with no binding take the lowest free ones of their sets, in their order. */
void backend_assign_bindings(Backend *c)
{
    Arena *arena = c->scratch;
    Map is_taken = {0}, next_free = {0};
    VEC(uint64_t) order = {0};
    for (uint32_t i = 0; i < c->resources.count; i++) {
        const Resource *resource = &c->resources.items[i];
        if (resource->is_implicit) {
            vec_push(arena, &order, pair_key(resource->number, i));
        } else {
            *map_at(arena, &is_taken, pair_key(resource->set, resource->number)) = true;
            bind(c, resource, resource->number);
        }
    }
    sort_numbers(arena, order.items, order.count);
    VEC_EACH(uint64_t, key, &order) {
        const Resource *resource = &c->resources.items[(uint32_t)*key];
        uint32_t *binding = map_at(arena, &next_free, resource->set);
        while (map_get(&is_taken, pair_key(resource->set, *binding)))
            ++*binding;
        bind(c, resource, (*binding)++);
    }
}
