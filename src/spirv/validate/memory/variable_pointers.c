/* SPIR-V 2.16.1: what a variable pointer may point to.
 *
 * That depends on where it came from, through phis, calls and memory. Tracing each pointer back would be quadratic, so
 * what is known flows forward along the edges from each pointer to those made from it, until nothing changes. */
#include "spirv/validate/memory/state.h"

enum {
    IS_VARIABLE = 1,
    IN_MATRIX = 2,   /* An access chain into a matrix made it. */
    BLOCK_ARRAY = 4, /* It is a whole array of blocks. */
    ALL_FACTS = 7,
};

#define MANY_BUFFERS UINT32_MAX

typedef struct Pointer {
    uint32_t facts;
    Id buffer;      /* The StorageBuffer or Workgroup variable that it points into, 0 or MANY_BUFFERS. */
    uint32_t edges; /* The first, as an index plus one. */
} Pointer;

typedef struct Edge {
    Id to;
    uint32_t facts; /* Those that pass. */
    uint32_t next;
} Edge;

typedef struct PointerDataflow {
    Checker *c;
    Pointer *pointers; /* By slot. */
    VEC(Edge) edges;
    VEC(Id) changed;
} PointerDataflow;

static Pointer *pointer_of(const PointerDataflow *flow, Id id)
{
    return &flow->pointers[id_slot(flow->c->module, id)];
}

static bool is_logical_pointer(Type type)
{
    return type->storage != NO_STORAGE_CLASS && type->storage != StorageClassPhysicalStorageBuffer;
}

static void connect(PointerDataflow *flow, Id from, Id to, uint32_t facts)
{
    if (!is_logical_pointer(value_type(flow->c, from)))
        return;
    Pointer *source = pointer_of(flow, from);
    vec_push(flow->c->arena, &flow->edges, (Edge){to, facts, source->edges});
    source->edges = flow->edges.count;
}

static void learn(PointerDataflow *flow, Id id, uint32_t facts, Id buffer)
{
    Pointer *pointer = pointer_of(flow, id), before = *pointer;
    pointer->facts |= facts;
    if (buffer)
        pointer->buffer = !before.buffer || before.buffer == buffer ? buffer : MANY_BUFFERS;
    if (pointer->facts != before.facts || pointer->buffer != before.buffer)
        vec_push(flow->c->arena, &flow->changed, id);
}

static bool is_array_of_blocks(Type type)
{
    return is_any_array(type) && type->element->is_block;
}

static bool meets_matrix(const Checker *c, Inst chain)
{
    Type type = chain_base_type(c, chain);
    for (uint32_t i = chain_shape(inst_opcode(chain)).indexes; i < inst_size(chain) && type->opcode != OpTypeMatrix;
         i++) {
        uint64_t member = 0;
        known_integer(c, chain[i], &member);
        type = part_type(c, type, member);
    }
    return type->opcode == OpTypeMatrix;
}

static void add_result(PointerDataflow *flow, Inst inst)
{
    Checker *c = flow->c;
    Id id = inst_result(inst);
    uint32_t base = chain_shape(inst_opcode(inst)).base;
    if (pointer_origin(inst_opcode(inst)) == ORIGIN_VARIABLE)
        learn(flow, id, IS_VARIABLE, 0);
    if (base) {
        learn(flow, id, meets_matrix(c, inst) ? IN_MATRIX : 0, 0);
        connect(flow, inst[base], id, ALL_FACTS & ~BLOCK_ARRAY);
    } else if (inst_is_variable(inst)) {
        learn(flow, id, is_array_of_blocks(variable_type(c, inst)) ? BLOCK_ARRAY : 0,
              storage_in(inst[Variable_StorageClass], IN_STORAGE_BUFFER | IN_WORKGROUP) ? id : 0);
        connect(flow, variable_initializer(inst), id, ALL_FACTS & ~IS_VARIABLE);
    } else if (inst_opcode(inst) == OpFunctionCall) {
        connect(flow, inst[FunctionCall_Function], id, ALL_FACTS);
    } else {
        EACH_ID_USE(operand, c->module, inst)
            connect(flow, inst[operand], id, ALL_FACTS);
    }
}

static void connect_arguments(PointerDataflow *flow, Inst call)
{
    const Function *callee = function_by_id(&flow->c->functions, call[FunctionCall_Function]);
    uint32_t count = callee ? MIN(callee->parameter_count, inst_size(call) - FunctionCall_Arguments) : 0;
    for (uint32_t i = 0; i < count; i++)
        connect(flow, call[FunctionCall_Arguments + i], inst_result(callee->parameters[i]), ALL_FACTS);
}

