/* What instructions and variables ask of the stage that they run in: mesh shading and ray queries. */
#include "check/graphics/graphics.h"

static bool has_room(const Checker *c, const EntryPoint *entry, uint32_t mode, uint32_t count)
{
    return count <= annotation_value(find_mode(c->annotations, entry->function, mode), 0);
}

static bool has_vertices(const Checker *c, const EntryPoint *entry, uint32_t count)
{
    return has_room(c, entry, ExecutionModeOutputVertices, count);
}

static bool has_primitives(const Checker *c, const EntryPoint *entry, uint32_t count)
{
    return has_room(c, entry, ExecutionModeOutputPrimitivesEXT, count);
}

/* SPV_EXT_mesh_shader: the counts stay within those that the execution modes declare. */
static void check_mesh_outputs(Checker *c, Inst inst)
{
    uint64_t count;
    if (known_integer(c, inst[SetMeshOutputsEXT_VertexCount], &count))
        require_of_entries(c, inst, has_vertices, (uint32_t)count,
                           "needs an OutputVertices mode of its Vertex Count or more");
    if (known_integer(c, inst[SetMeshOutputsEXT_PrimitiveCount], &count))
        require_of_entries(c, inst, has_primitives, (uint32_t)count,
                           "needs an OutputPrimitivesEXT mode of its Primitive Count or more");
}

static void check_record_from_query(Checker *c, Inst inst)
{
    expect_capability(c, inst, WHOLE_INST, CapabilityRayQueryKHR, NULL);
}

Rule *stage_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    return opcode == OpSetMeshOutputsEXT             ? check_mesh_outputs
           : opcode == OpHitObjectRecordFromQueryEXT ? check_record_from_query
                                                     : NULL;
}

static void check_mesh_variable(Checker *c, Inst variable, bool of_mesh)
{
    Id id = inst_result(variable);
    uint32_t storage = variable[Variable_StorageClass];
    if (has_decoration(c->annotations, id, DecorationPerPrimitiveEXT) &&
        storage != (of_mesh ? StorageClassOutput : StorageClassInput))
        reject(of_mesh ? citing(c, "PrimitiveId-PrimitiveId-04336") : c, variable, Variable_StorageClass,
               "%s is PerPrimitiveEXT, so in a %s", id_name(c, id),
               of_mesh ? "mesh shader it must be an Output" : "fragment shader it must be an Input");
    if (of_mesh && storage == StorageClassOutput && !has_decoration(c->annotations, id, DecorationBuiltIn) &&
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
