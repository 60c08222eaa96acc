/* Enqueuing kernels from the device, as clang spells it: calls that take a block's kernel and its captured values. */
#include "llvm/lift/builtins/call.h"
#include "llvm/lift/builtins/opencl_names.h"
#include "llvm/lir/spir.h"

typedef struct EnqueueOperands {
    const BuiltinCall *c;
    LirValues list;
    uint32_t taken;
} EnqueueOperands;

static LirValue *next_argument(EnqueueOperands *o)
{
    call_expect(o->c, o->taken < o->c->count);
    return o->c->arguments[o->taken++];
}

static void add(EnqueueOperands *o, LirValue *operand)
{
    vec_push(o->c->l->arena, &o->list, operand);
}

static LirValue *load_from(const BuiltinCall *c, LirType type, LirValue *pointer)
{
    call_expect(c, pointer->type->kind == LIR_TYPE_POINTER);
    return lir_load(c->b, type, pointer, 0);
}

static void add_range(EnqueueOperands *o)
{
    LirModule *module = o->c->module;
    LirValue *pointer = next_argument(o), *variable = lir_without_casts(pointer);
    LirType sizes = lir_array_type(module, lir_size_type(module), 3);
    LirType type = variable->op == LIR_ALLOCA && variable->pointee->kind == LIR_TYPE_STRUCT
                       ? variable->pointee
                       : lir_struct_type(module, (LirType[]){module->i32, sizes, sizes, sizes}, 4);
    add(o, load_from(o->c, type, pointer));
}

/* The kernel, and its captured values with their size and alignment. */
static void add_block(EnqueueOperands *o)
{
    const BuiltinCall *c = o->c;
    LirValue *kernel = lir_without_casts(next_argument(o)), *captures = next_argument(o),
             *literal = lir_without_casts(captures);
    if (kernel->op != LIR_FUNCTION || (literal->op != LIR_ALLOCA && literal->op != LIR_GLOBAL))
        legalize_refuse(c->l, c->inst, "SPIR-V must know which block this is");
    add(o, kernel);
    add(o, call_pointer_to(c, captures, c->module->i8));
    add(o, lir_i32(c->module, (uint32_t)literal->pointee->size));
    add(o, lir_i32(c->module, MAX(literal->alignment, literal->pointee->alignment)));
}

static void add_events(EnqueueOperands *o, bool has_events)
{
    LirModule *module = o->c->module;
    LirValue *none = lir_zero(module, lir_pointer_type(module, spir_space_of(StorageClassGeneric)));
    add(o, has_events ? next_argument(o) : lir_i32(module, 0));
    for (uint32_t i = 0; i < 2; i++)
        add(o, call_pointer_to(o->c, has_events ? next_argument(o) : none,
                               opencl_handle_type(module, OpTypeDeviceEvent, 0)));
}

static void add_local_sizes(EnqueueOperands *o)
{
    const BuiltinCall *c = o->c;
    LirValue *count = next_argument(o), *sizes = next_argument(o);
    call_expect(c, count->op == LIR_INT && count->bits < MAX_INST_WORDS);
    for (uint32_t i = 0; i < count->bits; i++) {
        LirValue *address = lir_gep(c->b, lir_size_type(c->module), LIR_LIST(sizes, lir_i32(c->module, i)));
        add(o, call_word(c, load_from(c, lir_size_type(c->module), address)));
    }
}

/* The name goes on after "__enqueue_kernel_": "basic", "basic_events", "varargs" or "events_varargs". */
static void add_enqueue_operands(EnqueueOperands *o, Str name)
{
    add(o, call_handle(o->c, next_argument(o), opencl_handle_type(o->c->module, OpTypeQueue, 0)));
    add(o, next_argument(o));
    add_range(o);
    add_events(o, str_is(name, "basic_events") || str_is(name, "events_varargs"));
    add_block(o);
    if (str_ends_with(name, "varargs"))
        add_local_sizes(o);
}

/* OpenCL C takes a global size, perhaps with a local size after it, and with both perhaps an offset before. */
static LirValue *translate_range(const BuiltinCall *c, uint32_t dimensions)
{
    call_expect(c, c->count >= 1 && c->count <= 3);
    LirType type =
        dimensions == 1 ? c->arguments[0]->type : lir_array_type(c->module, lir_size_type(c->module), dimensions);
    LirValue *given[3] = {0}, *zero = lir_zero(c->module, type);
    for (uint32_t i = 0; i < c->count; i++)
        given[i] = dimensions == 1 ? c->arguments[i] : load_from(c, type, c->arguments[i]);
    if (c->count == 3)
        return LEGAL_OP(c->b, OpBuildNDRange, c->type, given[1], given[2], given[0]);
    return LEGAL_OP(c->b, OpBuildNDRange, c->type, given[0], c->count == 2 ? given[1] : zero, zero);
}

LirValue *translate_opencl_enqueue(BuiltinCall *c)
{
    EnqueueOperands o = {.c = c};
    Str name = c->name;
    if (str_is(name, "ndrange_1D") || str_is(name, "ndrange_2D") || str_is(name, "ndrange_3D"))
        return translate_range(c, (uint32_t)(name.data[strlen("ndrange_")] - '0'));
    if (take_prefix(&name, "__enqueue_kernel_")) {
        add_enqueue_operands(&o, name);
        return lir_spirv(c->b, KindOp, OpEnqueueKernel, c->type, o.list.items, o.list.count);
    }
    if (!take_prefix(&name, "__get_kernel_"))
        return NULL;
    EACH_ROW(query, opencl_kernel_queries)
    {
        if (!str_is(name, query->name))
            continue;
        if (str_ends_with(name, "ndrange_impl"))
            add_range(&o);
        add_block(&o);
        return lir_spirv(c->b, KindOp, query->opcode, c->type, o.list.items, o.list.count);
    }
    return NULL;
}