/* A function's id stands for what it returns, and a variable's also for what is stored in it. */
static void add_edges(PointerDataflow *flow)
{
    Checker *c = flow->c;
    Id function = 0;
    EACH_INST(inst, c->module) {
        if (is_logical_pointer(result_type(c, inst)))
            add_result(flow, inst);
        if (inst_opcode(inst) == OpFunction) {
            function = inst_result(inst);
        } else if (inst_opcode(inst) == OpReturnValue) {
            connect(flow, inst[ReturnValue_Value], function, ALL_FACTS);
        } else if (inst_opcode(inst) == OpStore && is_logical_pointer(operand_type(c, inst, Store_Object))) {
            connect(flow, inst[Store_Object], inst_result(pointer_root(c, inst[Store_Pointer])),
                    ALL_FACTS & ~IS_VARIABLE);
        } else if (inst_opcode(inst) == OpFunctionCall) {
            connect_arguments(flow, inst);
        }
    }
}

static void spread(PointerDataflow *flow)
{
    while (flow->changed.count) {
        Pointer from = *pointer_of(flow, vec_pop(&flow->changed));
        for (uint32_t number = from.edges; number; number = flow->edges.items[number - 1].next) {
            const Edge *edge = &flow->edges.items[number - 1];
            learn(flow, edge->to, from.facts & edge->facts, from.buffer);
        }
    }
}

static void check_target(Checker *c, Inst inst, const Pointer *pointer)
{
    Type type = result_type(c, inst);
    bool untyped = type->opcode == OpTypeUntypedPointerKHR;
    const char *target = NULL;
    if (untyped ? pointer->facts & BLOCK_ARRAY : is_array_of_blocks(type->element))
        target = "an array of blocks";
    else if (type->element->holds & MATRIX_TYPE)
        target = "what is or holds a matrix";
    else if (pointer->facts & IN_MATRIX && (untyped || type_is(type->element, FLOATS)))
        target = "a part of a matrix";
    if (target)
        reject(c, inst, WHOLE_INST, "%s is a variable pointer, and so cannot point to %s",
               id_name(c, inst_result(inst)), target);
    if (pointer->buffer == MANY_BUFFERS && (inst_opcode(inst) == OpSelect || inst_opcode(inst) == OpPhi))
        expect_capability(c, inst, WHOLE_INST, CapabilityVariablePointers, "a choice among different buffers");
}

static void expect_fixed(const PointerDataflow *flow, Inst inst, uint32_t operand, const char *fault)
{
    if (pointer_of(flow, inst[operand])->facts & IS_VARIABLE) {
        reject(flow->c, inst, operand, "%s is a variable pointer, %s", id_name(flow->c, inst[operand]), fault);
        note_defined(flow->c, inst[operand]);
    }
}

static void check_untyped_access(const PointerDataflow *flow, Inst inst, uint32_t pointer, Type data)
{
    bool untyped = operand_type(flow->c, inst, pointer)->opcode == OpTypeUntypedPointerKHR;
    if (untyped && data->holds & MATRIX_TYPE)
        expect_fixed(flow, inst, pointer, "through which no matrix can be accessed");
}

void check_variable_pointers(Checker *c)
{
    if (!memory_state(c)->logical || !memory_state(c)->variable_pointers || has_flag(c, WHORL_RELAX_LOGICAL_POINTER))
        return;
    PointerDataflow flow = {.c = c, .pointers = NEW_ARRAY(c->arena, Pointer, c->module->slot_count)};
    add_edges(&flow);
    spread(&flow);
    EACH_INST(inst, c->module) {
        Opcode opcode = inst_opcode(inst);
        if (opcode == OpArrayLength || opcode == OpUntypedArrayLengthKHR)
            expect_fixed(&flow, inst, opcode == OpArrayLength ? ArrayLength_Structure : UntypedArrayLengthKHR_Pointer,
                         "whose array has no known length");
        else if (opcode == OpLoad)
            check_untyped_access(&flow, inst, Load_Pointer, result_type(c, inst));
        else if (opcode == OpStore)
            check_untyped_access(&flow, inst, Store_Pointer, operand_type(c, inst, Store_Object));
        const Pointer *pointer = pointer_of(&flow, inst_result(inst));
        if (pointer->facts & IS_VARIABLE && opcode != OpFunction && !is_broken(c, inst))
            check_target(c, inst, pointer);
    }
}
