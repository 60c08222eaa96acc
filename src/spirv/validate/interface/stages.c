/* What instructions and variables ask of the stage that they run in: mesh shading, ray queries and interlocks. */
#include "base/sort.h"
#include "spirv/validate/checker.h"

typedef struct MeshState {
    /* By function: the entry point that reaches it with the least room for vertices, and for primitives. */
    const uint32_t *fewest_vertices, *fewest_primitives;
} MeshState;

static uint32_t room_of(const Checker *c, const EntryPoint *entry, uint32_t mode)
{
    return annotation_value(find_mode(c->annotations, entry->function, mode), 0);
}

/* Gives an entry point's index to each function that it reaches and that has none yet. */
static void mark_reached(Checker *c, uint32_t *marks, uint32_t entry, Words *stack)
{
    const Function *root = function_by_id(&c->functions, c->annotations->entry_points.items[entry].function);
    if (root)
        vec_push(c->arena, stack, root->index);
    while (stack->count) {
        uint32_t caller = vec_pop(stack);
        if (marks[caller] != NO_NODE)
            continue;
        marks[caller] = entry;
        vec_append(c->arena, stack, edges_of(&c->calls.callees, caller), edge_count(&c->calls.callees, caller));
    }
}

/* For each function, the entry point that reaches it and has the least room by that mode. */
static const uint32_t *find_tightest(Checker *c, uint32_t mode)
{
    uint32_t count = c->annotations->entry_points.count, *marks = new_function_marks(c);
    uint64_t *order = NEW_UNSET(c->arena, uint64_t, count);
    for (uint32_t index = 0; index < count; index++)
        order[index] = pair_key(room_of(c, &c->annotations->entry_points.items[index], mode), index);
    sort_numbers(c->arena, order, count);
    Words stack = {0};
    for (uint32_t rank = 0; rank < count; rank++)
        mark_reached(c, marks, (uint32_t)order[rank], &stack);
    return marks;
}

static void check_count(Checker *c, Inst inst, uint32_t operand, uint32_t mode, const uint32_t *tightest)
{
    const EntryPoint *entry = &c->annotations->entry_points.items[tightest[c->function->index]];
    uint64_t count;
    if (known_integer(c, inst[operand], &count) && count > room_of(c, entry, mode))
        reject_reached(c, inst, entry,
                       arena_format(c->arena, "needs an %s mode of its %s or more", value_name(KindExecutionMode, mode),
                                    operand_role(c, inst, operand)));
}

/* SPV_EXT_mesh_shader: the counts stay within those that the execution modes declare. */
static void check_mesh_outputs(Checker *c, Inst inst)
{
    /* If another model reaches it, that is the error. */
    if (c->models != MODEL_MESH_EXT)
        return;
    MeshState *state = FAMILY_STATE(c, mesh, MeshState);
    if (!state->fewest_vertices) {
        state->fewest_vertices = find_tightest(c, ExecutionModeOutputVertices);
        state->fewest_primitives = find_tightest(c, ExecutionModeOutputPrimitivesEXT);
    }
    check_count(c, inst, SetMeshOutputsEXT_VertexCount, ExecutionModeOutputVertices, state->fewest_vertices);
    check_count(c, inst, SetMeshOutputsEXT_PrimitiveCount, ExecutionModeOutputPrimitivesEXT, state->fewest_primitives);
}

static void check_record_from_query(Checker *c, Inst inst)
{
    expect_capability(c, inst, WHOLE_INST, CapabilityRayQueryKHR, NULL);
}

static bool has_mode_from(const Checker *c, const EntryPoint *entry, uint32_t first)
{
    for (uint32_t mode = first; mode <= ExecutionModeShadingRateInterlockUnorderedEXT; mode++) {
        if (find_mode(c->annotations, entry->function, mode))
            return true;
    }
    return false;
}

static void check_interlock(Checker *c, Inst inst)
{
    require_of_entries(c, inst, has_mode_from, ExecutionModePixelInterlockOrderedEXT,
                       "needs an interlock execution mode");
}

Rule *stage_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpSetMeshOutputsEXT: return check_mesh_outputs;
    case OpHitObjectRecordFromQueryEXT: return check_record_from_query;
    case OpBeginInvocationInterlockEXT:
    case OpEndInvocationInterlockEXT: return check_interlock;
    default: return NULL;
    }
}

static void check_mesh_variable(Checker *c, Inst variable, bool of_mesh)
{
    Id id = inst_result(variable);
    uint32_t storage = variable[Variable_StorageClass];
    if (decorated(c, id, DecorationPerPrimitiveEXT) && storage != (of_mesh ? StorageClassOutput : StorageClassInput))
        reject(of_mesh ? citing(c, "PrimitiveId-PrimitiveId-04336") : c, variable, Variable_StorageClass,
               "%s is PerPrimitiveEXT, so in a %s", id_name(c, id),
               of_mesh ? "mesh shader it must be an Output" : "fragment shader it must be an Input");
    if (of_mesh && storage == StorageClassOutput && !decorated(c, id, DecorationBuiltIn) &&
        result_type(c, variable)->element->opcode != OpTypeArray)
        reject(c, variable, RESULT_TYPE,
               "%s is a mesh shader's output, so it must be an array of vertices or primitives", id_name(c, id));
}

void check_mesh_interfaces(Checker *c)
{
    if (!has_capability(c, CapabilityMeshShadingEXT))
        return;
    VEC_EACH(const EntryPoint, entry, &c->annotations->entry_points) {
        bool of_mesh = entry->model == ExecutionModelMeshEXT;
        for (uint32_t i = 0; (of_mesh || entry->model == ExecutionModelFragment) && i < entry->interface_count; i++) {
            if (id_opcode(c->module, entry->interface[i]) == OpVariable)
                check_mesh_variable(c, id_def(c->module, entry->interface[i]), of_mesh);
        }
    }
}
