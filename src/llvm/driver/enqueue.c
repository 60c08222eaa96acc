/* Enqueuing kernels from the device, in the calls that clang makes for it. */
#include "llvm/driver/rewriter.h"

/* clang passes a struct or an array by the address of a copy. */
static LirValue *in_variable(DriverCall *c, LirValue *value)
{
    LirValue *variable = lir_alloca(&c->b, value->type);
    lir_store(&c->b, variable, value, 0);
    return variable;
}

static LirValue *generic_address(DriverCall *c, LirValue *pointer)
{
    return lir_cast(&c->b, LIR_ADDRSPACECAST, pointer, lir_pointer_type(c->lir, spir_space_of(StorageClassGeneric)));
}

static void add_type_attribute(DriverCall *c, LirValue *call, uint32_t index, const char *name, LirType type)
{
    LirFunction *callee = c->has_failed ? NULL : lir_callee(call);
    if (callee && !callee->parameters[index]->attributes)
        lir_add_attribute(c->lir, &callee->parameters[index]->attributes, (LirAttribute){str_of(name), .type = type});
}

/* The result comes through a pointer, which is no part of the mangled name. */
static LirValue *rewrite_range(DriverCall *c)
{
    enum { GLOBAL_SIZE, LOCAL_SIZE, OFFSET };
    LirType sizes = c->operands[GLOBAL_SIZE]->type;
    bool is_array = sizes->kind == LIR_TYPE_ARRAY;
    const char *size_code = mangled_scalar(is_array ? sizes->element : sizes, true);
    if (!size_code)
        return NULL;
    LirValue *arguments[] = {lir_alloca(&c->b, c->type), c->operands[OFFSET], c->operands[GLOBAL_SIZE],
                             c->operands[LOCAL_SIZE]};
    LirType parameters[COUNT_OF(arguments)];
    for (uint32_t i = 0; i < COUNT_OF(arguments); i++) {
        arguments[i] = i && is_array ? in_variable(c, arguments[i]) : arguments[i];
        parameters[i] = arguments[i]->type;
    }
    const char *symbol = is_array ? driver_name(c, "_Z10ndrange_%uDPK%sS0_S0_", (unsigned)sizes->count, size_code)
                                  : driver_name(c, "_Z10ndrange_1D%s%s%s", size_code, size_code, size_code);
    LirType signature = lir_function_type(c->lir, c->lir->void_type, parameters, COUNT_OF(parameters));
    add_type_attribute(c, driver_call_symbol(c, str_of(symbol), signature, arguments, COUNT_OF(arguments)), 0, "sret",
                       c->type);
    return lir_load(&c->b, c->type, arguments[0], 0);
}

static LirValue *rewrite_enqueue(DriverCall *c)
{
    enum { QUEUE, FLAGS, RANGE, EVENT_COUNT, WAIT_EVENTS, NEW_EVENT, KERNEL, CAPTURES, SIZE, ALIGNMENT, LOCAL_SIZES };
    bool has_events = driver_constant(c, EVENT_COUNT, 1) != 0 || c->operands[NEW_EVENT]->op != LIR_ZERO;
    uint32_t local_count = c->count - LOCAL_SIZES, count = RANGE + 1;
    LirValue *arguments[LOCAL_SIZES] = {c->operands[QUEUE], c->operands[FLAGS], in_variable(c, c->operands[RANGE])};
    for (uint32_t i = has_events ? EVENT_COUNT : KERNEL; i <= CAPTURES; i++)
        arguments[count++] = i == EVENT_COUNT ? c->operands[i] : generic_address(c, c->operands[i]);
    if (local_count) {
        LirType size = lir_size_type(c->lir);
        LirValue **sizes = NEW_UNSET(c->r->arena, LirValue *, local_count);
        for (uint32_t i = 0; i < local_count; i++) {
            if (c->operands[LOCAL_SIZES + i]->type->kind != LIR_TYPE_INT)
                return NULL;
            sizes[i] = lir_resize(&c->b, c->operands[LOCAL_SIZES + i], size, false);
        }
        arguments[count++] = lir_i32(c->lir, local_count);
        arguments[count++] = in_variable(c, lir_compose(&c->b, lir_array_type(c->lir, size, local_count), sizes));
    }
    static const char NAMES[2][2][16] = {{"basic", "varargs"}, {"basic_events", "events_varargs"}};
    const char *name = driver_name(c, "__enqueue_kernel_%s", NAMES[has_events][local_count != 0]);
    LirValue *call = driver_call(c, name, c->type, ".", arguments, count);
    if (!has_events && !local_count)
        add_type_attribute(c, call, RANGE, "byval", c->operands[RANGE]->type);
    return call;
}

/* The operands are perhaps a range, and then the kernel, and its captures with their size and alignment. */
static LirValue *rewrite_query(DriverCall *c, const char *name)
{
    enum { BLOCK_OPERANDS = 4 };
    uint32_t kernel_at = c->count - BLOCK_OPERANDS;
    LirValue *arguments[3] = {kernel_at ? in_variable(c, c->operands[0]) : NULL};
    for (uint32_t i = kernel_at; i < kernel_at + 2; i++)
        arguments[i] = generic_address(c, c->operands[i]);
    return driver_call(c, driver_name(c, "__get_kernel_%s", name), c->type, ".", arguments, kernel_at + 2);
}

LirValue *driver_rewrite_enqueue(DriverCall *c)
{
    if (c->op.opcode == OpBuildNDRange)
        return rewrite_range(c);
    if (c->op.opcode == OpEnqueueKernel)
        return rewrite_enqueue(c);
    EACH_ROW(query, opencl_kernel_queries)
    if (query->opcode == c->op.opcode)
        return rewrite_query(c, query->name);
    return NULL;
}
